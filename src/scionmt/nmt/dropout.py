"""Dropout without drawing a random number for each value.

On a CPU those numbers cost nearly as much as the matrix products. So one long mask is drawn once,
and each call uses a stretch of it that starts at a random place.
"""

import functools

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

_STARTS = 1 << 20


@functools.cache
def _long_mask(rate: float, size: int, dtype: torch.dtype) -> Tensor:
    kept = np.random.default_rng(0).random(size + _STARTS, dtype=np.float32) >= rate
    return torch.from_numpy(kept).to(dtype).mul_(1 / (1 - rate))


class Dropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    @property
    def active(self) -> bool:
        return self.training and self.rate > 0

    def forward(self, values: Tensor, onto: Tensor | None = None) -> Tensor:
        """Drop some of `values`, and add the rest to `onto` if given."""
        if self.active:
            if values.is_cpu:
                mask = self.mask(values)
                return values * mask if onto is None else torch.addcmul(onto, values, mask)
            values = F.dropout(values, self.rate)
        return values if onto is None else onto + values

    def mask(self, like: Tensor) -> Tensor:
        """For a CPU tensor: 0 where a value is dropped, and what the others are scaled by."""
        size = like.numel()
        start = int(torch.randint(_STARTS, ()))
        mask = _long_mask(self.rate, max(_STARTS, 1 << size.bit_length()), like.dtype)
        return mask[start : start + size].view(like.shape)
