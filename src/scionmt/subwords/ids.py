"""One side of a corpus as token ids on disk, which training maps into memory."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scionmt.files import aside
from scionmt.subwords.codec import Codec

Flat = tuple[NDArray[Any], NDArray[np.int64]]
"""All ids end to end, and where each sentence starts, with the total last."""


def encode_all(codec: Codec, sentences: Iterable[str]) -> Flat:
    packed = [codec.packed(sentence) for sentence in sentences]
    ids = np.frombuffer(b"".join(packed), codec.typecode)
    return ids, np.cumsum([0, *map(len, packed)], dtype=np.int64) // ids.itemsize


def write_ids(codec: Codec, blocks: Iterable[Sequence[str]], stem: Path) -> int:
    """Gives the number of ids."""
    total = 0
    with (
        aside(stem.with_suffix(".ids")) as ids_path,
        aside(stem.with_suffix(".offsets")) as offsets_path,
        ids_path.open("wb") as ids_file,
        offsets_path.open("wb") as offsets_file,
    ):
        offsets_file.write(np.int64(0).tobytes())
        for block in blocks:
            ids, offsets = encode_all(codec, block)
            ids_file.write(ids.data)
            offsets_file.write((offsets[1:] + total).data)
            total += len(ids)
    return total


def map_ids(codec: Codec, stem: Path) -> Flat:
    ids = np.memmap(stem.with_suffix(".ids"), codec.typecode, "r")
    return np.asarray(ids), np.asarray(np.memmap(stem.with_suffix(".offsets"), np.int64, "r"))
