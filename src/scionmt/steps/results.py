"""A study's sentence statistics, by cell of the grid, as the steps that tabulate them read them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scionmt.evaluation.metrics import FORMULAS, Floats
from scionmt.files import Row, read_json
from scionmt.reporting.data import CELL, described
from scionmt.study.jobs import passes
from scionmt.study.specs import SUMMARY
from scionmt.study.systems import COPY
from scionmt.study.view_specs import ScoreEntry


class Exam(NamedTuple):
    corpus: str
    direction: str
    split: str


@dataclass
class Cell:
    """The systems that differ only in their seed."""

    entries: dict[str, ScoreEntry] = field(default_factory=dict)
    statistics: dict[tuple[Exam, str], dict[str, Floats]] = field(default_factory=dict)
    """By exam and metric, and then by system: (checkpoints, sentences, statistics)."""
    signatures: dict[tuple[Exam, str], str] = field(default_factory=dict)

    @property
    def first(self) -> ScoreEntry:
        return next(iter(self.entries.values()))

    @property
    def labels(self) -> Row:
        return described({**dict.fromkeys(CELL, ""), **_text(self.first)})

    def exams(self, split: str, metric: str) -> list[Exam]:
        return [exam for exam, each in self.statistics if (exam.split, each) == (split, metric)]

    def by_system(self, exams: Iterable[Exam], metric: str) -> dict[str, float]:
        """Mean scores over these exams."""
        tables = [self.statistics[exam, metric] for exam in exams]
        return {
            name: float(np.mean([score(metric, each[name]) for each in tables]))
            for name in self.entries
        }


def score(metric: str, statistics: Floats) -> float:
    return float(FORMULAS[metric](statistics.sum(1)).mean())


def read_cells(entries: Iterable[ScoreEntry]) -> dict[tuple[str, ...], Cell]:
    """Those that halving has kept, by their values of `CELL`."""
    cells: dict[tuple[str, ...], Cell] = defaultdict(Cell)
    for entry in entries:
        if passes(entry.gate):
            labels = _text(entry)
            cell = cells[tuple(labels.get(axis, "") for axis in CELL)]
            cell.entries[labels["system"]] = entry
            for key, statistics, signature in _stored(entry):
                cell.statistics.setdefault(key, {})[labels["system"]] = statistics
                cell.signatures[key] = signature
    return dict(cells)


def _text(entry: ScoreEntry) -> Row:
    return {name: str(value) for name, value in entry.labels.items()}


def _stored(entry: ScoreEntry) -> Iterator[tuple[tuple[Exam, str], Floats, str]]:
    signatures = read_json(entry.scores / SUMMARY)["signatures"]
    with np.load(entry.scores / "statistics.npz") as stored:
        for name, statistics in sorted(stored.items(), key=lambda item: int(item[0].split()[0])):
            number, split, metric = name.split()
            exam = Exam(*entry.directions[int(number)], split)
            yield (exam, metric), statistics, signatures[name]


class Field:
    """One child's cells, ranked on dev by chrF or the next best metric."""

    def __init__(self, cells: list[Cell]) -> None:
        self.copy = next(cell for cell in cells if cell.labels["transfer"] == COPY)
        self.cells = [cell for cell in cells if cell is not self.copy]
        scored = {metric for _, metric in self.copy.statistics}
        self.metric = next((m for m in ("chrf", "bleu", "meteor", "ter") if m in scored), "")
        self.sign = -1 if self.metric == "ter" else 1
        self.dev, self.test = self._common("dev"), self._common("test")
        if self.dev:
            self.cells.sort(key=lambda cell: -self.sign * self.dev_score(cell))

    def _common(self, split: str) -> list[Exam]:
        """Only what all of them were scored on can compare them."""
        first, *others = (cell.exams(split, self.metric) for cell in self.cells)
        return [exam for exam in first if all(exam in each for each in others)]

    def dev_score(self, cell: Cell) -> float:
        return float(np.mean(list(cell.by_system(self.dev, self.metric).values())))

    def best_seed(self, cell: Cell) -> ScoreEntry:
        scores = cell.by_system(self.dev, self.metric)
        return cell.entries[max(scores, key=lambda name: self.sign * scores[name])]


def fields(cells: Iterable[Cell]) -> dict[str, Field]:
    """By child, for those that have a dev score."""
    children = defaultdict(list)
    for cell in cells:
        if child := cell.labels["child"]:
            children[child].append(cell)
    return {child: each for child, own in children.items() if (each := Field(own)).dev}
