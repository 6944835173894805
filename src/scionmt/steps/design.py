"""List a study's systems, the tables and figures that show them, and the published numbers."""

import csv
from pathlib import Path

from scionmt.errors import UserError
from scionmt.files import Row, write_json, write_tsv
from scionmt.reporting.data import CELL, FORMAT
from scionmt.study.jobs import study_folder
from scionmt.study.view_specs import Design

# The columns that each published table needs: its labels, and its numbers.
_PUBLISHED = {
    "scores": ((*CELL, "direction", "metric"), ("score",)),
    "corpora": (("corpus", "source"), ("words", "pairs")),
}


def run(spec: Design, folder: Path) -> None:
    out = study_folder(folder)
    write_tsv(out / "systems.tsv", list(spec.systems[0]), spec.systems)
    views = spec.model_dump(mode="json", include={"tables", "figures"})
    write_json(out / "views.json", {"format": FORMAT, **views})
    for kind, (labels, numbers) in _PUBLISHED.items():
        copy = out / f"published_{kind}.tsv"
        if kind in spec.published:
            rows = _checked(spec.published[kind].path, labels, numbers)
            write_tsv(copy, list(rows[0]), rows)
        else:
            copy.unlink(missing_ok=True)


def _checked(path: Path, labels: tuple[str, ...], numbers: tuple[str, ...]) -> list[Row]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            lines = [list(map(str.strip, cells)) for cells in csv.reader(stream, delimiter="\t")]
    except UnicodeDecodeError:
        raise UserError(f"{path}: this is not UTF-8 text") from None
    filled = [(number, cells) for number, cells in enumerate(lines, 1) if any(cells)]
    if len(filled) < 2:
        raise UserError(f"{path}: there is no row under the header")
    header, rows = [name.lower() for name in filled[0][1]], []
    if missing := [column for column in labels + numbers if column not in header]:
        raise UserError(f"{path}: the first line has no tab-separated column '{missing[0]}'")
    for number, cells in filled[1:]:
        rows.append(row := dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)))
        for column in numbers:
            if not row[column].replace(".", "", column == "score").isdecimal():
                like = "12.3" if column == "score" else "123"
                cause = f"the {column} '{row[column]}' is no number like {like}"
                raise UserError(f"{path}, line {number}: {cause}")
    return rows
