"""A config becomes systems, and systems become keyed jobs. Quick to import: every dry run does."""
