"""Batches as a pure function of seed, step and rank, over weighted, memory-mapped corpora.

An epoch is cut into pools, each of which takes every n-th pair of every corpus. A pool is sorted by
length and cut into a fixed number of batches of equal cost. So a step's batch is found by
arithmetic, and no more than one pool is ever sorted, whatever the corpora's size.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
import torch

from scionmt.errors import UserError
from scionmt.nmt.packing import Ints, Packed, positions_within, to_device
from scionmt.nmt.sampling import Sampler
from scionmt.settings.system import Training

# The ids that every vocabulary gives to padding and to the start and the end of a sentence.
PAD, BOS, EOS = 0, 1, 2
_POOL_PAIRS = 200_000
_SCAN_PAIRS = 1 << 20


@dataclass(frozen=True)
class Sentences:
    """Sentence i is `ids[offsets[i] : offsets[i + 1]]`."""

    ids: Ints
    offsets: Ints

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def lengths(self, rows: Ints) -> Ints:
        return self.offsets[rows + 1] - self.offsets[rows]

    def take(self, rows: Ints, prefix: tuple[int, ...] = ()) -> tuple[Ints, Ints]:
        """These sentences end to end, each between `prefix` and EOS, and their new lengths."""
        bare = self.lengths(rows)
        lengths = bare + len(prefix) + 1
        starts, within = np.cumsum(lengths) - lengths, positions_within(bare)
        ids = np.full(lengths.sum(), EOS)
        ids[starts[:, None] + np.arange(len(prefix))] = prefix
        ids[np.repeat(starts + len(prefix), bare) + within] = self.ids[
            np.repeat(self.offsets[rows], bare) + within
        ]
        return ids, lengths


@dataclass(frozen=True)
class Bitext:
    """One corpus in one direction."""

    source: Sentences
    target: Sentences
    tags: tuple[int, ...] = ()
    weight: float = 1.0

    def costs(self, rows: Ints) -> Ints:
        """Tokens on the longer side."""
        return np.maximum(self.source.lengths(rows) + len(self.tags), self.target.lengths(rows)) + 1

    def within(self, rows: Ints, shortest: int, longest: int) -> Ints:
        source, target = self.source.lengths(rows), self.target.lengths(rows)
        return rows[
            (np.minimum(source, target) >= shortest) & (np.maximum(source, target) <= longest)
        ]


@dataclass(frozen=True)
class Batch:
    source: Packed
    target: Packed
    """The decoder's input: BOS, then all but the last label."""
    labels: torch.Tensor
    """One for each row of `target`; -1 for filler."""


def make_batch(
    bitexts: Sequence[Bitext],
    pairs: Ints,
    device: torch.device,
    samplers: Sequence[Callable[[Ints, Ints], tuple[Ints, Ints]]] = (),
) -> Batch:
    """`pairs` is (2, B): which bitext, and which row of it. `samplers` are one for each side."""
    chosen = [(bitexts[i], pairs[1, pairs[0] == i]) for i in np.unique(pairs[0])]
    sources = [bitext.source.take(rows, bitext.tags) for bitext, rows in chosen]
    targets = [bitext.target.take(rows) for bitext, rows in chosen]
    source_ids, source_lengths = map(np.concatenate, zip(*sources, strict=True))
    labels, lengths = map(np.concatenate, zip(*targets, strict=True))
    if samplers:
        source_ids, source_lengths = samplers[0](source_ids, source_lengths)
        labels, lengths = samplers[1](labels, lengths)
    inputs = np.roll(labels, 1)
    inputs[np.cumsum(lengths) - lengths] = BOS
    target = Packed(inputs, lengths, device)
    labels = np.pad(labels, (0, len(target.ids) - target.count), constant_values=-1)
    return Batch(Packed(source_ids, source_lengths, device), target, to_device(labels, device))


def _listed(bitexts: Sequence[Bitext], rows: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Pairs as `make_batch` takes them, and their costs."""
    which = np.repeat(np.arange(len(rows)), [len(each) for each in rows])
    costs = [bitext.costs(each) for bitext, each in zip(bitexts, rows, strict=True)]
    return np.stack([which, np.concatenate(rows)]), np.concatenate(costs)


def _cut(pairs: Ints, sizes: Ints, count: int) -> list[Ints]:
    """Exactly `count` runs of pairs of about the same total size, none of them empty."""
    total = np.cumsum(sizes)
    ends = np.searchsorted(total, total[-1] * np.arange(1, count) / count, side="right")
    runs = [run for run in np.split(pairs, ends, axis=1) if run.size]
    return [runs[i % len(runs)] for i in range(count)]


def whole(bitexts: Sequence[Bitext], tokens: int, device: torch.device) -> Iterator[Batch]:
    """Every pair once, for validation."""
    pairs, costs = _listed(bitexts, [np.arange(len(bitext.source)) for bitext in bitexts])
    order = np.argsort(costs, kind="stable")
    for rows in by_padded_size(costs[order], tokens):
        yield make_batch(bitexts, pairs[:, order[rows]], device)


def by_padded_size(lengths: Ints, tokens: int) -> Iterator[slice]:
    """Cut rising lengths into runs that hold at most `tokens` once padded, or one sentence."""
    start = 0
    while start < len(lengths):
        ahead = lengths[start : start + tokens]
        count = max(1, int((ahead * np.arange(1, len(ahead) + 1) <= tokens).sum()))
        yield slice(start, start + count)
        start += count


class BatchSource(Protocol):
    steps_per_epoch: int
    tokens_per_step: float

    def batches(self, step: int, device: torch.device) -> list[Batch]:
        """This rank's batches for the update `step`, counted from 0."""


class PooledBatches:
    def __init__(
        self,
        bitexts: Sequence[Bitext],
        settings: Training,
        seed: int,
        rank: int = 0,
        ranks: int = 1,
        samplers: Sequence[Sampler] = (),
    ) -> None:
        self.bitexts, self._settings, self._seed = bitexts, settings, seed
        self._rank, self._ranks, self._samplers = rank, ranks, samplers
        self.pairs = self.left_out = self.longest_source = 0
        pairs = tokens = 0.0
        for bitext in bitexts:
            for start in range(0, len(bitext.source), _SCAN_PAIRS):
                rows = np.arange(start, min(start + _SCAN_PAIRS, len(bitext.source)))
                usable = self._usable(bitext, rows)
                self.pairs += len(usable)
                self.left_out += len(rows) - len(usable)
                self.longest_source = int(
                    bitext.source.lengths(usable).max(initial=self.longest_source)
                )
                pairs += bitext.weight * len(usable)
                tokens += bitext.weight * int(bitext.costs(usable).sum())
        if not self.pairs:
            raise UserError(
                f"training.min_pieces, training.max_pieces: none of the {self.left_out} pairs has "
                f"{settings.min_pieces} to {settings.max_pieces} pieces on both sides"
            )
        by_pairs = settings.batch_sentences
        batches = pairs / by_pairs if by_pairs else tokens / settings.batch_tokens
        self._pools = math.ceil(pairs / _POOL_PAIRS)
        # Whole updates in a pool, so that an epoch ends where an update does.
        steps = max(1, round(batches / self._pools / settings.accumulate))
        self._steps_per_pool = steps
        self.steps_per_epoch = steps * self._pools
        self.tokens_per_step = tokens / self.steps_per_epoch
        self._current: tuple[int, list[Ints]] = (-1, [])

    def batches(self, step: int, device: torch.device) -> list[Batch]:
        pool, place = divmod(step, self._steps_per_pool)
        if self._current[0] != pool:
            self._current = pool, self._pool(*divmod(pool, self._pools))
        count, rank, ranks = self._settings.accumulate, self._rank, self._ranks
        update = self._current[1][place * count : (place + 1) * count]
        # Whole batches are dealt out as far as they go round, and the rest pair by pair.
        dealt = count - count % ranks
        share = update[rank:dealt:ranks] + [pairs[:, rank::ranks] for pairs in update[dealt:]]
        random = np.random.default_rng([self._seed, step, rank, 1])
        samplers = [partial(sampler, random=random) for sampler in self._samplers]
        return [make_batch(self.bitexts, pairs, device, samplers) for pairs in share if pairs.size]

    def _usable(self, bitext: Bitext, rows: Ints) -> Ints:
        return bitext.within(rows, self._settings.min_pieces, self._settings.max_pieces)

    def _pool(self, epoch: int, number: int) -> list[Ints]:
        first = np.random.default_rng([self._seed, epoch]).permutation(self._pools)[number]
        random = np.random.default_rng([self._seed, epoch, number + 1])
        rows = []
        for bitext in self.bitexts:
            usable = self._usable(bitext, np.arange(first, len(bitext.source), self._pools))
            rows.append(
                np.resize(random.permutation(usable), math.ceil(bitext.weight * len(usable)))
            )
        pairs, costs = _listed(self.bitexts, rows)
        if not len(costs):  # the length limits took all of this pool
            return self._pool(epoch, (number + 1) % self._pools)
        order = np.argsort(costs + random.random(len(costs)))
        sizes = np.ones_like(costs) if self._settings.batch_sentences else costs[order]
        batches = _cut(pairs[:, order], sizes, self._steps_per_pool * self._settings.accumulate)
        return [batches[i] for i in random.permutation(len(batches))]


class Prefetched:
    """Prepares the next step's batches in a thread, while the GPU is given this step's work."""

    def __init__(self, source: BatchSource) -> None:
        self.steps_per_epoch, self.tokens_per_step = source.steps_per_epoch, source.tokens_per_step
        self._source, self._thread = source, ThreadPoolExecutor(1)
        self._ahead: dict[int, Future[list[Batch]]] = {}

    def batches(self, step: int, device: torch.device) -> list[Batch]:
        now = self._ahead.get(step) or self._thread.submit(self._source.batches, step, device)
        self._ahead = {step + 1: self._thread.submit(self._source.batches, step + 1, device)}
        return now.result()
