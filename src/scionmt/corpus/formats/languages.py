"""Matching the ways that files name a language."""

import re


def primary(code: str) -> str:
    """`EN-gb` and `en_US` are both `en`."""
    return re.split(r"[-_@]", code.strip().lower())[0]
