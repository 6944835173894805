"""Tables with a column for each language: TSV, CSV and the rows of a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from scionmt.corpus.formats.languages import language_of, places, primary
from scionmt.corpus.formats.members import MAX_LINE, Member
from scionmt.errors import UserError
from scionmt.settings.corpus import Layout
from scionmt.text import Pair

NumberedRow = tuple[int, Sequence[str]]
HEAD = 20
"""A header may stand below titles and blank rows, within this many rows."""
_ROLES = (
    {"source", "src", "source text", "original"},
    {"target", "tgt", "target text", "translation"},
)


def read_tsv(member: Member, languages: Pair, layout: Layout) -> Iterator[Pair]:
    """Quotes are text, unless the header's own show that every cell is quoted."""
    separator, lines = layout.separator or "\t", member.lines()
    head = list(islice(lines, 1))
    cells = [cell.strip() for line in head for cell in line.split(separator)]
    if all(re.fullmatch('".*"', cell) for cell in cells) and all(
        places(tuple(cell.strip('"') for cell in cells), languages)
    ):
        return read_csv(member, languages, layout.model_copy(update={"separator": separator}))
    rows = enumerate((line.split(separator) for line in chain(head, lines)), 1)
    return table_pairs(rows, f"{member.label}, line", languages, layout)


def read_csv(member: Member, languages: Pair, layout: Layout) -> Iterator[Pair]:
    csv.field_size_limit(MAX_LINE)
    lines = (line.replace("\r", " ").rstrip() + "\n" for line in member.lines())
    head = list(islice(lines, 200))
    separator = layout.separator or _separator(head, member.label, languages)
    if len(separator) != 1:
        raise UserError(f"{member.label}: a CSV file's `separator` is one character")

    def rows() -> Iterator[NumberedRow]:
        reader = csv.reader(
            chain(head, lines), delimiter=separator, strict=True, skipinitialspace=True
        )
        start = 1
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            raise UserError(
                f"{member.label}, line {start}: a quote is not closed properly ({error})"
            ) from None

    return table_pairs(rows(), f"{member.label}, line", languages, layout)


def _separator(head: list[str], label: str, languages: Pair) -> str:
    """The one that reveals a header, or else the one that most often gives two cells."""
    tables = {
        each: list(enumerate(csv.reader(head, delimiter=each, skipinitialspace=True)))
        for each in ",;\t|"
    }
    for separator, rows in tables.items():
        if find_header(rows[:HEAD], languages) is not None:
            return separator
    pairs = {
        each: sum(sum(map(bool, cells)) == 2 for _, cells in rows) for each, rows in tables.items()
    }
    best, second, *_ = sorted(pairs, key=lambda each: -pairs[each])
    if pairs[best] == pairs[second] > 0:
        raise UserError(
            f"{label}: both {best!r} and {second!r} could part the columns. Add a header."
        )
    return best


def find_header(head: Sequence[NumberedRow], languages: Pair) -> int | None:
    return next(
        (i for i, (_, cells) in enumerate(head) if all(places(tuple(cells), languages))), None
    )


def table_pairs(
    rows: Iterable[NumberedRow], place: str, languages: Pair, layout: Layout
) -> Iterator[Pair]:
    """A header that names the languages picks the columns; without one there must be just two."""
    rows = (row for row in rows if any(map(str.strip, row[1])))
    if not (head := list(islice(rows, HEAD))):
        return
    header: Sequence[str] | None = None
    if (found := find_header(head, languages)) is not None:
        (number, header), head = head[found], head[found + 1 :]
        columns = places(tuple(header), languages)
        for language, each in zip(languages, columns, strict=True):
            if len(each) > 1:
                names = " and ".join(header[column].strip() for column in each)
                raise UserError(f"{place} {number}: {names} are both {language}. Name just one so.")
        first, second, width = columns[0][0], columns[1][0], len(header)
    else:
        header, head, used = _without_languages(head, place, languages, layout)
        first, second = (used[(layout.columns or languages).index(each)] for each in languages)
        width = len(header) if header else used[1] + 1
    unused = [] if header else [column for column in range(width) if column not in (first, second)]
    for number, cells in chain(head, rows):
        if len(cells) != width or unused:
            extra = [*cells[width:], *(cells[column] for column in unused if column < len(cells))]
            if len(cells) <= max(first, second) or any(map(str.strip, extra)):
                hint = (
                    "" if header else f". A header such as {' '.join(languages)} picks among more"
                )
                raise UserError(
                    f"{place} {number}: {len(cells)} column{'s' * (len(cells) > 1)} where "
                    f"{width} belong{hint}"
                )
        if cells != header:
            yield cells[first], cells[second]


def _without_languages(
    head: list[NumberedRow], place: str, languages: Pair, layout: Layout
) -> tuple[Sequence[str] | None, list[NumberedRow], list[int]]:
    """Any header of source and target, the rows of text, and their two columns."""
    number, cells = head[0]
    labels = [cell.strip().lower() for cell in cells]
    named = {language_of(cell, languages) for cell in cells} - {None}
    if len(named) > 1 and named & set(map(primary, languages)):
        held = ", ".join(sorted(map(str, named)))
        raise UserError(f"{place} {number}: the header names {held}, not {' and '.join(languages)}")
    if all(role.intersection(labels) for role in _ROLES):
        if not layout.columns:
            raise UserError(
                f"{place} {number}: the header does not say which language is the source. Write "
                f"{' and '.join(languages)} in it, or give their order as `columns`."
            )
        return (
            cells,
            head[1:],
            [next(i for i, label in enumerate(labels) if label in role) for role in _ROLES],
        )
    used = sorted({column for _, row in head for column, cell in enumerate(row) if cell.strip()})
    return None, head, used if len(used) == 2 else [0, 1]
