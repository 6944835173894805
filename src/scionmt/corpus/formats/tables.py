"""Tables with a column for each language."""

from collections.abc import Iterable, Iterator, Sequence

from scionmt.corpus.formats.languages import primary
from scionmt.corpus.formats.members import Member
from scionmt.errors import UserError
from scionmt.text import Pair

NumberedRow = tuple[int, Sequence[str]]


def read_delimited(
    member: Member, languages: Pair, columns: Pair, separator: str
) -> Iterator[Pair]:
    """Quotes are text."""
    rows = enumerate((line.split(separator) for line in member.lines()), 1)
    return table_pairs(rows, member.label, languages, columns)


def table_pairs(
    rows: Iterable[NumberedRow], label: str, languages: Pair, columns: Pair
) -> Iterator[Pair]:
    """A header of language codes picks the columns; without one they are `columns`."""
    places: list[int] = []
    width = 2
    for number, cells in rows:
        if not places and any(map(str.strip, cells)):
            codes = [primary(cell) for cell in cells]
            if all(primary(language) in codes for language in languages):
                places, width = [codes.index(primary(each)) for each in languages], len(cells)
                continue
            places = [columns.index(language) for language in languages]
        if len(cells) == width and places:
            yield cells[places[0]], cells[places[1]]
        elif any(map(str.strip, cells)):
            raise UserError(f"{label}, line {number}: {len(cells)} columns where {width} belong")
