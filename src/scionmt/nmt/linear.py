"""Linear layers for bfloat16 on a CPU, where a pass over memory costs as much as a small product.

oneDNN adds the bias and applies ReLU while a tile is still in registers, and is faster with weights
in its own layout. `torch.nn.Linear` uses none of this in training.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from scionmt.nmt.dropout import Dropout
from scionmt.nmt.hardware import fastest_dtype


def _suits_onednn(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype == torch.bfloat16 == fastest_dtype(tensor.device)


def product(rows: Tensor, weight: Tensor, bias: Tensor, activation: str = "none") -> Tensor:
    """`rows @ weight.T + bias`, without gradients."""
    if not _suits_onednn(rows):
        assert activation == "none"
        return F.linear(rows, weight, bias)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 512)
    return torch.ops.mkldnn._linear_pointwise(rows, packed, bias, activation, [], "")


class _Projection(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, rows: Tensor, weight: Tensor, bias: Tensor, relu_then: Dropout | None
    ) -> Tensor:
        narrow = weight.to(rows.dtype)
        out = product(rows, narrow, bias.to(rows.dtype), "relu" if relu_then else "none")
        ctx.scale = 1.0
        if relu_then and relu_then.active:
            out.mul_(relu_then.mask(out))
            ctx.scale = 1 / (1 - relu_then.rate)
        ctx.save_for_backward(rows, narrow, out if relu_then else None)
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        rows, narrow, out = ctx.saved_tensors
        if out is not None:
            # The output is zero just where ReLU or dropout stopped it, so no mask is needed.
            gradient = torch.ops.aten.threshold_backward(gradient, out, 0)
        d_weight, d_bias = (gradient.T @ rows).float(), gradient.sum(0).float()
        if ctx.scale != 1:
            narrow, d_weight, d_bias = (
                narrow * ctx.scale,
                d_weight.mul_(ctx.scale),
                d_bias * ctx.scale,
            )
        return gradient @ narrow, d_weight, d_bias, None


class Linear(nn.Linear):
    def forward(self, rows: Tensor, relu_then: Dropout | None = None) -> Tensor:
        """With `relu_then`, ReLU and that dropout follow."""
        if _suits_onednn(rows):
            return _Projection.apply(rows, self.weight, self.bias, relu_then)
        out = F.linear(rows, self.weight, self.bias)
        # Dropout commutes with ReLU. Put first, it leaves one wide tensor to keep, not two.
        return relu_then(out).relu_() if relu_then else out
