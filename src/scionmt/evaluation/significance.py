"""multeval's summary of several runs of a system (Clark et al. 2011), as matrix products."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from scionmt.evaluation.metrics import FORMULAS, Floats
from scionmt.settings.report import Significance

K = TypeVar("K")
Statistics = Mapping[str, Floats]
"""By metric: (runs, sentences, statistics)."""

_WEIGHTS_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class Summary:
    score: float
    """The mean over runs."""
    s_sel: float
    """The standard deviation over bootstrap samples of the sentences, averaged over runs."""
    s_opt: float | None
    """The standard deviation over runs, if there are several."""
    p: float | None
    """Against the baseline, if there is one, by two-sided approximate randomisation."""


def summarise(
    systems: Mapping[K, Statistics], baselines: Mapping[K, K], settings: Significance
) -> dict[K, dict[str, Summary]]:
    """All systems share their sentences. `baselines` says which to test against which."""
    tables = {
        (system, metric): table
        for system, each in systems.items()
        for metric, table in each.items()
    }
    s_sel = _bootstrap(tables, settings)
    by_runs: dict[int, dict[tuple[K, str], tuple[Floats, Floats]]] = defaultdict(dict)
    for (system, metric), ours in tables.items():
        if system in baselines:
            theirs = tables[baselines[system], metric]
            runs = min(len(ours), len(theirs))
            by_runs[runs][system, metric] = ours[-runs:], theirs[-runs:]
    p = {
        key: value for pairs in by_runs.values() for key, value in _shuffle(pairs, settings).items()
    }
    summaries: dict[K, dict[str, Summary]] = defaultdict(dict)
    for key, table in tables.items():
        scores = FORMULAS[key[1]](table.sum(1))
        s_opt = float(scores.std(ddof=1)) if len(scores) > 1 else None
        summaries[key[0]][key[1]] = Summary(float(scores.mean()), s_sel[key], s_opt, p.get(key))
    return dict(summaries)


def _rounds(total: int, width: int) -> Iterator[int]:
    step = max(1, _WEIGHTS_AT_ONCE // width)
    return (min(step, total - start) for start in range(0, total, step))


def _side_by_side(tables: list[Floats]) -> tuple[Floats, list[int]]:
    """One matrix, so that one product serves every system and metric, and where to cut it."""
    return np.hstack(tables), np.cumsum([table.shape[1] for table in tables])[:-1].tolist()


def _bootstrap(
    tables: Mapping[tuple[K, str], Floats], settings: Significance
) -> dict[tuple[K, str], float]:
    random = np.random.default_rng(settings.seed)
    matrix, cuts = _side_by_side([np.hstack(list(table)) for table in tables.values()])
    sentences = len(matrix)
    scores = defaultdict(list)
    for count in _rounds(settings.resamples, sentences):
        drawn = (
            random.integers(sentences, size=(count, sentences))
            + sentences * np.arange(count)[:, None]
        )
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        for key, sums in zip(tables, np.hsplit(times.astype(float) @ matrix, cuts), strict=True):
            scores[key].append(FORMULAS[key[1]](sums.reshape(count, len(tables[key]), -1)))
    return {key: float(np.concatenate(each).std(0, ddof=1).mean()) for key, each in scores.items()}


def _shuffle(
    pairs: Mapping[tuple[K, str], tuple[Floats, Floats]], settings: Significance
) -> dict[tuple[K, str], float]:
    """A shuffle pairs each sentence's runs at random, and swaps each pair with probability 1/2."""
    random = np.random.default_rng(settings.seed)
    runs, sentences, _ = next(iter(pairs.values()))[0].shape
    (ours, cuts), (theirs, _) = (
        _side_by_side(
            [pair[side].transpose(1, 0, 2).reshape(sentences * runs, -1) for pair in pairs.values()]
        )
        for side in (0, 1)
    )

    def gaps(gained: Floats) -> Floats:
        first, second = (
            np.hsplit(ours.sum(0) + gained, cuts),
            np.hsplit(theirs.sum(0) - gained, cuts),
        )
        formulas = [FORMULAS[metric] for _, metric in pairs]
        return np.abs([f(a) - f(b) for f, a, b in zip(formulas, first, second, strict=True)])

    observed = gaps(np.zeros((1, ours.shape[1])))
    as_large = np.zeros(len(pairs))
    for count in _rounds(settings.resamples, len(ours)):
        given = random.integers(2, size=(count, sentences, runs), dtype=bool)
        taken = random.permuted(given, axis=2) if runs > 1 else given
        gained = (
            taken.reshape(count, -1).astype(float) @ theirs
            - given.reshape(count, -1).astype(float) @ ours
        )
        # multeval leaves ties out, which gives two identical systems a p of nearly 0.
        as_large += (gaps(gained) >= observed - 1e-9).sum(1)
    return dict(zip(pairs, ((as_large + 1) / (settings.resamples + 1)).tolist(), strict=True))
