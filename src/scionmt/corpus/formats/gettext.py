"""gettext catalogues, PO and MO. The msgid is English."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polib

from scionmt.corpus.formats.languages import language_of, primary
from scionmt.corpus.formats.members import Member, text_lines
from scionmt.errors import UserError
from scionmt.files import write_lines
from scionmt.settings.corpus import Layout
from scionmt.text import Pair

Catalogue = polib.POFile | polib.MOFile


def read_catalogue(member: Member, languages: Pair, layout: Layout) -> Iterator[Pair]:
    step = english_last(languages, member.label)
    with member.open() as stream:
        content = stream.read()
    try:
        catalogue = parse_mo(content) if member.suffix == ".mo" else _parse_po(content, member)
    except (OSError, ValueError, IndexError, struct.error) as error:
        cause = str(error).rpartition("catalogue.po")[2].strip(" :()")
        raise UserError(f"{member.label}: not a valid catalogue: {cause}") from None
    wanted = languages[::step][0]
    if (held := catalogue.metadata.get("Language")) and language_of(held, languages) != primary(
        wanted
    ):
        raise UserError(f"{member.label} says that its language is {held}, not {wanted}")
    for pair in catalogue_pairs(catalogue):
        yield pair if step == 1 else (pair[1], pair[0])


def english_last(languages: Pair, label: str) -> int:
    """The step that puts the languages in the order of `catalogue_pairs`."""
    if "en" not in map(primary, languages):
        raise UserError(f"{label}: its originals are English, and en is not one of the languages")
    return 1 if primary(languages[1]) == "en" else -1


def parse_mo(content: bytes) -> polib.MOFile:
    return polib.mofile(content)  # type: ignore[call-overload]


def _parse_po(content: bytes, member: Member) -> polib.POFile:
    declared = member.encoding or polib.detect_encoding(content.decode("latin-1"))
    lines = text_lines(
        io.BytesIO(content), member.label, None if declared.lower() == "utf-8" else declared
    )
    # Given text rather than a file, polib would also end lines at U+2028 and the like.
    with TemporaryDirectory() as scratch:
        write_lines(path := Path(scratch, "catalogue.po"), lines)
        return polib.pofile(str(path), encoding="utf-8")


def catalogue_pairs(catalogue: Catalogue) -> Iterator[Pair]:
    """Each translation and its msgid. Of plural forms, the first two."""
    for entry in catalogue:
        if entry.obsolete or getattr(entry, "fuzzy", False):
            continue
        forms = [entry.msgstr_plural[n] for n in sorted(entry.msgstr_plural)] or [entry.msgstr]
        for translation, original in zip(forms, (entry.msgid, entry.msgid_plural), strict=False):
            if translation:
                yield translation, original
