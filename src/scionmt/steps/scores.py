"""Gather every system's scores and curves, test their significance, and link the models."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from scionmt.evaluation.significance import summarise
from scionmt.files import read_json, read_tsv, write_json, write_tsv
from scionmt.reporting.data import CELL, FORMAT
from scionmt.settings.report import Significance
from scionmt.steps.results import Cell, Exam, fields, read_cells, score
from scionmt.study.jobs import study_folder
from scionmt.study.specs import SUMMARY
from scionmt.study.systems import SCRATCH
from scionmt.study.view_specs import Collect, ScoreEntry


def run(spec: Collect, folder: Path) -> None:
    out, cells = study_folder(folder), read_cells(spec.entries)
    scores = [
        {
            **entry.labels,
            **exam._asdict(),
            "metric": metric,
            "score": round(score(metric, systems[name]), 4),
            "sentences": systems[name].shape[1],
            "signature": cell.signatures[exam, metric],
        }
        for cell in cells.values()
        for name, entry in cell.entries.items()
        for (exam, metric), systems in cell.statistics.items()
    ]
    columns = ["system", *CELL, "seed", *Exam._fields, "metric", "score", "sentences", "signature"]
    write_tsv(out / "scores.tsv", columns, scores)
    columns = [*CELL, *Exam._fields, "metric", "score", "s_sel", "s_opt", "p", "runs"]
    columns += ["parent_pairs", "child_pairs", "signature", "note"]
    write_tsv(out / "summary.tsv", columns, _summary(cells, spec.significance))
    write_json(out / "tables.json", {"format": FORMAT})

    entries = [entry for cell in cells.values() for entry in cell.entries.values()]
    trained = [(entry.labels, entry.model) for entry in entries if entry.model]
    curves = [
        labels | point for labels, model in trained for point in read_tsv(model / "curve.tsv")
    ]
    columns = ["step", "epoch", "tokens", "seconds", "train_loss", "dev_loss", "dev_accuracy"]
    write_tsv(out / "curves.tsv", ["system", *CELL, "seed", *columns], curves)
    models = {str(labels["system"]): model / "model" for labels, model in trained}
    _link(out / "models", models)
    best = {child: each.best_seed(each.cells[0]) for child, each in fields(cells.values()).items()}
    _link(out / "best", {child: models[str(each.labels["system"])] for child, each in best.items()})


def _summary(
    cells: Mapping[tuple[str, ...], Cell], settings: Significance
) -> Iterator[dict[str, Any]]:
    """A row for each cell of the grid. Its runs are all its seeds' scored checkpoints."""
    exams: dict[Exam, dict[tuple[str, ...], Any]] = defaultdict(lambda: defaultdict(dict))
    for key, cell in cells.items():
        for (exam, metric), seeds in cell.statistics.items():
            exams[exam][key][metric] = np.concatenate(list(seeds.values()))
    for exam, systems in exams.items():
        baselines = {key: ("", *key[1:-1], SCRATCH) for key in systems if key[0] and key[1]}
        baselines = {key: baseline for key, baseline in baselines.items() if baseline in systems}
        for key, summaries in summarise(systems, baselines, settings).items():
            first = cells[key].first
            for metric, summary in summaries.items():
                yield {
                    **dict(zip(CELL, key, strict=True)),
                    **exam._asdict(),
                    **{name: value and round(value, 4) for name, value in asdict(summary).items()},
                    "metric": metric,
                    "runs": len(systems[key][metric]),
                    "parent_pairs": _pairs(first.parent_texts),
                    "child_pairs": _pairs(first.child_texts),
                    "signature": cells[key].signatures[exam, metric],
                    "note": _note(first),
                }


def _note(entry: ScoreEntry) -> str:
    if not entry.adopted:
        return ""
    return f"The parent {entry.labels['parent']} {read_json(entry.adopted / SUMMARY)['note']}"


def _pairs(texts: tuple[Path, ...]) -> int | None:
    return sum(read_json(text / SUMMARY)["pairs"] for text in texts) or None


def _link(folder: Path, targets: Mapping[str, Path]) -> None:
    folder.mkdir(exist_ok=True)
    for old in filter(Path.is_symlink, folder.iterdir()):
        old.unlink()
    for name, target in targets.items():
        (folder / name).symlink_to(os.path.relpath(target.resolve(), folder.resolve()))
