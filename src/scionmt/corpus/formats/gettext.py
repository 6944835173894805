"""gettext catalogues."""

from collections.abc import Iterator

import polib

from scionmt.text import Pair


def catalogue_pairs(catalogue: polib.POFile | polib.MOFile) -> Iterator[Pair]:
    """Each translation and its msgid. Of plural forms, the first two."""
    for entry in catalogue:
        if entry.obsolete or getattr(entry, "fuzzy", False):
            continue
        forms = [entry.msgstr_plural[n] for n in sorted(entry.msgstr_plural)] or [entry.msgstr]
        for translation, original in zip(forms, (entry.msgid, entry.msgid_plural), strict=False):
            if translation:
                yield translation, original
