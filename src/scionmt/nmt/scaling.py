"""Loss scaling, without which float16 gradients vanish. It never waits for the GPU."""

from collections.abc import Sequence

import torch
from torch import Tensor

_STEPS_TO_GROW = 1000


class LossScale:
    def __init__(self, device: torch.device) -> None:
        self.factor = torch.full((), 4096.0, device=device)
        self._good_steps = torch.zeros((), device=device)

    def undo(self, gradients: Sequence[Tensor]) -> None:
        """Divide the factor out. If any gradient overflowed, zero them all and halve the factor."""
        torch._foreach_div_(list(gradients), self.factor)
        overflow = ~torch.nn.utils.get_total_norm(gradients).isfinite()
        for gradient in gradients:
            gradient.masked_fill_(overflow, 0)
        self._good_steps = (self._good_steps + 1) * ~overflow
        grow = self._good_steps % _STEPS_TO_GROW == 0
        self.factor = self.factor * torch.where(overflow, 0.5, torch.where(grow, 2.0, 1.0))
