"""Test each claim on our scores, and work out its effect in the published ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from scionmt.errors import UserError
from scionmt.evaluation.gains import Exam as Term
from scionmt.evaluation.gains import Interval, interval, measure
from scionmt.files import Row, write_tsv
from scionmt.reporting.data import CELL, Data, described, select, values
from scionmt.settings.report import Claim, View, Where
from scionmt.steps.results import Cell, Exam, read_cells
from scionmt.study.jobs import study_folder
from scionmt.study.systems import COPY
from scionmt.study.view_specs import Findings

_FLOOR = 10
"""The chrF by which a model must beat the copied source for its score to say anything."""
_COLUMNS = ["claim", "metric", "published", "effect", "low", "high", "seeds", "finding", "why"]
Cells = dict[tuple[str, ...], Cell]


def run(spec: Findings, folder: Path) -> None:
    out, cells = study_folder(folder), read_cells(spec.entries)
    data = Data(out, spec.published.path if spec.published else None)
    published = list(map(described, data.published_rows([*CELL, "direction", "metric", "score"])))
    rows = []
    for number, claim in enumerate(spec.claims):
        counted = claim.metric in ("shared", "share")
        ours = _overlap(data) if counted else _scores(cells)
        if not (terms := _terms(claim, ours)):
            raise UserError(f"report.claims[{number}]: one of its items matches no {claim.metric}")
        effect, weak = (_exact(terms), False) if counted else _measured(claim, terms, cells)
        theirs = _terms(claim, published)
        rows.append(
            {
                "claim": claim.text,
                "metric": claim.metric,
                "published": f"{_exact(theirs).value:+.2f}" if theirs else claim.published,
                "effect": round(effect.value, 4),
                "seeds": "" if counted else effect.seeds,
                **({} if counted else {"low": round(effect.low, 4), "high": round(effect.high, 4)}),
                **finding(effect, claim.under, weak),
            }
        )
    write_tsv(out / "findings.tsv", _COLUMNS, rows)


def finding(effect: Interval, under: float | None, weak: bool) -> dict[str, str]:
    if weak:
        return {"finding": "undecided", "why": f"a model is within {_FLOOR} chrF of the copy"}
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
    extreme = {"smallest": min, "largest": max}.get("".join(where.get("vocabulary", ())))
    plain = {key: each for key, each in where.items() if not (extreme and key == "vocabulary")}
    rows = select(rows, View(where=plain))
    if not (extreme and rows):
        return rows
    size = extreme(int(row["vocabulary"] or 0) for row in rows)
    return [row for row in rows if row["vocabulary"] == str(size)]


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
    return effect, any(lead < _FLOOR for lead in _leads(terms, cells))


def _exam(row: Row) -> Exam:
    return Exam(*values(row, Exam._fields))


def _leads(terms: Sequence[tuple[float, Row]], cells: Cells) -> Iterator[float]:
    """Each model's chrF over that of the copied source."""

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
        yield chrf(cells[values(row, CELL)], exam) - chrf(copies[exam, "chrf"], exam)
