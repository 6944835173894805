"""Test each claim on our scores, and work out its effect in the published ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from scionmt.evaluation.gains import Exam as Term
from scionmt.evaluation.gains import Interval, interval, measure
from scionmt.files import Row, write_tsv
from scionmt.reporting.data import CELL, Data, described, select, values
from scionmt.reporting.judgements import FLOOR
from scionmt.settings.report import Claim, View, Where
from scionmt.steps.results import Cell, Exam, read_cells
from scionmt.study.jobs import study_folder
from scionmt.study.systems import COPY
from scionmt.study.view_specs import Findings

_COLUMNS = ["claim", "metric", "published", "effect", "low", "high", "seeds", "finding", "why"]
Cells = dict[tuple[str, ...], Cell]


def run(spec: Findings, folder: Path) -> None:
    out, cells = study_folder(folder), read_cells(spec.entries)
    data = Data(out)
    published = list(map(described, data.published("scores")))
    rows, scores = [], _scores(cells)
    for claim in spec.claims:
        theirs = _terms(claim, published)
        effect = f"{_exact(theirs).value:+.2f}" if theirs else claim.published
        row = {"claim": claim.text, "metric": claim.metric, "published": effect}
        rows.append(row | _tested(claim, data, cells, scores))
    write_tsv(out / "findings.tsv", _COLUMNS, rows)


def _tested(claim: Claim, data: Data, cells: Cells, scores: list[Row]) -> dict[str, Any]:
    counted = claim.metric in ("shared", "share")
    terms = _terms(claim, _overlap(data) if counted else scores)
    more, less = ([row for weight, row in terms if weight * sign > 0] for sign in (1, -1))
    if sorted(map(str, more)) == sorted(map(str, less)):
        return {"finding": "not tested", "why": "the study lacks its systems or its metric"}
    if counted:
        return {"effect": round(_exact(terms).value, 4)} | finding(
            _exact(terms), claim.under, False
        )
    effect, weak = _measured(claim, terms, cells)
    numbers = {
        "effect": effect.value,
        "low": effect.low,
        "high": effect.high,
        "seeds": effect.seeds,
    }
    return {key: round(each, 4) for key, each in numbers.items()} | finding(
        effect, claim.under, weak
    )


def finding(effect: Interval, under: float | None, weak: bool) -> dict[str, str]:
    if weak:
        return {"finding": "undecided", "why": f"a model is not {FLOOR} chrF over the copy"}
    if effect.low <= (under or 0) <= effect.high:
        return {"finding": "undecided", "why": f"the interval spans {under or 0:g}"}
    holds = (effect.low > (under or 0)) == (under is None)
    return {"finding": "supported" if holds else "contradicted"}


def _scores(cells: Cells) -> list[Row]:
    return [
        cell.labels | exam._asdict() | {"metric": metric}
        for cell in cells.values()
        for exam, metric in cell.statistics
        if exam.split == "test"
    ]


def _overlap(data: Data) -> list[Row]:
    return [
        row | {"metric": metric, "score": str(int(row["shared"]) * scale)}
        for row in data.rows("overlap", View())
        for metric, scale in (("shared", 1), ("share", 100 / int(row["child_pieces"])))
    ]


def _matching(where: Where, rows: list[Row]) -> list[Row]:
    place = {"smallest": 0, "middle": 0.5, "largest": 1}.get("".join(where.get("vocabulary", ())))
    if place is None:
        return select(rows, View(where=where))
    rows = select(rows, View(where={key: where[key] for key in where if key != "vocabulary"}))
    sizes = sorted({row["vocabulary"] for row in rows} - {""}, key=int)
    return [
        row for row in rows if sizes and row["vocabulary"] == sizes[int(place * (len(sizes) - 1))]
    ]


def _terms(claim: Claim, rows: list[Row]) -> list[tuple[float, Row]]:
    """The rows with their weights in the effect, or none if an item matches nothing."""
    rows = [row for row in rows if row["metric"] == claim.metric]
    items = [
        (sign, _matching(where, rows))
        for sign, side in ((1, claim.more), (-1, claim.less))
        for where in side
    ]
    if not all(found for _, found in items):
        return []
    return [(sign / len(found), row) for sign, found in items for row in found]


def _exact(terms: Sequence[tuple[float, Row]]) -> Interval:
    value = sum(weight * float(row["score"]) for weight, row in terms)
    return Interval(value, value, value, 1)


def _measured(
    claim: Claim, terms: Sequence[tuple[float, Row]], cells: Cells
) -> tuple[Interval, bool]:
    by_cell: dict[tuple[str, ...], list[Term]] = defaultdict(list)
    for weight, row in terms:
        seeds = cells[values(row, CELL)].statistics[_exam(row), claim.metric]
        by_cell[values(row, CELL)].append((weight, row["corpus"], list(seeds.values())))
    effect = interval([measure(claim.metric, each) for each in by_cell.values()])
    return effect, any(lead < FLOOR for lead in _leads(terms, cells))


def _exam(row: Row) -> Exam:
    return Exam(*values(row, Exam._fields))


def _leads(terms: Sequence[tuple[float, Row]], cells: Cells) -> Iterator[float]:
    """Each model's chrF over that of the copied source, or 0 if chrF is not scored."""

    def chrf(cell: Cell, exam: Exam) -> float:
        return mean(cell.by_system([exam], "chrf").values())

    copies: dict[Any, Cell] = {
        key: cell
        for cell in cells.values()
        if cell.labels["transfer"] == COPY
        for key in cell.statistics
    }
    for _, row in terms:
        exam = _exam(row)
        copy = copies.get((exam, "chrf"))
        yield chrf(cells[values(row, CELL)], exam) - chrf(copy, exam) if copy else 0
