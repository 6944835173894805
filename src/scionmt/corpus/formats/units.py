"""Formats in which each unit labels its texts by language."""

from collections.abc import Iterable, Iterator

from scionmt.corpus.formats.languages import places
from scionmt.errors import UserError
from scionmt.text import Pair

Unit = dict[str, str]


def unit_pairs(units: Iterable[Unit], label: str, languages: Pair) -> Iterator[Pair]:
    """A unit that lacks a language has an empty side. A file in which all do is refused."""
    held: dict[str, None] = {}
    complete = False
    for unit in units:
        texts, (first, second) = list(unit.values()), places(tuple(unit), languages)
        if not (complete := complete or bool(first and second)) and len(held) < 30:
            held.update(dict.fromkeys(unit))
        yield texts[first[0]] if first else "", texts[second[0]] if second else ""
    if not complete:
        raise UserError(
            f"{label} has no unit in both {' and '.join(languages)}. It holds: "
            f"{', '.join(held) or 'none'}"
        )
