"""Gather every system's scores and curves, test their significance, and link the models."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

from scionmt.evaluation.metrics import FORMULAS, Floats
from scionmt.evaluation.significance import summarise
from scionmt.files import read_json, read_tsv, write_json, write_tsv
from scionmt.settings.report import Significance
from scionmt.study.jobs import study_folder
from scionmt.study.specs import SUMMARY, Collect, ScoreEntry
from scionmt.study.systems import COPY, SCRATCH

FORMAT = 1
"""Of the study's TSV files. They stay plain, so it stands beside them."""
_AXES = ["parent", "child", "vocabulary", "variant", "transfer"]
_EXAM = ["corpus", "direction", "split"]


class _Result(NamedTuple):
    entry: ScoreEntry
    exam: tuple[str, str, str]
    metric: str
    statistics: Floats
    signature: str


def run(spec: Collect, folder: Path) -> None:
    out = study_folder(folder)
    results = [result for entry in spec.entries for result in _results(entry)]
    scores = [
        {
            **result.entry.labels,
            **dict(zip(_EXAM, result.exam, strict=True)),
            "metric": result.metric,
            "score": round(float(FORMULAS[result.metric](result.statistics.sum(1)).mean()), 4),
            "sentences": result.statistics.shape[1],
            "signature": result.signature,
        }
        for result in results
    ]
    columns = ["system", *_AXES, "seed", *_EXAM, "metric", "score", "sentences", "signature"]
    write_tsv(out / "scores.tsv", columns, scores)
    columns = [
        "metric",
        "score",
        "s_sel",
        "s_opt",
        "p",
        "runs",
        "parent_pairs",
        "child_pairs",
        "signature",
        "note",
    ]
    write_tsv(out / "summary.tsv", [*_AXES, *_EXAM, *columns], _summary(results, spec.significance))

    write_json(out / "tables.json", {"format": FORMAT})

    trained = [(entry.labels, entry.model) for entry in spec.entries if entry.model]
    curves = [
        labels | point for labels, model in trained for point in read_tsv(model / "curve.tsv")
    ]
    columns = ["step", "epoch", "tokens", "seconds", "train_loss", "dev_loss"]
    write_tsv(out / "curves.tsv", ["system", *_AXES, "seed", *columns], curves)
    models = {str(labels["system"]): model / "model" for labels, model in trained}
    _link(out / "models", models)
    _link(out / "best", {child: models[system] for child, system in _best(scores).items()})


def _results(entry: ScoreEntry) -> Iterator[_Result]:
    signatures = read_json(entry.scores / SUMMARY)["signatures"]
    with np.load(entry.scores / "statistics.npz") as stored:
        for name, statistics in sorted(stored.items(), key=lambda item: int(item[0].split()[0])):
            number, split, metric = name.split()
            yield _Result(
                entry,
                (*entry.directions[int(number)], split),
                metric,
                statistics,
                signatures[name],
            )


def _summary(results: list[_Result], settings: Significance) -> Iterator[dict[str, Any]]:
    """A row for each cell of the grid. Its runs are all its seeds' scored checkpoints."""
    exams: dict[Any, dict[Any, dict[str, list[_Result]]]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(list))
    )
    for result in results:
        cell = tuple(result.entry.labels.get(axis, "") for axis in _AXES)
        exams[result.exam][cell][result.metric].append(result)
    for exam, cells in exams.items():
        systems = {
            cell: {
                metric: np.concatenate([each.statistics for each in seeds])
                for metric, seeds in metrics.items()
            }
            for cell, metrics in cells.items()
        }
        baselines = {cell: ("", *cell[1:-1], SCRATCH) for cell in cells if cell[0] and cell[1]}
        baselines = {cell: baseline for cell, baseline in baselines.items() if baseline in cells}
        for cell, summaries in summarise(systems, baselines, settings).items():
            for metric, summary in summaries.items():
                first = cells[cell][metric][0]
                yield {
                    **dict(zip([*_AXES, *_EXAM], (*cell, *exam), strict=True)),
                    **{name: value and round(value, 4) for name, value in asdict(summary).items()},
                    "metric": metric,
                    "runs": len(systems[cell][metric]),
                    "parent_pairs": _pairs(first.entry.parent_texts),
                    "child_pairs": _pairs(first.entry.child_texts),
                    "signature": first.signature,
                    "note": _note(first.entry),
                }


def _note(entry: ScoreEntry) -> str:
    if not entry.adopted:
        return ""
    return f"The parent {entry.labels['parent']} {read_json(entry.adopted / SUMMARY)['note']}"


def _pairs(texts: tuple[Path, ...]) -> int | None:
    return sum(read_json(text / SUMMARY)["pairs"] for text in texts) or None


def _best(scores: list[dict[str, Any]]) -> dict[str, str]:
    """Each child's best system on dev, by mean chrF or the next best metric."""
    scored = {row["metric"] for row in scores}
    metric = next((each for each in ("chrf", "bleu", "meteor", "ter") if each in scored), None)
    dev: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in scores:
        if (
            row.get("child")
            and row["transfer"] != COPY
            and (row["split"], row["metric"]) == ("dev", metric)
        ):
            dev[row["child"]][row["system"]].append(
                -row["score"] if metric == "ter" else row["score"]
            )
    return {
        child: max(systems, key=lambda name: mean(systems[name])) for child, systems in dev.items()
    }


def _link(folder: Path, targets: Mapping[str, Path]) -> None:
    folder.mkdir(exist_ok=True)
    for old in filter(Path.is_symlink, folder.iterdir()):
        old.unlink()
    for name, target in targets.items():
        (folder / name).symlink_to(os.path.relpath(target.resolve(), folder.resolve()))
