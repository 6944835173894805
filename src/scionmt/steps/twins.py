"""Mark the test pairs that have a near twin, on either side, in the training text."""

from pathlib import Path

from scionmt.corpus.pairs import stored_side
from scionmt.corpus.twins import have_twins
from scionmt.study.specs import Twins


def run(spec: Twins, folder: Path) -> dict[str, list[int]]:
    sides = [
        have_twins(
            list(stored_side(spec.held_out / "test.tsv", side)),
            (line for part in parts for line in stored_side(part.text / "train.tsv", part.side)),
        )
        for side, parts in enumerate(spec.parts)
    ]
    return {"rows": [row for row, found in enumerate(zip(*sides, strict=True)) if any(found)]}
