"""How a vocabulary suits a child's text, and how much of that a parent's covers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scionmt.reporting.grid import Grid
from scionmt.settings.system import Segmentation
from scionmt.subwords.bpe import Bpe
from scionmt.subwords.codec import Codec
from scionmt.subwords.counts import count_pieces
from scionmt.subwords.vocabulary import Vocabulary, is_piece
from scionmt.text import Pair
from scionmt.transfer.merged import match_rows

RARE = 5
"""A piece that is seen fewer times is rare."""
_MOST_PAIRS = 200_000


@dataclass(frozen=True)
class Text:
    words: Mapping[str, Mapping[str, int]]
    """Counts, by language."""
    sample: Sequence[str]
    """Some of its sentences."""


class Counting:
    """Counts the words of a text's first distinct pairs, which are enough to advise on."""

    def __init__(self, languages: Pair) -> None:
        self._words = {language: Counter[str]() for language in languages}
        self._seen: set[int] = set()

    def add(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            if len(self._seen) >= _MOST_PAIRS:
                return
            if hash(pair) not in self._seen:
                self._seen.add(hash(pair))
                for words, side in zip(self._words.values(), pair, strict=True):
                    words.update(side.split())

    def text(self, sample: Iterable[Pair] = ()) -> Text:
        return Text(self._words, [side for pair in sample for side in pair if side])


def codecs(text: Text, sizes: Sequence[int]) -> dict[int, Codec]:
    """What the workflow would learn by default, at each size that the text reaches, or nearly."""
    words = sum(map(Counter, text.words.values()), Counter[str]())
    merges = Bpe.learn(Segmentation(), words, max(sizes)).merges
    found = {}
    for size in sizes:
        if size == min(sizes) or len(merges) > 0.75 * size:
            bpe = Bpe(Segmentation(), merges[:size])
            found[size] = Codec(bpe, Vocabulary.of(count_pieces(bpe, words)))
    return found


class Fit:
    def __init__(self, codec: Codec, text: Text) -> None:
        self.codec = codec
        self._counts = {language: Counter[int]() for language in text.words}
        for language, words in text.words.items():
            for word, count in words.items():
                for number in codec.encode(word):
                    self._counts[language][number] += count
        total = sum(self._counts.values(), Counter[int]())
        self._used = [number for number in total if is_piece(codec.vocabulary.entries[number])]
        self.rare = sum(total[number] < RARE for number in self._used) / max(1, len(self._used))
        self._lengths = [len(codec.encode(sentence)) for sentence in text.sample]

    def cells(self) -> list[str]:
        mean, long = np.mean(self._lengths), np.percentile(self._lengths, 95)
        return [f"{len(self._used):,}", f"{self.rare:.0%}", f"{mean:.1f}", f"{long:.0f}"]

    def coverage(self, parent: Codec) -> tuple[float, dict[str, float]]:
        """The share that the parent has of the pieces used, and of each language's running text."""
        schemes = parent.scheme, self.codec.scheme
        origins = match_rows(parent.vocabulary, self.codec.vocabulary, schemes)
        known = {number for number in self._used if origins[number] is not None}
        running = {
            language: sum(counts[number] for number in known) / max(1, counts.total())
            for language, counts in self._counts.items()
        }
        return len(known) / max(1, len(self._used)), running


def sizes_table(labels: list[str], fits: Iterable[tuple[list[str], Fit]]) -> Grid:
    return Grid(
        "How each vocabulary suits the child's text.",
        [*labels, "Pieces used", "Rare", "Pieces a sentence", "95% within"],
        [[*names, *fit.cells()] for names, fit in fits],
        len(labels),
        [f"A rare piece is seen under {RARE} times, too seldom to be learnt from this text alone."],
    )


def parents_table(labels: list[str], fits: Iterable[tuple[list[str], Fit, Codec]]) -> Grid:
    rows = []
    for names, fit, parent in fits:
        pieces, running = fit.coverage(parent)
        shares = ", ".join(f"{language} {share:.0%}" for language, share in running.items())
        rows.append([*names, f"{pieces:.0%}", shares])
    return Grid(
        "How much of the child's text each parent's vocabulary covers.",
        [*labels, "Of its pieces", "Of its running text"],
        rows,
        len(labels),
    )
