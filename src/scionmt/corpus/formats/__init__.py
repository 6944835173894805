"""Reading corpus files. Each reader streams pairs in the order of the languages asked for."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from scionmt.corpus.formats.aligned import read_aligned
from scionmt.corpus.formats.languages import primary
from scionmt.corpus.formats.members import (
    Member,
    archive_member,
    archive_names,
    is_archive,
    plain_file,
)
from scionmt.corpus.formats.tables import read_delimited
from scionmt.errors import UserError
from scionmt.settings.corpus import Layout
from scionmt.text import Pair, normalise


def read_pairs(
    files: Sequence[Path], languages: Pair, layout: Layout | None = None
) -> Iterator[Pair]:
    """The normalised pairs in one file, or in two aligned ones. A side may be empty."""
    layout = layout or Layout()
    members = [member for file in files for member in _members(file, languages, layout)]
    if len(members) > 2:
        raise UserError(f"{files[0]}, {files[1]}: give each archive as a source of its own")
    if len(members) == 2:
        if [member.suffix for member in members] == [
            f".{primary(each)}" for each in languages[::-1]
        ]:
            members.reverse()
        pairs = read_aligned(*members)
    else:
        pairs = read_delimited(
            members[0], languages, layout.columns or languages, layout.separator or "\t"
        )
    for first, second in pairs:
        yield normalise(first), normalise(second)


def _members(file: Path, languages: Pair, layout: Layout) -> list[Member]:
    if not is_archive(file):
        return [plain_file(file, layout.encoding)]
    members = [
        archive_member(file, name, layout.encoding)
        for name in layout.members or archive_names(file)
    ]
    if layout.members or len(members) == 1:
        return members
    sides = [[m for m in members if primary(m.suffix[1:]) == primary(each)] for each in languages]
    if [len(side) for side in sides] == [1, 1]:
        return [side[0] for side in sides]
    raise UserError(
        f"{file}: can't tell which files hold {' and '.join(languages)}. Name them as `members`. "
        f"It has: {', '.join(member.name for member in members[:20])}"
    )
