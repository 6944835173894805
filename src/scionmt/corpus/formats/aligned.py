"""Two text files in which line n of one translates line n of the other."""

from collections.abc import Iterator
from itertools import zip_longest

from scionmt.corpus.formats.members import Member
from scionmt.errors import UserError
from scionmt.text import Pair


def read_aligned(first: Member, second: Member) -> Iterator[Pair]:
    lines = zip_longest(first.lines(), second.lines())
    for count, pair in enumerate(lines):
        if None in pair:
            # Blank lines at the very end of one file can't have shifted anything.
            surplus = [bool((a or b or "").strip()) for each in ([pair], lines) for a, b in each]
            if any(surplus):
                counts = [count + len(surplus) * (side is not None) for side in pair]
                raise UserError(
                    f"{first.label} has {counts[0]} lines but {second.label} has {counts[1]}, so "
                    "they are not aligned line by line"
                )
            return
        yield pair
