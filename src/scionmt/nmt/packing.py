"""Sentences laid end to end, so that only attention ever sees padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Ints = NDArray[np.integer[Any]]

# The CPU library compiles a kernel for each new shape, so row counts are rounded up.
_ROW_MULTIPLE = 64


def positions_within(lengths: Ints) -> Ints:
    """For lengths 2 and 3: 0 1 0 1 2."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def to_device(array: NDArray[Any], device: torch.device) -> Tensor:
    tensor = torch.from_numpy(array)
    # From pinned memory the copy is queued behind the GPU's work, and the host goes on.
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


@dataclass(frozen=True)
class _Route:
    """Output row i is input row `take[i]`, but the rows in `empty` are zero."""

    take: Tensor
    empty: Tensor

    def __call__(self, rows: Tensor) -> Tensor:
        return rows.index_select(0, self.take).index_fill_(0, self.empty, 0)


class _Move(torch.autograd.Function):
    """Reorder rows. The gradient is the opposite reordering, which is cheaper than a scatter."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, there: _Route, back: _Route) -> Tensor:
        ctx.back = back
        return there(rows)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return ctx.back(gradient.contiguous()), None, None


class Packed:
    """One side of a batch: `count` real tokens, then filler, as N rows."""

    def __init__(self, ids: Ints, lengths: Ints, device: torch.device) -> None:
        self.count, self.sentences, self.longest = len(ids), len(lengths), int(lengths.max())
        self.lengths = lengths
        positions = positions_within(lengths)
        slots = np.repeat(np.arange(self.sentences) * self.longest, lengths) + positions
        table = np.zeros((3, self.count + -self.count % _ROW_MULTIPLE), np.int64)
        table[:, : self.count] = ids, positions, slots
        self.ids, self.positions, self._slots = to_device(table, device)  # each (N,)
        rows = np.full(self.sentences * self.longest, -1)
        rows[slots] = np.arange(self.count)
        self._rows = to_device(rows, device).view(self.sentences, self.longest)
        self._gaps = to_device(np.flatnonzero(rows < 0), device)
        self.padding = self._rows < 0  # (B, T)
        self._routes: dict[tuple[int, int], tuple[_Route, _Route]] = {}

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int]], device: torch.device) -> Self:
        return cls(np.concatenate(sentences), np.array([len(s) for s in sentences]), device)

    def pad(self, rows: Tensor, heads: int = 1, parts: int = 1) -> Tensor:
        """(N, parts * heads * d) to (parts, B, heads, T, d), in one copy."""
        size = rows.shape[1] // (parts * heads)
        padded = _Move.apply(rows.reshape(-1, size), *self._both_ways(heads, parts))
        return padded.view(parts, self.sentences, heads, self.longest, size)

    def pack(self, padded: Tensor) -> Tensor:
        """(B, heads, T, d) to (N, heads * d)."""
        _, heads, _, size = padded.shape
        there, back = self._both_ways(heads, 1)
        return _Move.apply(padded.reshape(-1, size), back, there).view(-1, heads * size)

    def _both_ways(self, heads: int, parts: int) -> tuple[_Route, _Route]:
        if (heads, parts) not in self._routes:
            device, longest, each = self.ids.device, self.longest, heads * parts
            piece = torch.arange(each, device=device)
            shift = (piece // heads * self.sentences * heads + piece % heads) * longest

            def padded_rows(slots: Tensor) -> Tensor:
                first = slots // longest * (heads * longest) + slots % longest
                return (first[:, None] + shift).view(-1)

            take = self._rows.clamp(min=0)[:, None] * each + piece.view(parts, 1, heads, 1)
            filler = torch.arange(self.count * each, len(self.ids) * each, device=device)
            self._routes[heads, parts] = (
                _Route(take.view(-1), padded_rows(self._gaps)),
                _Route(padded_rows(self._slots), filler),
            )
        return self._routes[heads, parts]
