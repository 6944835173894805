import pytest
import torch

from scionmt.nmt.optimisers import LazyAdam, Muon, learning_rate
from scionmt.settings.system import Training


def run(make, shapes, gradient=torch.randn):
    torch.manual_seed(0)
    weights = [torch.randn(shape, requires_grad=True) for shape in shapes]
    start = [weight.detach().clone() for weight in weights]
    optimiser = make(weights)
    optimiser.param_groups = [group | {"lr": 0.01} for group in optimiser.param_groups]
    for _ in range(5):
        for weight in weights:
            weight.grad = gradient(weight.shape)
        optimiser.step()
    return [weight.detach() - first for weight, first in zip(weights, start, strict=True)]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_muon_equals_pytorchs(dtype):
    shapes = [(16, 48), (48, 16), (16, 48)]
    ours = run(lambda weights: Muon(weights, 0.1, dtype), shapes)
    theirs = run(
        lambda weights: torch.optim.Muon(
            weights, weight_decay=0.1, momentum=0.9, adjust_lr_fn="match_rms_adamw"
        ),
        shapes,
    )
    for one, other in zip(ours, theirs, strict=True):
        assert (one - other).norm() < 0.03 * other.norm()


def test_lazy_adam_equals_pytorchs_sparse_adam():
    def some_rows(shape):
        return torch.randn(shape) * (torch.rand(shape[0], 1) < 0.4)

    ours = run(lambda weights: LazyAdam(weights, (0.9, 0.998)), [(30, 4)], some_rows)
    theirs = run(
        lambda w: torch.optim.SparseAdam(w, betas=(0.9, 0.998)),
        [(30, 4)],
        lambda s: some_rows(s).to_sparse(1),
    )
    torch.testing.assert_close(ours, theirs)


def test_schedules():
    noam = Training(rate=2 * 512**-0.5 * 8000**-0.5, warmup=8000, schedule="inverse_sqrt")
    for step in (1, 4000, 8000, 50_000):
        assert learning_rate(noam, step, 10**6) == pytest.approx(
            2 * 512**-0.5 * min(step**-0.5, step * 8000**-1.5)
        )
    rates = [learning_rate(Training(rate=1, warmup=2), step, 5) for step in range(1, 6)]
    assert rates == [0.5, 1, 0.75, 0.5, 0.25]
    assert learning_rate(Training(rate=1, warmup=0, schedule="constant"), 1, 5) == 1
