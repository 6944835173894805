"""Compute each translated sentence's statistics for each metric."""

from pathlib import Path
from typing import Any

import numpy as np

from scionmt.corpus.pairs import stored_side
from scionmt.evaluation.statistics import Exam, Scorer
from scionmt.files import aside, read_json
from scionmt.study.specs import SPLITS, Score


def run(spec: Score, folder: Path) -> dict[str, Any]:
    scorer = Scorer(spec.scoring)
    translations = read_json(spec.translations / "translations.json") if spec.translations else None
    exams: dict[str, dict[str, Exam]] = {metric: {} for metric in spec.scoring.metrics}
    for number, direction in enumerate(spec.directions):
        into_english = direction.languages[1].split("_")[0] == "en"
        for split in SPLITS:
            pairs, side = direction.held_out / f"{split}.tsv", direction.source_side
            references = list(stored_side(pairs, 1 - side))
            runs = translations[number][split] if translations else [list(stored_side(pairs, side))]
            for metric, named in exams.items():
                if references and (metric != "meteor" or into_english):
                    named[f"{number} {split} {metric}"] = runs, references
    statistics: dict[str, Any] = {}
    for metric, named in exams.items():
        statistics.update(zip(named, scorer.statistics(metric, list(named.values())), strict=True))
    with aside(folder / "statistics.npz") as part:
        np.savez_compressed(part, **statistics)
    return {"signatures": {metric: scorer.signature(metric) for metric in spec.scoring.metrics}}
