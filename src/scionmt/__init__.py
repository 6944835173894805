"""Transfer learning studies for low-resource machine translation."""

__version__ = "0.3.0"
