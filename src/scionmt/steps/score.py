"""Compute each translated sentence's statistics for each metric."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from scionmt.corpus.formats.languages import primary
from scionmt.corpus.pairs import stored_side
from scionmt.evaluation.statistics import Exam, Scorer
from scionmt.files import aside, read_json
from scionmt.study.specs import SPLITS, Score

# Split on spaces, a sentence in these would be one word.
_TOKENISERS = dict.fromkeys(("ja", "th", "km", "lo", "my", "bo", "dz"), "char") | {
    "zh": "zh",
    "yue": "zh",
}


def run(spec: Score, folder: Path) -> dict[str, Any]:
    translations = read_json(spec.translations / "translations.json") if spec.translations else None
    exams: dict[tuple[str | None, str], dict[str, Exam]] = defaultdict(dict)
    for number, direction in enumerate(spec.directions):
        target = primary(direction.languages[1])
        tokeniser = spec.scoring.tokenize or _TOKENISERS.get(target)
        for split in SPLITS:
            pairs, side = direction.held_out / f"{split}.tsv", direction.source_side
            references = list(stored_side(pairs, 1 - side))
            runs = translations[number][split] if translations else [list(stored_side(pairs, side))]
            for metric in spec.scoring.metrics:
                if references and (metric != "meteor" or target == "en"):
                    exams[tokeniser, metric][f"{number} {split} {metric}"] = runs, references
    statistics: dict[str, Any] = {}
    signatures: dict[str, str] = {}
    for (tokeniser, name), named in exams.items():
        scorer = Scorer(spec.scoring.model_copy(update={"tokenize": tokeniser}))
        statistics.update(zip(named, scorer.statistics(name, list(named.values())), strict=True))
        signatures.update(dict.fromkeys(named, scorer.signature(name)))
    with aside(folder / "statistics.npz") as part:
        np.savez_compressed(part, **statistics)
    return {"signatures": signatures}
