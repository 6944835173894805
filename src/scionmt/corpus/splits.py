"""From a corpus's sources to its dev set, its test set and the pool that training draws from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scionmt.corpus.cleaning import FATE, FATES, Index, index_sources, mark_duplicates
from scionmt.corpus.fingerprints import key_set, save_keys, touches
from scionmt.corpus.pairs import copy_rows
from scionmt.errors import UserError
from scionmt.settings.corpus import Filters
from scionmt.text import Pair


@dataclass(frozen=True)
class Draw:
    """A dev or test set: `size` pairs of these sources, or all of them."""

    size: int | None
    sources: Sequence[int]


def split_corpus(
    sources: Iterable[Iterable[Pair]],
    samples: Sequence[int | None],
    draws: dict[str, Draw],
    filters: Filters,
    seed: int,
    folder: Path,
) -> list[dict[str, Any]]:
    """Write dev.tsv, test.tsv, pool.tsv and their keys. Gives each source's counts."""
    with TemporaryDirectory(dir=folder) as scratch:
        everything = Path(scratch, "pairs.tsv")
        with everything.open("wb") as text:
            index = index_sources(sources, filters, seed, text)
        given = {split: draw for split, draw in draws.items() if draw.size is None}
        for split, draw in given.items():
            # A given set is scored as it is, so that scores compare with other people's.
            index.fates[_rows_of(index, draw.sources) & (index.fates != FATE["empty"])] = FATE[
                split
            ]
        mark_duplicates(index, ~_held_out(index))
        for span, sample in zip(index.sources, samples, strict=True):
            if sample:
                _sample(index, span, sample)
        _match(index, "dev", key_set([index.keys[index.fates == FATE["test"]]]))
        for split in ("test", "dev"):
            if split not in given:
                _draw(index, split, draws[split])
        held_out = key_set([index.keys[_held_out(index)]])
        _match(index, "train", held_out)
        for name, fate in (("dev", "dev"), ("test", "test"), ("pool", "train")):
            copy_rows(everything, index.fates == FATE[fate], folder / f"{name}.tsv")
    pool = index.fates == FATE["train"]
    save_keys(folder / "held_out.npy", held_out)
    save_keys(folder / "pool_keys.npy", index.keys[pool])
    save_keys(folder / "pool_ranks.npy", index.ranks[pool])
    return [_counts(index, span) for span in index.sources]


def _rows_of(index: Index, sources: Sequence[int]) -> NDArray[np.bool_]:
    rows = np.zeros(len(index.fates), bool)
    for source in sources:
        rows[index.sources[source]] = True
    return rows


def _held_out(index: Index) -> NDArray[np.bool_]:
    return (index.fates == FATE["dev"]) | (index.fates == FATE["test"])


def _match(index: Index, fate: str, keys: NDArray[np.uint64]) -> None:
    index.fates[(index.fates == FATE[fate]) & touches(index.keys, keys)] = FATE[
        "matches dev or test"
    ]


def _sample(index: Index, span: slice, size: int) -> None:
    rows = span.start + np.flatnonzero(index.fates[span] == FATE["train"])
    # In another order than the ranks', or later samples of the corpus would favour this source.
    order = np.argsort(index.ranks[rows] * np.uint64(0x9E3779B97F4A7C15))
    index.fates[rows[order[size:]]] = FATE["not sampled"]


def _draw(index: Index, split: str, draw: Draw) -> None:
    """Hold out the lowest-ranked pairs that match no other held-out sentence."""
    if not draw.size:
        return
    taken = set(index.keys[_held_out(index)].ravel().tolist())
    rows = np.flatnonzero(_rows_of(index, draw.sources) & (index.fates == FATE["train"]))
    found = 0
    for row in rows[np.argsort(index.ranks[rows])]:
        if taken.isdisjoint(keys := index.keys[row].tolist()):
            taken.update(keys)
            index.fates[row] = FATE[split]
            if (found := found + 1) == draw.size:
                return
    raise UserError(
        f"{split}: {draw.size} pairs are asked for, but of the {len(index.fates)} read only "
        f"{found} distinct, usable ones are left for it. Ask for fewer."
    )


def _counts(index: Index, span: slice) -> dict[str, Any]:
    fates = index.fates[span]
    unique = ~np.isin(fates, [FATE[name] for name in ("empty", "duplicate", "not sampled")])
    return {
        "read": len(fates),
        "unique": int(unique.sum()),
        "words": index.words[span][unique].sum(0, dtype=np.int64).tolist(),
        "fates": {name: int((fates == FATE[name]).sum()) for name in FATES},
    }
