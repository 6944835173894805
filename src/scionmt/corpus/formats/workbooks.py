"""Excel workbooks. A formula gives its stored value."""

import io
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from scionmt.corpus.formats.members import Member, check_zip
from scionmt.corpus.formats.tables import HEAD, NumberedRow, find_header, table_pairs
from scionmt.errors import UserError, nearest
from scionmt.settings.corpus import Layout
from scionmt.text import Pair


def read_workbook(member: Member, languages: Pair, layout: Layout) -> Iterator[Pair]:
    """The sheets in `layout.sheets`, else each visible one with a header, else the only one."""
    with member.open() as stream:
        content = io.BytesIO(stream.read())
        check_zip(content, member.label)
        try:
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            for name in layout.sheets or _sheets(book, member.label, languages):
                if name not in book:
                    raise UserError(
                        f"{member.label} has no sheet '{name}'. {nearest(name, book.sheetnames)}"
                    )
                yield from table_pairs(
                    _rows(book[name]), f"{member.label}, sheet {name}, row", languages, layout
                )
        except (KeyError, ValueError, SyntaxError) as error:
            raise UserError(f"{member.label}: not a readable Excel workbook: {error}") from None


def _sheets(book: Any, label: str, languages: Pair) -> list[str]:
    heads = {
        sheet.title: head
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
        and (head := list(islice((row for row in _rows(sheet) if any(row[1])), HEAD)))
    }
    headed = [name for name, head in heads.items() if find_header(head, languages) is not None]
    # A sheet of notes is passed over, but not one that may be text.
    unsure = [
        name
        for name in heads
        if name not in headed
        and sum(sum(map(bool, row)) > 1 for _, row in heads[name]) >= HEAD // 2
    ]
    if len(heads) > 1 and (not headed or (unsure and headed)) and len(headed + unsure) != 1:
        raise UserError(
            f"{label}: can't tell which of the sheets {', '.join(heads)} hold the text. Give each "
            f"of those a header, {' and '.join(languages)}, or name them as `sheets`."
        )
    return headed or unsure or list(heads)


def _rows(sheet: Any) -> Iterator[NumberedRow]:
    sheet.reset_dimensions()  # other programs state them wrongly
    width = 2
    for number, cells in enumerate(sheet.iter_rows(), 1):
        width = max(width, len(cells))
        yield number, [*map(_text, cells), *[""] * (width - len(cells))]


def _text(cell: Any) -> str:
    if cell.value is None or cell.data_type == "e":
        return ""
    return str(cell.value).upper() if cell.data_type == "b" else unescape(str(cell.value))
