"""Counting a source's faults, and looking for swapped and shifted sides."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import py3langid

from scionmt.advice.fit import Counting, Text
from scionmt.corpus.cleaning import FATES, index_sources, mark_duplicates
from scionmt.corpus.formats.languages import primary
from scionmt.corpus.pairs import blocks
from scionmt.settings.corpus import Filters
from scionmt.text import PLACEHOLDER, Pair

_STRETCH, _STRETCHES = 250, 32
_SURE = 4.0
"""Standard errors."""


@dataclass(frozen=True)
class Stretch:
    source: str
    first: int
    """The number of its first pair in its source, from 1."""
    pairs: list[Pair]


@dataclass(frozen=True)
class Survey:
    fates: Counter[str]
    tokens: int
    """Roughly, of the usable pairs."""
    text: Text
    swapped: list[str]
    """A sentence for each source that shows signs of it."""
    shifted: list[str]


def survey(sources: dict[str, Iterable[Pair]], languages: Pair) -> Survey:
    samples: dict[str, list[Stretch]] = {name: [] for name in sources}
    sizes, counting = [], Counting(languages)

    def watched(name: str) -> Iterator[Pair]:
        """The pairs, keeping evenly spaced stretches of them."""
        every, kept = 1, samples[name]
        for number, block in enumerate(blocks(sources[name], _STRETCH)):
            if number % every == 0:
                kept.append(Stretch(name, number * _STRETCH + 1, block))
            if len(kept) > _STRETCHES:
                kept[:], every = kept[::2], 2 * every
            sizes.append(len("".join(map("".join, block)).encode()))
            counting.add(block)
            yield from block

    with Path(os.devnull).open("wb") as nowhere:
        index = index_sources(map(watched, sources), Filters(), 1, nowhere)
    mark_duplicates(index, np.ones(len(index.fates), bool))
    fates = Counter(dict(zip(FATES, np.bincount(index.fates).tolist(), strict=False)))
    return Survey(
        fates=fates,
        tokens=round(sum(sizes) / 3.5 * fates["train"] / max(1, fates.total() - fates["empty"])),
        text=counting.text([pair for each in samples.values() for s in each for pair in s.pairs]),
        swapped=[sign for each in samples.values() if (sign := _swapped(each, languages))],
        shifted=[sign for each in samples.values() if (sign := _shifted(each))],
    )


def _swapped(stretches: Sequence[Stretch], languages: Pair) -> str | None:
    """Whether one language is recognised in the other's place, and neither in its own."""
    codes = [primary(each) for each in languages]

    def is_swapped(stretch: Stretch) -> bool:
        sides = (
            PLACEHOLDER.sub("", " ".join(side)[:6000]) for side in zip(*stretch.pairs, strict=True)
        )
        found = [py3langid.classify(side)[0] for side in sides]
        return not (found[0] == codes[0] or found[1] == codes[1]) and (
            found[0] == codes[1] or found[1] == codes[0]
        )

    if not (swapped := [each for each in stretches if len(each.pairs) >= 30 and is_swapped(each)]):
        return None
    return (
        f"{swapped[0].source}: {' and '.join(languages)} look swapped in {len(swapped)} of "
        f"{len(stretches)} stretches checked, the first from pair {swapped[0].first:,}."
    )


def _shifted(stretches: Sequence[Stretch]) -> str | None:
    """A sign test: do sentences resemble a neighbour's translation more often than their own?"""
    for shift in (1, -1, 2, -2):
        votes = [_votes(each.pairs, shift) for each in stretches]
        # One stretch, or all from some stretch on, as after a lost line.
        for start, stretch in enumerate(stretches):
            for span in (votes[start], np.concatenate(votes[start:])):
                if votes[start].sum() > 0 and span.sum() > _SURE * math.sqrt(np.abs(span).sum()):
                    where = "later" if shift > 0 else "earlier"
                    where = f"{abs(shift)} line{'s' * (abs(shift) > 1)} {where}"
                    return (
                        f"{stretch.source}: from about pair {stretch.first:,}, translations "
                        f"seem to stand {where} than their sources."
                    )
    return None


def _votes(pairs: list[Pair], shift: int) -> np.ndarray[tuple[int, ...], np.dtype[np.float64]]:
    lengths = np.log([[len(side) + 5 for side in pair] for pair in pairs])
    lengths -= lengths.mean(0)
    grams = [
        [{side[i : i + 3] for i in range(min(300, len(side)))} for side in pair] for pair in pairs
    ]

    def likeness(i: int, j: int) -> float:
        ours, theirs = grams[i][0], grams[j][1]
        return 3 * len(ours & theirs) / (len(ours | theirs) or 1) - abs(
            lengths[i, 0] - lengths[j, 1]
        )

    rows = range(max(0, -shift), len(pairs) - max(0, shift))
    return np.sign([likeness(i, i + shift) - likeness(i, i) for i in rows if all(pairs[i])])
