"""Cutting a line that is longer than any that the model learnt from. Whole, most would be lost."""

import re
from itertools import pairwise

from scionmt.subwords.codec import Codec

_SENTENCE_END = re.compile(r"[.!?…।][\"'”’»)]? |[。！？]")
# Best first: the end of a clause, of a word, of a character.
_BREAKS = [re.compile(each) for each in (r"[,;:] |[，、；]", " ", ".")]
# Merging a word's symbols takes time that grows with the square of its length.
_ENDLESS_WORD = re.compile(r"(?<![^ ])[^ ]{1000}")


def cut(line: str, codec: Codec, longest: int) -> list[str]:
    """Parts of at most `longest` pieces, in order. An empty line has none."""
    if len(line) < 2 or not (_ENDLESS_WORD.search(line) or len(codec.encode(line)) > longest):
        return [line] if line else []
    places = [match.end() for match in _SENTENCE_END.finditer(line, 0, len(line) - 1)]
    spans = pairwise([0, *(places or [_near_the_middle(line)]), len(line)])
    return [part for start, end in spans for part in cut(line[start:end].strip(), codec, longest)]


def _near_the_middle(line: str) -> int:
    margin = len(line) // 8
    found = (
        [match.end() for match in each.finditer(line, margin, len(line) - 1 - margin)]
        for each in _BREAKS
    )
    return min(next(filter(None, found)), key=lambda place: abs(2 * place - len(line)))
