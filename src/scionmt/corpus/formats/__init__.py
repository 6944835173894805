"""Reading corpus files. Each reader streams pairs in the order of the languages asked for."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from pkgutil import resolve_name

from scionmt.corpus.formats.aligned import read_aligned
from scionmt.corpus.formats.languages import places
from scionmt.corpus.formats.members import (
    Member,
    archive_member,
    archive_names,
    is_archive,
    plain_file,
)
from scionmt.errors import UserError
from scionmt.settings.corpus import Layout
from scionmt.text import Pair, normalise

# By name, so that a parser is imported only for its own format.
READERS = {
    ".tsv": "tables:read_tsv",
    ".csv": "tables:read_csv",
    ".xlsx": "workbooks:read_workbook",
    ".xlsm": "workbooks:read_workbook",
    ".jsonl": "records:read_json_lines",
    ".ndjson": "records:read_json_lines",
    ".tmx": "memories:read_tmx",
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff"), "memories:read_xliff"),
    ".po": "gettext:read_catalogue",
    ".mo": "gettext:read_catalogue",
}
_UNREAD = (".xls", ".ods", ".doc", ".docx", ".pdf", ".sdltm", ".json", ".xml", ".7z", ".rar")


def read_pairs(
    files: Sequence[Path], languages: Pair, layout: Layout | None = None
) -> Iterator[Pair]:
    """Normalised pairs, of files with both languages or two aligned ones. A side may be empty."""
    layout = layout or Layout()
    members = [member for file in files for member in _members(file, languages, layout)]
    for first, second in _raw_pairs(members, languages, layout):
        yield normalise(first), normalise(second)


def read_sentences(file: Path, encoding: str | None = None) -> Iterator[str]:
    """The normalised lines of a text in one language."""
    member = plain_file(file, encoding)
    if holds_both(file) or member.suffix in _UNREAD:
        raise UserError(f"{file}: monolingual text is a text file with one sentence a line")
    return map(normalise, member.lines())


def holds_both(file: Path) -> bool:
    """Whether a file's name says that it has both languages, and so needs no other."""
    return is_archive(file) or plain_file(file, None).suffix in READERS


def _raw_pairs(members: list[Member], languages: Pair, layout: Layout) -> Iterator[Pair]:
    for member in members:
        if member.suffix in _UNREAD:
            raise UserError(
                f"{member.label}: {member.suffix} is not read. Save it as one of "
                f"{' '.join(READERS)}"
            )
    if len(members) == 2 and not any(member.suffix in READERS for member in members):
        swapped = places(tuple(member.suffix[1:] for member in members), languages) == ([1], [0])
        yield from read_aligned(*members[:: -1 if swapped else 1])
        return
    for member in members:
        yield from resolve_name(f"{__name__}.{READERS.get(member.suffix, READERS['.tsv'])}")(
            member, languages, layout
        )


def _members(file: Path, languages: Pair, layout: Layout) -> list[Member]:
    if not is_archive(file):
        return [plain_file(file, layout.encoding)]
    members = [
        archive_member(file, name, layout.encoding)
        for name in layout.members or archive_names(file)
    ]
    if layout.members or len(members) == 1:
        return members
    first, second = places(tuple(member.suffix[1:] for member in members), languages)
    if len(first) == len(second) == 1:
        return [members[first[0]], members[second[0]]]
    if not (first or second) and (readable := [each for each in members if each.suffix in READERS]):
        return readable
    raise UserError(
        f"{file}: can't tell which files hold {' and '.join(languages)}. Name them as `members`. "
        f"It has: {', '.join(member.name for member in members[:20])}"
    )
