"""Transfer learning studies for low-resource machine translation."""
