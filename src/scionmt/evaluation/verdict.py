"""Whether transfer beats training from scratch. Dev scores choose, and test scores only judge."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from scionmt.evaluation.gains import Interval, Measured, interval

K = TypeVar("K")


@dataclass(frozen=True)
class Candidate:
    dev: float
    test: Measured


@dataclass(frozen=True)
class Verdict(Generic[K]):
    transfer: K
    baseline: K
    gain: Interval
    comparisons: int

    @property
    def winner(self) -> Literal["transfer", "baseline", "tie"]:
        return "transfer" if self.gain.low > 0 else "baseline" if self.gain.high < 0 else "tie"


def best(candidates: Mapping[K, Candidate]) -> K:
    return max(candidates, key=lambda key: candidates[key].dev)


def judge(
    transfers: Mapping[K, Candidate], baselines: Mapping[K, Candidate], comparisons: int = 0
) -> Verdict[K]:
    """A seed that is lucky on dev is lucky on test too. So the interval is widened for every pair
    that could have been chosen, or for `comparisons` if more were tried."""
    ours, theirs = best(transfers), best(baselines)
    comparisons = max(comparisons, len(transfers) * len(baselines))
    gain = interval([transfers[ours].test, -baselines[theirs].test], comparisons)
    return Verdict(ours, theirs, gain, comparisons)
