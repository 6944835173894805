"""Parallel text: sources, formats, cleaning, splits and the guard against leaks."""
