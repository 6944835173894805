"""The key on which held-out sentences are matched, and sets of such keys.

Two sentences match if they have the same letters once placeholders are gone. Case, spacing,
punctuation and digits play no part, so `Delete %d files?` matches `delete {count} files`.
"""

import sys
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from scionmt.files import aside
from scionmt.text import PLACEHOLDER

Keys = NDArray[np.uint64]
NO_LETTERS = 0
"""The key of a sentence without a letter. It matches nothing."""

# By code point: 1 to keep, 0 to drop, -1 not yet looked up.
_kept = np.full(sys.maxunicode + 1, -1, np.int8)
_kept[ord("\n")] = 1


def fingerprints(sentences: Sequence[str]) -> Keys:
    """A 64-bit key for each normalised sentence."""
    if not sentences:
        return np.empty(0, np.uint64)
    # Through upper case, so that Turkish dotless i and its capital meet.
    text = PLACEHOLDER.sub("", "\n".join(sentences)).upper().casefold().replace("i\u0307", "i")
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    for point in np.unique(points[_kept[points] < 0]):
        _kept[point] = unicodedata.category(chr(point))[0] in "LM"
    letters = points[_kept[points].view(bool)].tobytes().decode("utf-32-le").encode().split(b"\n")
    return np.array(
        [xxh3_64_intdigest(each) if each else NO_LETTERS for each in letters], np.uint64
    )


def key_set(parts: Iterable[Keys]) -> Keys:
    """The distinct keys, sorted."""
    keys = np.concatenate([np.empty(0, np.uint64), *(part.ravel() for part in parts)])
    keys.sort()
    return keys[keys != np.append(np.uint64(NO_LETTERS), keys[:-1])]


def touches(pairs: Keys, keys: Keys) -> NDArray[np.bool_]:
    """Which rows of (n, 2) keys have either side in a `key_set`."""
    found = np.zeros(len(pairs), bool)
    for start in range(0, len(pairs) if len(keys) else 0, 1 << 20):
        block = pairs[start : start + (1 << 20)]
        places = np.searchsorted(keys, block).clip(max=len(keys) - 1)
        found[start : start + len(block)] = (keys[places] == block).any(1)
    return found


def pair_keys(pairs: Sequence[tuple[str, str]]) -> Keys:
    return fingerprints([side for pair in pairs for side in pair]).reshape(-1, 2)


def save_keys(path: Path, keys: Keys) -> None:
    with aside(path) as part:
        np.save(part, keys)


def load_keys(path: Path) -> Keys:
    return np.load(path, mmap_mode="r")
