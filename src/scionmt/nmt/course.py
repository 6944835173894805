"""The course of one training: validation, early stopping, averaging and resuming."""

import math
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from scionmt.errors import UserError
from scionmt.nmt import snapshots
from scionmt.nmt.batching import Batch
from scionmt.nmt.checkpoints import Checkpoints, average, load_tensors, save_tensors
from scionmt.nmt.trainer import Trainer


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


class Course:
    def __init__(self, trainer: Trainer, dev: Sequence[Batch], folder: Path) -> None:
        """Carries on from what an earlier, unfinished course left in `folder`."""
        self._trainer, self._settings, self._dev, self._folder = (
            trainer,
            trainer.settings,
            dev,
            folder,
        )
        self._checkpoints = Checkpoints(folder / "checkpoints")
        self._snapshots = snapshots.Snapshots(folder / "resume")
        self._curve: list[Point] = []
        self._began, loss = time.monotonic(), 0.0
        if newest := self._snapshots.newest():
            state, facts = newest
            trainer.load_state(state)
            self._curve, loss = _curve_of(facts), facts["loss"]
            self._began -= facts["seconds"]
        # Summed since the last validation.
        self._loss = torch.tensor(loss, device=trainer.model.device)

    def run(self, report: Callable[[float, str], None]) -> Outcome:
        """Train to the end, and leave the best weights in the model."""
        trainer, saved = self._trainer, time.monotonic()
        every = self._settings.validate_every or max(1, min(2000, trainer.last_step // 10))
        every = trainer.source.steps_per_epoch if every == "epoch" else every
        with snapshots.deferring_interrupts() as interrupts:
            while trainer.step < trainer.last_step and not self._out_of_patience():
                self._loss += trainer.update()
                if trainer.step % every == 0 or trainer.step == trainer.last_step:
                    self._validate()
                latest = f", dev loss {self._curve[-1].dev_loss:.2f}" if self._curve else ""
                report(
                    trainer.step / trainer.last_step,
                    f"step {trainer.step} of {trainer.last_step}{latest}",
                )
                if interrupts or time.monotonic() - saved > snapshots.SECONDS_BETWEEN:
                    self._save()
                    saved = time.monotonic()
                if interrupts:
                    raise UserError(
                        f"stopped at step {trainer.step}. The next run carries on from there."
                    )
        return self._finish()

    def tidy(self, outcome: Outcome) -> None:
        """Once the results are safe, remove what only an unfinished training needs."""
        shutil.rmtree(self._folder / "resume", ignore_errors=True)
        self._checkpoints.keep_only(outcome.scored)

    def _out_of_patience(self) -> bool:
        curve = self._curve
        return bool(curve) and 0 < self._settings.patience < len(curve) - curve.index(_best(curve))

    def _validate(self) -> None:
        trainer = self._trainer
        point = Point(
            step=trainer.step,
            epoch=trainer.step / trainer.source.steps_per_epoch,
            tokens=trainer.tokens,
            train_loss=self._finite(float(self._loss))
            / (trainer.tokens - (self._curve[-1].tokens if self._curve else 0)),
            dev_loss=self._finite(trainer.dev_loss(self._dev)),
            seconds=time.monotonic() - self._began,
        )
        self._curve.append(point)
        self._loss.zero_()
        save_tensors(self._checkpoints.path(point.step), trainer.model.weights())
        # A course that resumes from a snapshot needs the checkpoints of that time.
        curves = filter(None, [self._curve, *map(_curve_of, self._snapshots.facts())])
        last = max(self._settings.average, self._settings.score_last)
        self._checkpoints.keep_only(
            path for each in curves for path in self._paths([_best(each), *each[-last:]])
        )

    def _finite(self, loss: float) -> float:
        if not math.isfinite(loss):
            raise UserError(
                f"the loss is not finite by step {self._trainer.step}. Lower training.rate."
            )
        return loss

    def _save(self) -> None:
        facts = {
            "curve": [asdict(point) for point in self._curve],
            "loss": self._finite(float(self._loss)),
            "seconds": time.monotonic() - self._began,
        }
        self._snapshots.save(self._trainer.step, self._trainer.state(), facts)

    def _paths(self, points: Sequence[Point]) -> list[Path]:
        return [self._checkpoints.path(point.step) for point in points]

    def _finish(self) -> Outcome:
        trainer, curve, best = self._trainer, self._curve, _best(self._curve)
        last, mean_loss = self._paths(curve[-self._settings.average :]), math.inf
        if len(last) > 1:
            trainer.model.load_weights(average(last))
            mean_loss = trainer.dev_loss(self._dev)
        if not (averaged := mean_loss < best.dev_loss):
            trainer.model.load_weights(load_tensors(self._checkpoints.path(best.step)))
        return Outcome(
            curve=curve,
            dev_loss=mean_loss if averaged else best.dev_loss,
            averaged=averaged,
            stopped_early=trainer.step < trainer.last_step,
            scored=self._paths(curve[max(0, len(curve) - self._settings.score_last) :]),
        )


def _best(curve: Sequence[Point]) -> Point:
    return min(curve, key=lambda point: point.dev_loss)


def _curve_of(facts: dict[str, Any]) -> list[Point]:
    return [Point(**point) for point in facts.get("curve", ())]
