"""scionmt beside the fastest peers, on the same text, in one run. See docs/performance.md."""
