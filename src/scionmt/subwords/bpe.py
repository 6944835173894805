"""Byte pair encoding in subword-nmt's format, and a reversible tokeniser for it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

import regex

from scionmt.files import read_lines, write_lines
from scionmt.settings.system import Segmentation
from scionmt.subwords.merges import Merge, apply_merges, learn_merges, rank_merges
from scionmt.subwords.segmenter import ESCAPE, Segmenter

GLUE = "￭"
"""On the side of a punctuation token where the text had no space."""
_RUNS = regex.compile(r"([^\p{L}\p{M}\p{N}]+)")
_GLUED = re.compile(f" ?{GLUE} ?")


def tokenise(word: str) -> list[str]:
    """`(don't)` gives `(￭ don ￭'￭ t ￭)`."""
    if word.isalnum():
        return [word]
    runs = _RUNS.split(word.replace(GLUE, ESCAPE))  # letters, punctuation, letters, ...
    for i in range(1, len(runs), 2):
        runs[i] = GLUE * bool(runs[i - 1]) + runs[i] + GLUE * bool(runs[i + 1])
    return [run for run in runs if run]


class Bpe(Segmenter):
    def __init__(self, settings: Segmentation, merges: Sequence[Merge]) -> None:
        super().__init__(settings)
        self.merges = merges
        self._ranks = rank_merges(merges)
        # Punctuation makes many words of one token.
        self._pieces = lru_cache(maxsize=1 << 18)(self._segment_token)

    @classmethod
    def learn(cls, settings: Segmentation, words: Mapping[str, int], size: int) -> "Bpe":
        """Up to `size` merges. The first n of them are what learning n would give."""
        tokens: dict[str, int] = defaultdict(int)
        for word, count in words.items():
            for token in tokenise(word) if settings.split_punctuation else [word]:
                tokens[token] += count
        return cls(settings, list(islice(learn_merges(tokens), size)))

    @classmethod
    def load(cls, settings: Segmentation, path: Path, size: int | None = None) -> "Bpe":
        return cls(settings, _parse(list(read_lines(path))[1:][:size]))

    def save(self, path: Path) -> None:
        """As subword-nmt's codes."""
        write_lines(path, ["#version: 0.2", *map(" ".join, self.merges)])

    @property
    def size(self) -> int:
        return len(self.merges)

    def segment(self, word: str) -> Sequence[str]:
        if word.isalnum() or not self.settings.split_punctuation:
            return self._pieces(word)
        return [piece for token in tokenise(word) for piece in self._pieces(token)]

    def _segment_token(self, token: str) -> list[str]:
        pieces = apply_merges(token, self._ranks)
        pieces[-1] += " "
        return pieces

    def restore(self, joined: str) -> str:
        if self.settings.split_punctuation:
            return _GLUED.sub("", joined).replace(ESCAPE, GLUE)
        return joined


def _parse(lines: Sequence[str]) -> list[Merge]:
    return [(left, right) for left, right in (line.split(" ") for line in lines)]
