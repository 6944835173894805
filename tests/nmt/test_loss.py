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
@pytest.mark.parametrize(("tile", "block"), [(64, 7000), (512, 10**9)])
def test_value_and_gradients_equal_pytorchs(
    monkeypatch, device, dtype, tolerance, smoothing, tile, block
):
    monkeypatch.setattr(loss, "_workspace", loss._workspace.__wrapped__)
    monkeypatch.setattr(loss, "_TILE_PIECES", tile)
    monkeypatch.setattr(loss, "_BLOCK_BYTES", block)
    monkeypatch.setattr(loss, "_GPU_BLOCK_BYTES", block)
    torch.manual_seed(0)
    inputs = [
        (torch.randn(shape, device=device) * 0.5 + 0.1).requires_grad_()
        for shape in ((50, 16), (301, 16), (301,))
    ]
    labels = torch.randint(301, (50,), device=device)
    labels[:9] = F.linear(*inputs).argmax(1)[:9]
    labels[-4:] = -1
    expected = F.cross_entropy(
        F.linear(*inputs), labels, ignore_index=-1, reduction="sum", label_smoothing=smoothing
    )
    theirs = [expected, *torch.autograd.grad(expected / 3, inputs)]
    with computing_in(dtype, device):
        found = loss.backpropagate(*inputs, labels, smoothing, 1 / 3)
        plain, right = loss.plain_loss(*inputs, labels)
    ours = [found, *(each.grad for each in inputs)]
    for one, other in zip(ours, theirs, strict=True):
        assert (one - other).norm() < tolerance * other.norm()
    assert abs(right - (F.linear(*inputs).argmax(1) == labels).sum()) <= (dtype != torch.float32)
    assert smoothing or plain.item() == pytest.approx(expected.item(), rel=tolerance)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_extreme_logits_give_finite_gradients_that_point_the_right_way(dtype):
    hidden, weight = torch.eye(3), torch.tensor([[300.0, -300, 0], [0, 0, 300], [-300, 300, 0]])
    hidden, bias = hidden.requires_grad_(), torch.zeros(3, requires_grad=True)
    with computing_in(dtype, hidden.device):
        found = loss.backpropagate(hidden, weight, bias, torch.tensor([0, 2, 0]), 0.0, 1)
    assert 59 < found < 301
    assert bias.grad.tolist() == pytest.approx([-1, 1, 0], abs=0.01)
