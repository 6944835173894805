"""Differences between systems, with intervals that cover both test sentences and seeds.

The sentences' part is a paired jackknife. The seeds' part is their variance, less what the first
part has counted of it already. Satterthwaite's degrees of freedom allow for how few they are.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from scionmt.evaluation.metrics import FORMULAS, Floats

Exam = tuple[float, str, Sequence[Floats]]
"""A weight, the name of the sentences, and for each seed (checkpoints, sentences, statistics)."""


@dataclass(frozen=True)
class Measured:
    """A weighted sum of one system's scores."""

    scores: Floats
    """For each seed."""
    influence: dict[str, Floats]
    """By set of sentences, (seeds, sentences). A row's squares sum to that seed's variance."""

    def __neg__(self) -> "Measured":
        return Measured(-self.scores, {name: -each for name, each in self.influence.items()})

    @property
    def mean(self) -> float:
        return float(self.scores.mean())


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float
    seeds: int
    """The fewest that a system in it has. If all have one, seed noise is not covered."""


def measure(metric: str, exams: Iterable[Exam]) -> Measured:
    formula, scores = FORMULAS[metric], np.zeros(())
    influence: dict[str, Floats] = defaultdict(lambda: np.zeros(()))
    for weight, sentences, seeds in exams:
        scores = scores + weight * np.array([formula(each.sum(1)).mean() for each in seeds])
        without = np.array([formula(each.sum(1, keepdims=True) - each).mean(0) for each in seeds])
        scale = weight * (1 - 1 / without.shape[1]) ** 0.5
        influence[sentences] = influence[sentences] + scale * (without.mean(1)[:, None] - without)
    return Measured(scores, dict(influence))


def interval(terms: Sequence[Measured], comparisons: int = 1) -> Interval:
    """The sum of different systems' terms, at 95% for all the comparisons together."""
    paired: dict[str, Floats] = defaultdict(lambda: np.zeros(()))
    for term in terms:
        for name, each in term.influence.items():
            paired[name] = paired[name] + each.mean(0)
    # Each estimate of a variance, with its degrees of freedom.
    parts = [(float((each**2).sum()), max(1, each.size - 1)) for each in paired.values()]
    variance, spread, counted = sum(part for part, _ in parts), 0.0, 0.0
    repeated = [term for term in terms if len(term.scores) > 1]
    for term in repeated:
        # A system with one seed is taken to be as noisy as the others.
        share = 1 / len(term.scores) + (len(terms) - len(repeated)) / len(repeated)
        spread += share * float(term.scores.var(ddof=1))
        counted += share * sum(float(each.var(0, ddof=1).sum()) for each in term.influence.values())
    if (excess := spread - counted) > 0:
        variance += excess
        # The more of the spread the sentences explain, the less its own error matters. This mean
        # keeps false wins near 5% in simulation, whichever noise leads.
        parts.append(((spread * excess) ** 0.5, sum(len(term.scores) - 1 for term in repeated)))
    value, half = sum(term.mean for term in terms), 0.0
    if variance:
        freedom = max(1, variance**2 / sum(part**2 / count for part, count in parts))
        half = float(stdtrit(freedom, 1 - 0.025 / comparisons)) * variance**0.5
    return Interval(value, value - half, value + half, min(len(term.scores) for term in terms))
