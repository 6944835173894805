"""A study's results without its models and text: keeping them, redrawing them and comparing."""

import math
import shutil
from pathlib import Path

from scionmt.errors import UserError
from scionmt.files import Row, aside, read_json, read_versioned
from scionmt.reporting.data import CELL, FORMAT, Data, plain, shown, values
from scionmt.reporting.grid import Grid, listing
from scionmt.reporting.tables import make_table
from scionmt.settings.report import View

_KEPT = ("*.tsv", "tables.json", "views.json", "provenance.json")
_SCORE = (*CELL, "corpus", "direction", "metric")
_SURPRISING = 3
"""Standard deviations."""


def opened(folder: Path) -> Data:
    if not (folder / "tables.json").is_file():
        raise UserError(f"{folder}: no scores here. Name a folder such as results/demo.")
    read_versioned(folder / "tables.json", FORMAT)
    return Data(folder)


def keep(folder: Path, target: Path) -> None:
    """Copy the numbers and the provenance. They hold no sentence of any corpus."""
    opened(folder)
    for path in (path for pattern in _KEPT for path in folder.glob(pattern)):
        with aside(target / path.name) as part:
            shutil.copyfile(path, part)


def redraw(folder: Path) -> list[str]:
    """Gives the names of the tables and figures."""
    from scionmt.reporting.figures import save_figure

    data = opened(folder)
    views = data.views()
    for name, table in views.tables.items():
        make_table(data, table).save(folder / "tables", name)
    for name, figure in views.figures.items():
        save_figure(data, figure, folder / "figures", name)
    return [*views.tables, *views.figures]


def compare(ours: Path, theirs: Path) -> tuple[list[str], list[Grid]]:
    """Sentences on how a run agrees with a reference, and tables of where it does not."""
    mine, reference = (
        {
            values(row, _SCORE): row
            for row in opened(each).rows("summary", View(where={"split": ("test",)}))
        }
        for each in (ours, theirs)
    )
    rows = [
        row | {"reference": reference[key]["score"], "gap": str(_gap(row, reference[key]))}
        for key, row in mine.items()
        if key in reference
    ]
    if not rows:
        raise UserError(f"{ours} and {theirs} have no system in common")
    far = [row for row in rows if float(row["gap"]) > _SURPRISING]
    same = sum(row["score"] == row["reference"] for row in rows)
    lines = [
        f"Of the reference's {len(reference)} test scores, this run has {len(rows)}: {same} are "
        f"the same, and {len(far)} differ by over {_SURPRISING} standard deviations.",
        _keys(ours, theirs),
    ]
    tables = [_differences(far)] if far else []
    if all((each / "findings.tsv").exists() for each in (ours, theirs)):
        found, expected = (
            {row["claim"]: row["finding"] for row in Data(each).rows("findings", View())}
            for each in (ours, theirs)
        )
        changed = [
            [c, found[c], expected[c]] for c in found if expected.get(c, found[c]) != found[c]
        ]
        lines.append(f"{len(changed)} of {len(found)} findings differ.")
        tables += [Grid("", ["Claim", "This run", "Reference"], changed, 3)] * bool(changed)
    return lines, tables


def _gap(ours: Row, theirs: Row) -> float:
    spread = math.hypot(float(ours["s_sel"]), float(theirs["s_sel"]))
    return abs(float(ours["score"]) - float(theirs["score"])) / max(spread, 1e-9)


def _keys(ours: Path, theirs: Path) -> str:
    if not all((each / "provenance.json").exists() for each in (ours, theirs)):
        return "Without provenance.json, the settings can't be compared."
    mine, reference = (read_json(each / "provenance.json")["systems"] for each in (ours, theirs))
    both = [name for name in mine if name in reference]
    same = sum(mine[name]["jobs"]["train"] == reference[name]["jobs"]["train"] for name in both)
    return f"{same} of {len(both)} models had the same settings and data."


def _differences(rows: list[Row]) -> Grid:
    return listing(
        "",
        rows,
        {
            "Child": lambda row: row["child"],
            "Method": lambda row: row["method"],
            "Variant": lambda row: row["variant"],
            "Vocabulary": lambda row: plain("vocabulary", row["vocabulary"]),
            "Direction": lambda row: shown(View(), "direction", row["direction"]),
            "Metric": lambda row: shown(View(), "metric", row["metric"]),
        },
        {
            "This run": lambda row: f"{float(row['score']):.1f}",
            "Reference": lambda row: f"{float(row['reference']):.1f}",
        },
    )
