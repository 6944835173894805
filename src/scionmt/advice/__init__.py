"""What `scionmt init` finds in a corpus, and the study that it proposes for it."""
