"""Each sentence's statistics for each metric, from sacreBLEU and from METEOR's own scorer."""

from collections.abc import Callable, Sequence

import numpy as np
import sacrebleu
from sacrebleu import BLEU, CHRF, TER
from sacrebleu.metrics.base import Metric

from scionmt.evaluation.meteor import meteor_statistics
from scionmt.evaluation.metrics import Floats
from scionmt.evaluation.ter import edit_count
from scionmt.settings.report import Scoring
from scionmt.text import Pair

Exam = tuple[Sequence[Sequence[str]], Sequence[str]]
"""The translations of each run, and the references."""


class Scorer:
    def __init__(self, settings: Scoring) -> None:
        self._settings = settings
        self._bleu = BLEU(settings.lowercase, force=True, tokenize=settings.tokenize)
        self._chrf, self._ter = CHRF(lowercase=settings.lowercase), TER()
        for metric in (self._bleu, self._chrf, self._ter):
            metric.num_refs = 1

    def statistics(self, metric: str, exams: Sequence[Exam]) -> list[Floats]:
        """For each exam, (runs, sentences, statistics). What several agree on is scored once."""
        distinct: dict[Pair, int] = {}
        rows = [
            [
                [
                    distinct.setdefault(pair, len(distinct))
                    for pair in zip(run, references, strict=True)
                ]
                for run in runs
            ]
            for runs, references in exams
        ]
        table = np.array(self._extract(metric, list(distinct)) if distinct else [], float)
        return [table[np.array(each)] for each in rows]

    def signature(self, metric: str) -> str:
        tokeniser = self._settings.tokenize or "none"
        case = "lc" if self._settings.lowercase else "mixed"
        if metric == "meteor":
            return f"nrefs:1|case:{case}|tok:{tokeniser}|task:rank|norm:no|version:1.5"
        if metric == "length":
            return f"nrefs:1|tok:{tokeniser}|version:{sacrebleu.__version__}"
        own = {"bleu": self._bleu, "chrf": self._chrf, "ter": self._ter}[metric].get_signature()
        before = f"pretok:{tokeniser}|" if metric == "ter" and tokeniser != "none" else ""
        return f"{before}{own}"

    def _extract(self, metric: str, pairs: list[Pair]) -> Sequence[Sequence[float]]:
        if metric in ("bleu", "chrf"):
            return _from_sacrebleu(self._bleu if metric == "bleu" else self._chrf, pairs)
        prepare: Callable[[str], str] = str.lower if self._settings.lowercase else str
        if self._settings.tokenize:
            prepare = self._bleu._preprocess_segment
        pairs = [(prepare(ours), prepare(theirs)) for ours, theirs in pairs]
        if metric == "ter":
            words = (
                [self._ter._preprocess_segment(side).split() for side in pair] for pair in pairs
            )
            return [[edit_count(ours, theirs), len(theirs)] for ours, theirs in words]
        if metric == "meteor":
            return meteor_statistics(pairs)
        return [[len(side.split()) for side in pair] for pair in pairs]


def _from_sacrebleu(metric: Metric, pairs: list[Pair]) -> Sequence[Sequence[float]]:
    hypotheses, references = zip(*pairs, strict=True)
    return metric._extract_corpus_statistics(hypotheses, [references])
