"""JSON Lines: an object a line, with a key for each language, bare or under `translation`."""

import json
from collections.abc import Iterator

from scionmt.corpus.formats.members import Member
from scionmt.corpus.formats.units import Unit, unit_pairs
from scionmt.errors import UserError
from scionmt.settings.corpus import Layout
from scionmt.text import Pair


def read_json_lines(member: Member, languages: Pair, layout: Layout) -> Iterator[Pair]:
    return unit_pairs(_units(member), member.label, languages)


def _units(member: Member) -> Iterator[Unit]:
    for number, line in enumerate(member.lines(), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_int=str, parse_float=str)
            if not isinstance(record, dict):
                raise ValueError("not an object")
            record = nested if isinstance(nested := record.get("translation"), dict) else record
            unit = {key: text or "" for key, text in record.items() if isinstance(text, str | None)}
            "".join(unit.values()).encode()  # half of a surrogate pair is valid JSON, but no text
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise UserError(f"{member.label}, line {number}: bad JSON Lines: {cause}") from None
        yield unit
