"""Normalised pairs as the store keeps them: one a line, with a tab between the sides."""

from collections.abc import Iterable, Iterator
from itertools import compress, islice
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from scionmt.files import aside, read_lines, write_lines
from scionmt.text import Pair

T = TypeVar("T")


def blocks(items: Iterable[T], size: int = 10_000) -> Iterator[list[T]]:
    items = iter(items)
    while block := list(islice(items, size)):
        yield block


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    write_lines(path, map("\t".join, pairs))


def stored_pairs(path: Path) -> Iterator[Pair]:
    for line in read_lines(path):
        first, _, second = line.partition("\t")
        yield first, second


def stored_side(path: Path, side: int) -> Iterator[str]:
    return (pair[side] for pair in stored_pairs(path))


def copy_rows(source: Path, wanted: NDArray[np.bool_], target: Path) -> None:
    with source.open("rb") as lines, aside(target) as part, part.open("wb") as stream:
        stream.writelines(compress(lines, wanted.tobytes()))
