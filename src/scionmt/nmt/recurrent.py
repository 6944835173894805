"""A linear layer that is applied at every step of a recurrence.

Left to autograd, each step would make a gradient as large as the matrix and add it to the others,
which costs more than the step itself. Here the steps only note their inputs and output gradients,
and one product at the end gives the matrix's gradient.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from scionmt.nmt.hardware import compute_dtype

Projection = Callable[[Tensor], Tensor]
_Notes = list[tuple[Tensor, Tensor]]


class _Gather(torch.autograd.Function):
    """Stands between the parameters and the steps, so its backward pass runs after theirs."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, bias: Tensor | None, notes: _Notes) -> Tensor:
        ctx.notes, ctx.dtype, ctx.has_bias = notes, weight.dtype, bias is not None
        ctx.set_materialize_grads(False)
        return weight.new_zeros(())

    @staticmethod
    def backward(ctx: Any, _: None) -> tuple[Tensor, Tensor | None, None]:
        inputs, gradients = (torch.cat(each) for each in zip(*ctx.notes, strict=True))
        ctx.notes.clear()
        d_bias = gradients.sum(0).to(ctx.dtype) if ctx.has_bias else None
        return (gradients.T @ inputs).to(ctx.dtype), d_bias, None


class _Step(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, link: Tensor, weight: Tensor, bias: Tensor | None, notes: _Notes
    ) -> Tensor:
        ctx.save_for_backward(inputs)
        ctx.weight, ctx.notes = weight, notes
        return F.linear(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        ctx.notes.append((ctx.saved_tensors[0], gradient))
        return gradient @ ctx.weight, None, None, None, None


class Recurrent(nn.Linear):
    def unrolled(self) -> Projection:
        """This layer, for the steps of one batch."""
        dtype = compute_dtype(self.weight)
        weight = self.weight.detach().to(dtype)
        bias = None if self.bias is None else self.bias.detach().to(dtype)
        if not torch.is_grad_enabled():
            return lambda inputs: F.linear(inputs, weight, bias)
        notes: _Notes = []
        link = _Gather.apply(self.weight, self.bias, notes)
        return lambda inputs: _Step.apply(inputs, link, weight, bias, notes)
