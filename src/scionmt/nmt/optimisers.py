"""Adam, lazy Adam and Muon behind one interface, and the learning rate's schedule."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from scionmt.nmt.model import VOCABULARY_TENSORS, TranslationModel
from scionmt.settings.system import Training


def learning_rate(settings: Training, step: int, last_step: int) -> float:
    """The rate of update `step`, counted from 1."""
    warmup = min(4000, last_step // 10) if settings.warmup is None else settings.warmup
    if step <= warmup:
        return settings.peak_rate * step / warmup
    match settings.schedule:
        case "linear":
            return settings.peak_rate * (last_step + 1 - step) / (last_step + 1 - warmup)
        case "inverse_sqrt":
            return settings.peak_rate * (max(1, warmup) / step) ** 0.5
    return settings.peak_rate


def orthogonalise(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """Bring the singular values of each of (n, rows, columns) near 1, by Newton-Schulz steps."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = (x / x.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)).to(dtype).contiguous()
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x.mT if tall else x


class Muon(torch.optim.Optimizer):
    """Muon (Jordan et al. 2024), with updates scaled to the size of Adam's (Liu et al. 2025).

    Unlike torch's, it takes matrices of one shape together and spares bfloat16 to CPUs without it.
    """

    MOMENTUM = 0.9

    def __init__(self, matrices: Iterable[Tensor], weight_decay: float, dtype: torch.dtype) -> None:
        shapes = defaultdict(list)
        for matrix in matrices:
            shapes[matrix.shape].append(matrix)
        groups = [{"params": group} for group in shapes.values()]
        super().__init__(groups, {"lr": 0.0, "weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            matrices, rate = group["params"], group["lr"]
            for matrix in matrices:
                if not self.state[matrix]:
                    self.state[matrix]["momentum"] = torch.zeros_like(matrix)
            gradients = [matrix.grad for matrix in matrices]
            momenta = [self.state[matrix]["momentum"] for matrix in matrices]
            torch._foreach_lerp_(momenta, gradients, 1 - self.MOMENTUM)
            torch._foreach_lerp_(gradients, momenta, self.MOMENTUM)  # Nesterov's look ahead
            updates = orthogonalise(torch.stack(gradients), self._dtype)
            updates = updates.to(matrices[0].dtype, memory_format=torch.contiguous_format)
            if group["weight_decay"]:
                torch._foreach_mul_(matrices, 1 - rate * group["weight_decay"])
            scale = 0.2 * max(matrices[0].shape) ** 0.5
            torch._foreach_add_(matrices, updates.unbind(), alpha=-rate * scale)


class LazyAdam(torch.optim.Optimizer):
    """Adam that leaves a row and its moments alone where the row's gradient is zero."""

    def __init__(self, matrices: Iterable[Tensor], betas: tuple[float, float]) -> None:
        super().__init__(matrices, {"lr": 0.0, "betas": betas})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        first, second = group["betas"]
        for matrix in group["params"]:
            state, gradient = self.state[matrix], matrix.grad
            if not state:
                state["step"] = torch.zeros(())
                state["exp_avg"], state["exp_avg_sq"] = matrix * 0, matrix * 0
            step = float(state["step"].add_(1))
            used = gradient.any(1, keepdim=True).to(matrix.dtype)
            state["exp_avg"].lerp_(gradient, used * (1 - first))
            state["exp_avg_sq"].lerp_(gradient.square(), used * (1 - second))
            size = group["lr"] * (1 - second**step) ** 0.5 / (1 - first**step)
            matrix.addcdiv_(
                state["exp_avg"] * used, state["exp_avg_sq"].sqrt().add_(1e-8), value=-size
            )


class Optimisers:
    """The optimisers that a model's weights are shared among."""

    def __init__(self, model: TranslationModel, settings: Training, dtype: torch.dtype) -> None:
        self._parameters, self._clip = dict(model.named_parameters()), settings.clip
        groups: dict[str, list[nn.Parameter]] = defaultdict(list)
        for name, weight in self._parameters.items():
            if weight.ndim == 1 or min(weight.shape) == 1:
                groups["vectors"].append(weight)
            elif name not in VOCABULARY_TENSORS:
                groups["muon" if settings.optimiser == "muon" else "hidden"].append(weight)
            elif settings.optimiser == "lazy_adam" and name.endswith("_embedding"):
                groups["lazy"].append(weight)
            else:
                groups["embeddings"].append(weight)
        faster = settings.embedding_rate or (2 if settings.optimiser == "muon" else 1)
        adam: list[dict[str, Any]] = [
            {"params": groups["embeddings"], "factor": faster},
            {"params": groups["hidden"]},
            {"params": groups["vectors"], "weight_decay": 0.0},
        ]
        decay = settings.weight_decay
        self._all: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(adam, betas=settings.betas, weight_decay=decay, fused=True)
        ]
        if groups["muon"]:
            self._all.append(Muon(groups["muon"], decay, dtype))
        if groups["lazy"]:
            self._all.append(LazyAdam(groups["lazy"], settings.betas))
            self._all[-1].param_groups[0]["factor"] = faster

    def step(self, rate: float) -> None:
        """Apply the gradients and clear them."""
        if self._clip:
            nn.utils.clip_grad_norm_(self._parameters.values(), self._clip, foreach=True)
        for optimiser in self._all:
            for group in optimiser.param_groups:
                group["lr"] = rate * group.get("factor", 1)
            optimiser.step()
        for weight in self._parameters.values():
            weight.grad = None

    def state(self) -> dict[str, Tensor]:
        """Moments and counters, named `<weight>/<entry>`."""
        return {
            f"{name}/{entry}": value.cpu()
            for name, weight in self._parameters.items()
            for optimiser in self._all
            for entry, value in optimiser.state.get(weight, {}).items()
        }

    def load_state(self, state: dict[str, Tensor]) -> None:
        owners = {
            weight: optimiser
            for optimiser in self._all
            for group in optimiser.param_groups
            for weight in group["params"]
        }
        for key, value in state.items():
            name, entry = key.split("/")
            weight = self._parameters[name]
            on_host = entry == "step" and isinstance(owners[weight], LazyAdam)
            owners[weight].state[weight][entry] = value.to(
                "cpu" if on_host else weight.device, copy=True
            )
