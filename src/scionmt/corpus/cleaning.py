"""One pass over a corpus's sources, which leaves the text on disk and 29 bytes a pair in memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from scionmt.corpus.fingerprints import NO_LETTERS, Keys, pair_keys
from scionmt.corpus.pairs import blocks
from scionmt.settings.corpus import Filters
from scionmt.text import Pair

# What becomes of a pair. The first that applies is the one counted.
FATES = (
    "train",
    "empty",
    "duplicate",
    "too long",
    "no letters",
    "untranslated",
    "length ratio",
    "not sampled",
    "test",
    "dev",
    "matches dev or test",
)
FATE = {name: number for number, name in enumerate(FATES)}


@dataclass(frozen=True)
class Index:
    """What is known of each pair read, in order."""

    ranks: Keys
    """A seeded hash of the exact pair: equal for duplicates, and a random order for samples."""
    keys: Keys
    """Each side's fingerprint, (n, 2)."""
    words: NDArray[np.uint16]
    """(n, 2)."""
    fates: NDArray[np.uint8]
    sources: list[slice]


def index_sources(
    sources: Iterable[Iterable[Pair]], filters: Filters, seed: int, text: IO[bytes]
) -> Index:
    """Write every normalised pair to `text`, and mark those that the filters reject."""
    ranks, keys, words, fates = bytearray(), bytearray(), bytearray(), bytearray()
    spans = []
    for source in sources:
        start = len(fates)
        for block in blocks(source):
            lines = [f"{first}\t{second}\n".encode() for first, second in block]
            text.writelines(lines)
            block_keys = pair_keys(block)
            ranks += np.array([xxh3_64_intdigest(line, seed) for line in lines], np.uint64).data
            keys += block_keys.data
            spaces = np.array([side.count(" ") for pair in block for side in pair])
            words += (spaces + 1).clip(max=0xFFFF).astype(np.uint16).data
            fates += _filter(block, lines, block_keys, filters).data
        spans.append(slice(start, len(fates)))
    return Index(
        ranks=np.frombuffer(ranks, np.uint64),
        keys=np.frombuffer(keys, np.uint64).reshape(-1, 2),
        words=np.frombuffer(words, np.uint16).reshape(-1, 2),
        fates=np.frombuffer(fates, np.uint8),
        sources=spans,
    )


def _filter(
    pairs: list[Pair], lines: list[bytes], keys: Keys, filters: Filters
) -> NDArray[np.uint8]:
    lengths = np.array([len(side) for pair in pairs for side in pair]).reshape(-1, 2)
    # Bytes even out scripts: a Chinese character says about as much as three Latin letters.
    first = np.array([line.index(b"\t") for line in lines])
    sizes = np.stack([first, np.array([len(line) for line in lines]) - first - 2]) + 10
    faults = {
        "empty": lengths.min(1) == 0,
        "too long": lengths.max(1) > (filters.max_characters or np.inf),
        "no letters": (keys == NO_LETTERS).any(1),
        "untranslated": np.array([a == b for a, b in pairs]) & filters.drop_untranslated,
        "length ratio": sizes.max(0) / sizes.min(0) > (filters.max_ratio or np.inf),
    }
    return np.select(list(faults.values()), [FATE[name] for name in faults]).astype(np.uint8)


def mark_duplicates(index: Index, among: NDArray[np.bool_]) -> None:
    """Of equal pairs among these, the first stays."""
    rows = np.flatnonzero(among & (index.fates != FATE["empty"])).astype(np.uint32)
    rows = rows[np.argsort(index.ranks[rows], kind="stable")]
    ranks = index.ranks[rows]
    index.fates[rows[1:][ranks[1:] == ranks[:-1]]] = FATE["duplicate"]
