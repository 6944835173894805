"""The output layer, smoothed cross-entropy and their gradients, fused and cut into tiles.

The logits are held once, in the products' precision and for a bounded block of rows, and turn into
their own gradient in place. On a CPU each tile of the vocabulary is worked on while it is in the
cache. This is what makes large vocabularies cheap.
"""

import functools
import math

import torch
from torch import Tensor
from torch.nn import functional as F

from scionmt.nmt.hardware import compute_dtype
from scionmt.nmt.linear import product

_BLOCK_BYTES = 400_000_000
_GPU_BLOCK_BYTES = 2_000_000_000
_TILE_PIECES = 1024
_TILES_A_SUM = 8
_SAFE_EXPONENT = 50


@functools.cache
def _workspace(dtype: torch.dtype) -> Tensor:
    """Kept, or the allocator would find fresh pages each step. Only the part used is resident."""
    return torch.empty(_BLOCK_BYTES // dtype.itemsize, dtype=dtype)


class _Softmax:
    """For a block of rows: the softmax times `total`, as (N, pieces) tiles in one buffer."""

    def __init__(self, states: Tensor, weight: Tensor, bias: Tensor) -> None:
        dtype, rows, pieces = states.dtype, len(states), len(weight)
        if states.is_cpu and dtype != torch.float16:
            self._buffer, self._width = _workspace(dtype)[: rows * pieces], _TILE_PIECES
            self.tiles = [tile.view(rows, -1) for tile in self._buffer.split(rows * self._width)]
            self.total = weight.new_zeros(rows, 1)
            # The largest logit is unknown until the last tile, so nothing is subtracted first.
            parts = self.tiles, weight.split(self._width), bias.to(dtype).split(self._width)
            for tile, matrix, offsets in zip(*parts, strict=True):
                torch.exp(product(states, matrix.to(dtype), offsets), out=tile)
                self.total += tile.sum(1, keepdim=True)
            if self.total.log().abs().max() < _SAFE_EXPONENT:
                return
        logits = product(states, weight.to(dtype), bias.to(dtype))
        self.tiles = [torch.softmax(logits, 1, out=logits)]
        self._buffer, self._width, self.total = logits.view(-1), pieces, weight.new_ones(rows, 1)

    def subtract(self, labels: Tensor, share: float) -> Tensor:
        """Take `share` from each row's right piece, and give the probability that it had."""
        rows = torch.arange(len(labels), device=labels.device)
        first = labels - labels % self._width
        width = (len(self._buffer) // len(rows) - first).clamp(max=self._width)
        places = (first * len(rows) + rows * width + labels - first)[:, None]
        right = self._buffer[places]
        self._buffer[places] = (right - share * self.total).to(right.dtype)
        return right / self.total


@torch.no_grad()
def _block(
    states: Tensor,
    weight: Tensor,
    bias: Tensor,
    labels: Tensor,
    smoothing: float,
    scale: float | Tensor,
) -> tuple[Tensor, Tensor]:
    """The loss of some rows and their gradient. Those of weight and bias go to their `.grad`."""
    # states (N, d), weight (V, d), bias (V,), labels (N,)
    dtype, real, labels = states.dtype, (labels >= 0)[:, None], labels.clamp(min=0)
    softmax, wide = _Softmax(states, weight, bias), states.to(weight.dtype) * real
    # The softmax, less the right piece's share of the target, is the logits' gradient.
    likelihood = softmax.subtract(labels, 1 - smoothing)
    share = real * scale / softmax.total
    shared, shares = (wide * share).to(dtype), share.T.to(dtype)
    # The smoothed mass is the same for every piece, so it needs no pass over the logits.
    even = smoothing / len(weight)
    even_row, row_sum = (-even * scale * wide.sum(0)).to(dtype), torch.zeros_like(weight[0])
    d_states, d_bias, start = torch.zeros_like(wide), [], 0
    first = weight.grad is None
    weight.grad = d_weight = torch.empty_like(weight) if weight.grad is None else weight.grad
    partial = torch.empty_like(states)
    for number, tile in enumerate(softmax.tiles):
        pieces = slice(start, start := start + tile.shape[1])
        row_sum += weight[pieces].sum(0)
        # Summing a few tiles in 16 bits is cheaper; over many, the small ones would be lost.
        partial.addmm_(tile, weight[pieces].to(dtype), beta=min(1, number % _TILES_A_SUM))
        if (number + 1) % _TILES_A_SUM == 0 or start == len(weight):
            d_states += partial
        d_bias.append(shares @ tile)
        gradient = torch.addmm(even_row, tile.T, shared)
        if first:
            d_weight[pieces] = gradient
        else:
            d_weight[pieces] += gradient
    d_offsets = torch.cat(d_bias, 1)[0].to(bias.dtype) - even * scale * real.sum()
    bias.grad = d_offsets if bias.grad is None else bias.grad + d_offsets

    surprise = -likelihood.clamp(min=torch.finfo(dtype).tiny * torch.finfo(dtype).eps).log()
    right_logit = (wide * weight[labels]).sum(1) + bias[labels]
    spread = smoothing * right_logit - even * (wide @ row_sum + bias.sum())
    loss = ((surprise + spread[:, None]) * real).sum()
    return loss, d_states * share - even * scale * row_sum * real


def backpropagate(
    hidden: Tensor,
    weight: Tensor,
    bias: Tensor,
    labels: Tensor,
    smoothing: float,
    scale: float | Tensor,
) -> Tensor:
    """Add to every `.grad` that of `scale` times the summed cross-entropy, and give that sum.

    The logits are `hidden @ weight.T + bias`. A row with a negative label does not count.
    """
    states = hidden.detach().to(compute_dtype(hidden))
    room = _BLOCK_BYTES if states.is_cpu else _GPU_BLOCK_BYTES
    blocks = math.ceil(len(states) / (room // states.itemsize // len(weight)))
    with torch.autocast(hidden.device.type, enabled=False):
        parts = zip(states.chunk(blocks), labels.chunk(blocks), strict=True)
        results = [_block(rows, weight, bias, right, smoothing, scale) for rows, right in parts]
        hidden.backward(torch.cat([gradient for _, gradient in results]).to(hidden.dtype))
    return torch.stack([loss for loss, _ in results]).sum()


def plain_loss(hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor) -> Tensor:
    """For validation: the same sum without smoothing or gradients, and how many rows are right."""
    total = torch.zeros(2, device=hidden.device)
    rows = max(64, (1 << (21 if hidden.is_cpu else 27)) // len(weight))
    for states, right in zip(hidden.split(rows), labels.split(rows), strict=True):
        logits = F.linear(states, weight, bias).float()
        total[0] += F.cross_entropy(logits, right, ignore_index=-1, reduction="sum")
        chosen = logits.gather(1, right.clamp(min=0)[:, None])[:, 0]
        total[1] += ((chosen >= logits.amax(1)) & (right >= 0)).sum()
    return total
