"""For each child: the verdict, every system's gain, scores by near twins, and some translations."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from scionmt.corpus.pairs import stored_pairs
from scionmt.evaluation.gains import Interval, interval, measure
from scionmt.evaluation.verdict import Candidate, best, judge
from scionmt.files import read_json, read_tsv, write_json, write_tsv
from scionmt.reporting.data import CELL, select
from scionmt.settings.report import View
from scionmt.steps.results import Cell, Field, fields, read_cells, score
from scionmt.study.jobs import study_folder
from scionmt.study.specs import SUMMARY
from scionmt.study.systems import SCRATCH
from scionmt.study.view_specs import Judge, ScoreEntry, TestSet

_SAMPLES = 6


def _columns(name: str) -> list[str]:
    return [name, f"{name}_low", f"{name}_high"]


_TABLES = {
    "verdict": [
        *("child", "metric", "winner", "best", "transfer_system", "baseline_system"),
        *("best_score", "transfer_score", "baseline_score", "copy_score", *_columns("gain")),
        *("comparisons", "seeds", "sentences", "ties"),
    ],
    "gains": [
        *(*CELL, "metric", "seeds", "seconds", "dev", "test", *_columns("gain")),
        *(*_columns("over_best"), *_columns("over_reference"), "ratio"),
    ],
    "twins": [*CELL, "corpus", "metric", "twin", "sentences", "score"],
    "halving": [*CELL, "share", "chrf", "kept"],
}


def run(spec: Judge, folder: Path) -> None:
    out = study_folder(folder)
    samples: list[dict[str, Any]] = []
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in _TABLES}
    for child, field in fields(read_cells(spec.entries).values()).items():
        if field.test:
            judged = _Judged(field)
            rows["gains"] += judged.gains(View(where=spec.reference))
            rows["verdict"].append({"child": child} | judged.verdict(_pairs_tried(spec, child)))
            rows["twins"] += _twins(field, spec.test_sets[child])
            samples += judged.samples(spec.test_sets[child])
    rows["halving"] += _halving(spec)
    for name, columns in _TABLES.items():
        write_tsv(out / f"{name}.tsv", columns, map(_rounded, rows[name]))
    write_json(out / "samples.json", samples)


def _rounded(row: dict[str, Any]) -> dict[str, Any]:
    return {key: round(each, 4) if isinstance(each, float) else each for key, each in row.items()}


def _spelt(name: str, gain: Interval | None) -> dict[str, float]:
    return dict(zip(_columns(name), (gain.value, gain.low, gain.high), strict=True)) if gain else {}


def _pairs_tried(spec: Judge, child: str) -> int:
    """Of a transferred system and a baseline, those that halving stopped included."""
    labels = (each.labels for each in spec.entries if each.model and each.labels["child"] == child)
    cells = {tuple(each[axis] for axis in CELL) for each in labels}
    baselines = sum(cell[-1] == SCRATCH for cell in cells)
    return baselines * (len(cells) - baselines)


class _Judged:
    """A field's cells are known here by their rank on dev, from 0."""

    def __init__(self, field: Field) -> None:
        self._field, self._cells, weight = field, field.cells, field.sign / len(field.test)
        self._all = {}
        for rank, cell in enumerate(field.cells):
            exams = [
                (weight, exam.corpus, list(cell.statistics[exam, field.metric].values()))
                for exam in field.test
            ]
            dev = field.sign * field.dev_score(cell)
            self._all[rank] = Candidate(dev, measure(field.metric, exams))
        self._baselines = {
            rank: each
            for rank, each in self._all.items()
            if self._cells[rank].labels["transfer"] == SCRATCH
        }
        self._transfers = {r: each for r, each in self._all.items() if r not in self._baselines}

    def _over(self, ours: int, theirs: int | None) -> Interval | None:
        if theirs is None or theirs == ours:
            return None
        return interval([self._all[ours].test, -self._all[theirs].test])

    def _gain(self, rank: int) -> Interval | None:
        """Over the best baseline that back-translated the same text, if any."""
        texts = [cell.first.back_translated for cell in self._cells]
        alike = (other for other in self._baselines if texts[other] == texts[rank])
        return self._over(rank, next(alike, None)) if rank in self._transfers else None

    def _system(self, rank: int) -> ScoreEntry:
        return self._field.best_seed(self._cells[rank])

    def gains(self, reference: View) -> Iterator[dict[str, Any]]:
        field = self._field
        matching = (rank for rank in self._all if select([self._cells[rank].labels], reference))
        against = next(matching, None) if reference.where else None
        unit = None if against is None else self._gain(against)
        for rank, cell in enumerate(self._cells):
            gain = self._gain(rank)
            yield {
                **cell.labels,
                "metric": field.metric,
                "seeds": len(cell.entries),
                "seconds": mean(map(_seconds, cell.entries.values())),
                "dev": field.dev_score(cell),
                "test": field.sign * self._all[rank].test.mean,
                **_spelt("gain", gain),
                **_spelt("over_best", self._over(rank, 0)),
                **_spelt("over_reference", self._over(rank, against)),
                "ratio": gain.value / unit.value if gain and unit and unit.low > 0 else "",
            }

    def verdict(self, comparisons: int) -> dict[str, Any]:
        field, first = self._field, self._cells[0]
        sizes = {
            exam.corpus: next(iter(first.statistics[exam, field.metric].values())).shape[1]
            for exam in field.test
        }
        row = {
            "metric": field.metric,
            "best": self._system(0).labels["system"],
            "best_score": field.sign * self._all[0].test.mean,
            "copy_score": mean(field.copy.by_system(field.test, field.metric).values()),
            "seeds": len(first.entries),
            "sentences": sum(sizes.values()),
            "ties": sum(gap.high >= 0 for rank in self._all if (gap := self._over(rank, 0))),
        }
        if not (self._transfers and self._baselines):
            return row
        verdict = judge(self._transfers, self._baselines, comparisons)
        for name, rank in (("transfer", verdict.transfer), ("baseline", verdict.baseline)):
            row[f"{name}_system"] = self._system(rank).labels["system"]
            row[f"{name}_score"] = field.sign * self._all[rank].test.mean
        row |= {"winner": verdict.winner, "comparisons": verdict.comparisons}
        return row | _spelt("gain", verdict.gain) | {"seeds": verdict.gain.seeds}

    def samples(self, sets: dict[str, TestSet]) -> Iterator[dict[str, Any]]:
        """Evenly spaced test sentences, whatever was made of them."""
        shown = [self._system(best(each)) for each in (self._transfers, self._baselines) if each]
        for corpus, direction, _ in self._field.test:
            pairs = list(stored_pairs(sets[corpus].held_out / "test.tsv"))
            step = 1 if direction == "-".join(sets[corpus].languages) else -1
            columns = [
                read_json(entry.translations / "translations.json")[
                    entry.directions.index((corpus, direction))
                ]["test"][-1]
                for entry in shown
                if entry.translations
            ]
            rows = range(0, len(pairs), -(-len(pairs) // _SAMPLES))
            yield {
                "child": shown[0].labels["child"],
                "direction": direction,
                "systems": [entry.labels["system"] for entry in shown],
                "rows": [[*pairs[i][::step], *(column[i] for column in columns)] for i in rows],
            }


def _seconds(entry: ScoreEntry) -> float:
    """Of its training loop, and of all that back-translation added."""
    return sum(
        float(read_tsv(folder / "curve.tsv")[-1]["seconds"])
        if (folder / "curve.tsv").exists()
        else read_json(folder / SUMMARY)["seconds"]
        for folder in filter(None, (entry.model, *entry.preparation))
    )


def _twins(field: Field, sets: dict[str, TestSet]) -> Iterator[dict[str, Any]]:
    def tables(cell: Cell, corpus: str) -> list[Any]:
        exams = (exam for exam in field.test if exam.corpus == corpus)
        return [each for exam in exams for each in cell.statistics[exam, field.metric].values()]

    for corpus in dict.fromkeys(exam.corpus for exam in field.test):
        twinned = np.zeros(tables(field.copy, corpus)[0].shape[1], bool)
        twinned[read_json(sets[corpus].twins / SUMMARY)["rows"]] = True
        for cell in (*field.cells, field.copy):
            for twin, rows in (("yes", twinned), ("no", ~twinned)):
                scores = [score(field.metric, each[:, rows]) for each in tables(cell, corpus)]
                yield cell.labels | {
                    "corpus": corpus,
                    "metric": field.metric,
                    "twin": twin,
                    "sentences": int(rows.sum()),
                    "score": mean(scores) if rows.any() else "",
                }


def _halving(spec: Judge) -> Iterator[dict[str, Any]]:
    cells = {tuple(each.labels[axis] for axis in CELL): each for each in spec.contestants}
    for each in cells.values():
        for share, choice in each.choices:
            made = read_json(choice / SUMMARY)
            if each.entrant in made["chrf"]:
                kept = "yes" if each.entrant in made["kept"] else "no"
                yield each.labels | {
                    "share": share,
                    "chrf": made["chrf"][each.entrant],
                    "kept": kept,
                }
