"""Sub-word sampling on token ids: undoing merges at random, as BPE-dropout does."""

from collections.abc import Sequence

import numpy as np

from scionmt.nmt.packing import Ints


class Sampler:
    def __init__(self, cuts: Sequence[Sequence[tuple[int, int]]], chance: float) -> None:
        """`cuts` has, for each id, every two ids that spell the same text."""
        self._chance = chance
        self._counts = np.array([len(each) for each in cuts])
        self._starts = np.cumsum(self._counts) - self._counts
        self._halves = np.array([cut for each in cuts for cut in each], int).reshape(-1, 2)

    def __call__(self, ids: Ints, lengths: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
        """Sentences laid end to end, and their lengths, with some pieces cut."""
        sentences, fresh = np.repeat(np.arange(len(lengths)), lengths), np.ones(len(ids), bool)
        while (
            cut := fresh & (self._counts[ids] > 0) & (random.random(len(ids)) < self._chance)
        ).any():
            choices = self._starts[ids[cut]] + random.integers(self._counts[ids[cut]])
            times = 1 + cut
            ids, sentences, fresh = ids.repeat(times), sentences.repeat(times), cut.repeat(times)
            ids[fresh] = self._halves[choices].ravel()
        return ids, np.bincount(sentences, minlength=len(lengths))
