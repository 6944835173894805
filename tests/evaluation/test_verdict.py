"""Intervals against a plain bootstrap and SciPy's t-test, and verdicts on simulated systems."""

import numpy as np
import pytest
from scipy import stats

from scionmt.evaluation.gains import Interval, Measured, interval, measure
from scionmt.evaluation.metrics import chrf
from scionmt.evaluation.statistics import Scorer
from scionmt.evaluation.verdict import Candidate, judge
from scionmt.settings.report import Scoring
from scionmt.steps.findings import finding
from tests.toys import pairs

SENTENCES, TRIALS = 300, 1500


def test_the_sentences_part_agrees_with_a_paired_bootstrap():
    random, references = np.random.default_rng(1), [en for _, en in pairs("is", SENTENCES)]
    hard = random.random(SENTENCES)

    def system(loss):
        return [
            " ".join(word for word in line.split() if random.random() > loss * each)
            for line, each in zip(references, hard, strict=True)
        ]

    exams = [([system(loss)], references) for loss in (0.5, 0.6)]
    ours, theirs = Scorer(Scoring()).statistics("chrf", exams)
    found = interval([measure("chrf", [(w, "is", [s])]) for w, s in ((1, ours), (-1, theirs))])
    rows = random.integers(SENTENCES, size=(4000, SENTENCES))
    gaps = chrf(ours[0][rows].sum(1)) - chrf(theirs[0][rows].sum(1))
    assert found.value == pytest.approx(chrf(ours[0].sum(0)) - chrf(theirs[0].sum(0)))
    assert (found.low, found.high) == pytest.approx(np.percentile(gaps, [2.5, 97.5]), abs=0.25)


def test_the_seeds_part_is_students_interval():
    ours, theirs = np.array([51.0, 53.5, 52.1]), np.array([49.0, 49.4, 50.3])
    found = interval([Measured(ours, {}), -Measured(theirs, {})])
    expected = stats.ttest_ind(ours, theirs).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def trial(random, systems, seeds, seed_noise, lead=0.0):
    """The verdict on systems whose seeds' luck holds on dev and test alike. Each sentence suits
    each system, and each seed, by a deviation of 7 and of 10. `lead` is in standard errors."""
    error = np.sqrt(2 * (49 / SENTENCES + (100 / SENTENCES + seed_noise**2) / seeds))
    hard, groups = random.normal(50, 15, (2, 1, SENTENCES)), ({}, {})
    for group, count, quality in zip(groups, systems, (lead * error, 0), strict=True):
        for name in range(count):
            dev, test = (
                hard
                + random.normal(quality, seed_noise, (1, seeds, 1))
                + random.normal(0, 7, (2, 1, SENTENCES))
                + random.normal(0, 10, (2, seeds, SENTENCES))
            )
            statistics = np.stack([test, np.full_like(test, 100)], -1)[:, None]
            group[name] = Candidate(dev.mean(), measure("ter", [(1, "test", statistics)]))
    return judge(*groups).winner


@pytest.mark.parametrize(
    ("systems", "seeds", "seed_noise"),
    [((1, 1), 1, 0), ((1, 1), 3, 0), ((1, 1), 3, 0.5), ((1, 1), 3, 3), ((8, 2), 3, 1)],
)
def test_equal_systems_seldom_have_a_winner(systems, seeds, seed_noise):
    random = np.random.default_rng(1)
    winners = [trial(random, systems, seeds, seed_noise) for _ in range(TRIALS // systems[1])]
    assert 1 - winners.count("tie") / len(winners) <= 0.065


@pytest.mark.parametrize(("seeds", "seed_noise"), [(1, 0), (3, 0), (5, 1)])
@pytest.mark.parametrize(("lead", "winner"), [(3, "transfer"), (-3, "baseline")])
def test_a_lead_of_three_standard_errors_is_found(seeds, seed_noise, lead, winner):
    """Where seed noise leads, three seeds are too few for this: see docs/scoring.md."""
    random = np.random.default_rng(2)
    winners = [trial(random, (1, 1), seeds, seed_noise, lead) for _ in range(4000)]
    assert winners.count(winner) / len(winners) >= 0.8


@pytest.mark.parametrize(
    ("ends", "under", "weak", "expected"),
    [
        ((0.1, 2), None, False, "supported"),
        ((0.1, 2), None, True, "undecided"),
        ((-0.1, 2), None, False, "undecided"),
        ((-2, -0.1), None, False, "contradicted"),
        ((-0.5, 0.9), 1, False, "supported"),
        ((0.5, 1.5), 1, False, "undecided"),
        ((1.1, 2), 1, False, "contradicted"),
    ],
)
def test_findings(ends, under, weak, expected):
    assert finding(Interval(sum(ends) / 2, *ends, 1), under, weak)["finding"] == expected
