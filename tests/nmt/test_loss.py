import pytest
import torch
from torch.nn import functional as F

from scionmt.nmt import loss
from scionmt.nmt.hardware import computing_in
from tests.nmt.helpers import DEVICES


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 2e-2), (torch.float16, 3e-3)]
)
@pytest.mark.parametrize("smoothing", [0.0, 0.1])
@pytest.mark.parametrize("chunk", [7, 1000])
def test_value_and_gradients_equal_pytorchs(
    monkeypatch, device, dtype, tolerance, smoothing, chunk
):
    monkeypatch.setattr(loss, "_chunk_rows", lambda weight: chunk)
    torch.manual_seed(0)
    inputs = [
        (torch.randn(shape, device=device) * 0.5 + 0.1).requires_grad_()
        for shape in ((50, 16), (301, 16), (301,))
    ]
    labels = torch.randint(301, (50,), device=device)
    labels[-4:] = -1
    expected = F.cross_entropy(
        F.linear(*inputs), labels, ignore_index=-1, reduction="sum", label_smoothing=smoothing
    )
    with computing_in(dtype, device):
        found = loss.fused_loss(*inputs, labels, smoothing)
        plain = loss.plain_loss(*inputs, labels)
    ours, theirs = ([value, *torch.autograd.grad(value / 3, inputs)] for value in (found, expected))
    for one, other in zip(ours, theirs, strict=True):
        assert (one - other).norm() < tolerance * other.norm()
    assert smoothing or plain.item() == pytest.approx(expected.item(), rel=tolerance)
