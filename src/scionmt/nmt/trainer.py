"""The training loop, for every architecture: updates, validation, early stopping, averaging."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from scionmt.errors import UserError
from scionmt.nmt.batching import Batch, BatchSource, Prefetched
from scionmt.nmt.checkpoints import Checkpoints, average, load_tensors, save_tensors
from scionmt.nmt.hardware import computing_in, fastest_dtype, keep_freed_memory
from scionmt.nmt.loss import backpropagate, plain_loss
from scionmt.nmt.model import TranslationModel
from scionmt.nmt.optimisers import Optimisers, learning_rate
from scionmt.nmt.scaling import LossScale
from scionmt.settings.system import DEFAULT_STEPS, Training


@dataclass(frozen=True)
class Point:
    """One validation on the learning curve. Losses are in nats a target token."""

    step: int
    epoch: float
    tokens: int
    seconds: float
    train_loss: float
    dev_loss: float


@dataclass(frozen=True)
class Outcome:
    curve: list[Point]
    dev_loss: float
    """Of the weights that the model is left with."""
    averaged: bool
    stopped_early: bool
    scored: list[Path]
    """The checkpoints that `score_last` asks for."""


def budget(settings: Training, source: BatchSource) -> int:
    """The most steps that a training may take."""
    limits = [
        settings.steps,
        settings.tokens and math.ceil(settings.tokens / source.tokens_per_step),
        settings.epochs and settings.epochs * source.steps_per_epoch,
    ]
    return min(filter(None, limits), default=DEFAULT_STEPS)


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
        self.optimisers.step(
            learning_rate(self.settings, earlier + self.step, earlier + self.last_step)
        )
        return loss

    def accumulate(self) -> Tensor:
        """Leave the next step's gradients on the weights."""
        model = self.model
        if not model.training:
            model.train()
        # Dropout, like the batches, depends on the seed and the step alone.
        _seed_device(
            model.device, int(np.random.SeedSequence([self._seed, self.step]).generate_state(1)[0])
        )
        batches = self.source.batches(self.step, model.device)
        tokens = sum(batch.target.count for batch in batches)
        total = torch.zeros((), device=model.device)
        output = model.output_weight, model.output_bias
        scale = (self._scale.factor if self._scale else 1) / tokens
        for batch in batches:
            with computing_in(self.dtype, model.device):
                hidden = model(batch.source, batch.target)
                total += backpropagate(hidden, *output, batch.labels, self._smoothing, scale)
        if self._scale:
            self._scale.undo([p.grad for p in model.parameters() if p.grad is not None])
        self.tokens += tokens
        return total

    @torch.no_grad()
    def dev_loss(self, dev: Sequence[Batch]) -> float:
        model = self.model.eval()
        with computing_in(self.dtype, model.device):
            total = sum(
                plain_loss(
                    model(b.source, b.target), model.output_weight, model.output_bias, b.labels
                )
                for b in dev
            )
        return float(total) / sum(batch.target.count for batch in dev)

    def train(
        self, dev: Sequence[Batch], folder: Path, report: Callable[[float, str], None]
    ) -> Outcome:
        """Train to the end, keeping checkpoints in `folder`, and leave the best weights loaded."""
        settings, began = self.settings, time.monotonic()
        every = settings.validate_every or max(1, min(2000, self.last_step // 10))
        every = self.source.steps_per_epoch if every == "epoch" else every
        checkpoints = Checkpoints(folder, max(settings.average, settings.score_last))
        curve: list[Point] = []
        while self.step < self.last_step:
            tokens_before, loss = self.tokens, torch.zeros((), device=self.model.device)
            for _ in range(min(every, self.last_step - self.step)):
                loss += self.update()
                latest = f", dev loss {curve[-1].dev_loss:.2f}" if curve else ""
                report(self.step / self.last_step, f"step {self.step} of {self.last_step}{latest}")
            point = Point(
                step=self.step,
                epoch=self.step / self.source.steps_per_epoch,
                tokens=self.tokens,
                train_loss=float(loss) / (self.tokens - tokens_before),
                dev_loss=self.dev_loss(dev),
                seconds=time.monotonic() - began,
            )
            if not math.isfinite(point.train_loss + point.dev_loss):
                raise UserError(f"the loss is not finite by step {self.step}. Lower training.rate.")
            curve.append(point)
            best = min(curve, key=lambda point: point.dev_loss)
            save_tensors(checkpoints.path(self.step), self.model.weights())
            checkpoints.prune([point.step for point in curve], best.step)
            if 0 < settings.patience <= len(curve) - 1 - curve.index(best):
                break
        return self._finish(curve, dev, checkpoints, folder)

    def _finish(
        self, curve: list[Point], dev: Sequence[Batch], checkpoints: Checkpoints, folder: Path
    ) -> Outcome:
        best, steps = min(curve, key=lambda point: point.dev_loss), [point.step for point in curve]
        last = [checkpoints.path(step) for step in steps[-self.settings.average :]]
        mean_loss = math.inf
        if len(last) > 1:
            self.model.load_weights(average(last))
            mean_loss = self.dev_loss(dev)
        if mean_loss >= best.dev_loss:
            self.model.load_weights(load_tensors(checkpoints.path(best.step)))
        Checkpoints(folder, self.settings.score_last).prune(steps)
        return Outcome(
            curve=curve,
            dev_loss=min(mean_loss, best.dev_loss),
            averaged=mean_loss < best.dev_loss,
            stopped_early=self.step < self.last_step,
            scored=sorted(folder.glob("*.safetensors")),
        )


def _seed_device(device: torch.device, seed: int) -> None:
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)
    else:
        torch.default_generator.manual_seed(seed)
