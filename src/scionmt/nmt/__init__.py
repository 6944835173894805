"""Models, training and search. This package sees token ids only."""
