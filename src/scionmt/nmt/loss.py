"""The output layer, smoothed cross-entropy and their gradients in one pass over chunks of rows.

The logits of a whole batch never exist, and a chunk's stay in the processor's cache between the
three products that use them. This is what makes large vocabularies cheap.
"""

from typing import Any

import torch
from torch import Tensor

from scionmt.nmt.hardware import compute_dtype
from scionmt.nmt.linear import product_with


def _chunk_rows(weight: Tensor) -> int:
    return max(256, (1 << (22 if weight.is_cpu else 28)) // len(weight) // 32 * 32)


class _FusedLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor, smoothing: float
    ) -> Tensor:
        # hidden (N, d), weight (V, d), bias (V,), labels (N,)
        exact, dtype = weight.dtype, compute_dtype(hidden)
        real = (labels >= 0)[:, None]
        labels = labels.clamp(min=0)[:, None]
        with torch.autocast(hidden.device.type, enabled=False):
            states, matrix, offset = hidden.to(dtype) * real, weight.to(dtype), bias.to(dtype)
            d_hidden, d_weight = torch.empty_like(states), torch.empty_like(matrix)
            d_bias = torch.zeros_like(bias)
            right_logit = torch.empty(labels.shape, dtype=exact, device=labels.device)
            right_share = torch.empty_like(right_logit)
            step, project = _chunk_rows(weight), product_with(matrix, offset)
            for start in range(0, len(states), step):
                rows = slice(start, start + step)
                logits = project(states[rows])
                right_logit[rows] = logits.gather(1, labels[rows])
                # The softmax, less the right piece's share of the target, is the logits' gradient.
                if dtype == torch.float16:  # too short of range for a small probability
                    logits = logits.to(exact)
                right_share[rows] = torch.softmax(logits, 1, out=logits).gather(1, labels[rows])
                d_logits = logits.to(dtype)
                # Not `scatter_`, which on a CPU copies all of a 16-bit tensor to 32 bits and back.
                right = torch.arange(len(logits), device=labels.device)[:, None], labels[rows]
                d_logits[right] = (right_share[rows] - 1 + smoothing).to(dtype)
                torch.mm(d_logits, matrix, out=d_hidden[rows])
                d_weight.addmm_(d_logits.T, states[rows], beta=1 if start else 0)
                d_bias += (real[rows].T.to(dtype) @ d_logits)[0]

            # The smoothed mass is the same for every piece, so it needs no pass over the logits.
            mean_row, even = weight.mean(0), smoothing / len(weight)
            wide = states.to(exact)
            mean_logit = (wide @ mean_row + bias.mean())[:, None]
            surprise = -right_share.clamp(min=torch.finfo(exact).tiny).log()
            loss = ((surprise + smoothing * (right_logit - mean_logit)) * real).sum()
            ctx.gradients = (
                ((d_hidden - smoothing * mean_row) * real).to(hidden.dtype),
                d_weight.to(exact).sub_(even * wide.sum(0)),
                d_bias.sub_(even * real.sum()),
            )
        return loss

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        gradients, ctx.gradients = ctx.gradients, None
        return *(gradient.mul_(scale) for gradient in gradients), None, None


def fused_loss(
    hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor, smoothing: float
) -> Tensor:
    """Summed cross-entropy of `hidden @ weight.T + bias`. A negative label doesn't count."""
    return _FusedLoss.apply(hidden, weight, bias, labels, smoothing)


def plain_loss(hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor) -> Tensor:
    """The same without smoothing or gradients, for validation."""
    total = torch.zeros((), device=hidden.device)
    step = _chunk_rows(weight)
    for states, right in zip(hidden.split(step), labels.split(step), strict=True):
        logits = torch.nn.functional.linear(states, weight, bias).float()
        total += torch.nn.functional.cross_entropy(logits, right, ignore_index=-1, reduction="sum")
    return total
