"""Updates and dev loss, for every architecture."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from scionmt.nmt import team
from scionmt.nmt.batching import Batch, BatchSource, Bitext, Prefetched
from scionmt.nmt.checkpoints import Tensors
from scionmt.nmt.hardware import computing_in, fastest_dtype, keep_freed_memory
from scionmt.nmt.loss import backpropagate, plain_loss
from scionmt.nmt.model import TranslationModel
from scionmt.nmt.optimisers import Optimisers, learning_rate
from scionmt.nmt.scaling import LossScale
from scionmt.settings.system import DEFAULT_STEPS, Training

_PRIOR_SENTENCES = 50_000


def budget(settings: Training, source: BatchSource) -> int:
    """The most steps that a training may take."""
    limits = [
        settings.steps,
        settings.tokens and math.ceil(settings.tokens / source.tokens_per_step),
        settings.epochs and settings.epochs * source.steps_per_epoch,
    ]
    return min(filter(None, limits), default=DEFAULT_STEPS)


@torch.no_grad()
def set_prior(model: TranslationModel, bitexts: Sequence[Bitext]) -> None:
    """Start the output bias at the pieces' log-frequencies, which then need not be learnt."""
    counts = np.ones(len(model.output_bias))
    for text in bitexts:
        every = 1 + len(text.target) // _PRIOR_SENTENCES
        ids, _ = text.target.take(np.arange(0, len(text.target), every))
        counts += text.weight * every * np.bincount(ids, minlength=len(counts))
    model.output_bias.copy_(torch.from_numpy(np.log(counts) - np.log(counts).mean()))


class Trainer:
    def __init__(
        self,
        model: TranslationModel,
        source: BatchSource,
        settings: Training,
        seed: int,
        earlier_steps: int = 0,
    ) -> None:
        """`earlier_steps` is how far the learning rate's schedule has run already."""
        keep_freed_memory()
        self.model, self.source, self.settings = model, source, settings
        self._seed, self.earlier_steps = seed, earlier_steps
        chosen = settings.precision != "auto"
        self.dtype = getattr(torch, settings.precision) if chosen else fastest_dtype(model.device)
        self._scale = LossScale(model.device) if self.dtype == torch.float16 else None
        if model.device.type == "cuda":
            self.source = Prefetched(source)
        self.optimisers = Optimisers(model, settings, self.dtype)
        self.last_step = budget(settings, source)
        self.step = self.tokens = 0
        pieces = len(model.output_bias)
        spread = pieces / (pieces - 1) if settings.smoothing_over == "wrong" else 1
        self._smoothing = settings.smoothing * spread

    def update(self) -> Tensor:
        """Take one step. Gives the summed loss, still on the device so that nothing waits."""
        loss, earlier = self.accumulate(), self.earlier_steps
        self.step += 1
        rate = learning_rate(self.settings, earlier + self.step, earlier + self.last_step)
        self.optimisers.step(rate)
        return loss

    def accumulate(self) -> Tensor:
        """Leave the next step's gradients on the weights."""
        model = self.model
        if not model.training:
            model.train()
        # Dropout, like the batches, depends on the seed and the step alone.
        seeds = np.random.SeedSequence([self._seed, self.step, team.rank()])
        _seed_device(model.device, int(seeds.generate_state(1)[0]))
        batches = self.source.batches(self.step, model.device)
        tokens = int(team.total(sum(batch.target.count for batch in batches))[0])
        total = torch.zeros((), device=model.device)
        output = model.output_weight, model.output_bias
        scale = (self._scale.factor if self._scale else 1) / tokens
        for batch in batches:
            with computing_in(self.dtype, model.device):
                hidden = model(batch.source, batch.target)
                total += backpropagate(hidden, *output, batch.labels, self._smoothing, scale)
        team.sum_gradients(model.parameters(), total)
        if self._scale:
            self._scale.undo([p.grad for p in model.parameters() if p.grad is not None])
        self.tokens += tokens
        return total

    @torch.no_grad()
    def validate(self, dev: Sequence[Batch]) -> tuple[float, float]:
        """The loss a token, and the share of tokens that the model ranks first."""
        model, total = self.model.eval(), torch.zeros(2, device=self.model.device)
        with computing_in(self.dtype, model.device):
            for batch in dev[team.rank() :: team.size()]:
                hidden = model(batch.source, batch.target)
                total += plain_loss(hidden, model.output_weight, model.output_bias, batch.labels)
        loss, right = team.total(*total.tolist())
        tokens = sum(batch.target.count for batch in dev)
        return loss / tokens, right / tokens

    def state(self) -> Tensors:
        """With the step, all that later steps depend on. The rest follows from seed and step."""
        parts = {"model": self.model.weights(), "optimisers": self.optimisers.state()}
        if self._scale:
            parts["scale"] = {name: value.cpu() for name, value in vars(self._scale).items()}
        state = {
            f"{part}:{name}": value for part, each in parts.items() for name, value in each.items()
        }
        return state | {"progress:counts": torch.tensor([self.step, self.tokens])}

    def load_state(self, state: Tensors) -> None:
        parts: dict[str, Tensors] = defaultdict(dict)
        for key, value in state.items():
            part, name = key.split(":")
            parts[part][name] = value
        self.model.load_weights(parts["model"])
        self.optimisers.load_state(parts["optimisers"])
        for name, value in parts["scale"].items() if self._scale else ():
            setattr(self._scale, name, value.to(self.model.device, copy=True))
        self.step, self.tokens = parts["progress"]["counts"].tolist()


def _seed_device(device: torch.device, seed: int) -> None:
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)
    else:
        torch.default_generator.manual_seed(seed)
