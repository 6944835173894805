"""Typed, frozen, strict settings: the one home of every default."""
