"""The course of one training: validation, early stopping, averaging and resuming."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from scionmt.errors import UserError
from scionmt.files import STOP
from scionmt.nmt import snapshots, team
from scionmt.nmt.batching import Batch
from scionmt.nmt.checkpoints import average, load_tensors, save_tensors
from scionmt.nmt.keeping import RESUME, Checkpoints
from scionmt.nmt.trainer import Trainer

Report = Callable[[float, str], None]


@dataclass(frozen=True)
class Point:
    """One validation on the learning curve. Losses are in nats a target token."""

    step: int
    epoch: float
    tokens: int
    seconds: float
    train_loss: float
    dev_loss: float
    dev_accuracy: float = 0.0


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
    """In a team, every member follows the course, and the first one writes."""

    def __init__(self, trainer: Trainer, dev: Sequence[Batch], folder: Path) -> None:
        """Carries on from what an earlier, unfinished course left in `folder`."""
        self._trainer, self._settings = trainer, trainer.settings
        self._dev, self._folder, self._writes = dev, folder, team.rank() == 0
        self._checkpoints = Checkpoints(folder)
        self._snapshots = snapshots.Snapshots(folder / RESUME)
        self._curve: list[Point] = []
        self.earlier_seconds = loss = 0.0
        if newest := self._snapshots.newest():
            state, facts = newest
            trainer.load_state(state)
            self._curve, loss = _curve_of(facts), facts["loss"]
            self.earlier_seconds = facts["seconds"]
        team.wait()
        if self._writes:
            self._snapshots.drop_after(trainer.step)
        self._began, self._seconds_to_save = time.monotonic(), 0.0
        # Summed since the last validation.
        self._loss = torch.tensor(loss, device=trainer.model.device)

    @property
    def seconds(self) -> float:
        return self.earlier_seconds + time.monotonic() - self._began

    def run(self, report: Report) -> Outcome:
        """Train to the end, and leave the best weights in the model."""
        self._advance(self._trainer.last_step, report)
        return self._finish()

    def pause_at(self, share: float, report: Report) -> None:
        """Train this share of the budget. Going on later gives what `run` alone would."""
        self._advance(math.ceil(share * self._trainer.last_step), report)
        self._save()

    def _advance(self, last: int, report: Report) -> None:
        trainer, saved = self._trainer, time.monotonic()
        every = self._settings.validate_every or max(1, min(2000, trainer.last_step // 10))
        every = trainer.source.steps_per_epoch if every == "epoch" else every
        with snapshots.deferring_interrupts() as interrupts:
            while trainer.step < last and not self._out_of_patience():
                self._loss += trainer.update()
                if trainer.step % every == 0 or trainer.step == trainer.last_step:
                    self._validate()
                if self._writes:
                    latest = f", dev loss {self._curve[-1].dev_loss:.2f}" if self._curve else ""
                    report(trainer.step / last, f"step {trainer.step} of {last}{latest}")
                stop, due = team.total(
                    bool(interrupts) or (self._folder / STOP).exists(),
                    time.monotonic() - saved >= self._seconds_between_saves(),
                )
                if stop or due:
                    self._save()
                    saved = time.monotonic()
                if stop:
                    raise UserError(
                        f"stopped at step {trainer.step}. The next run carries on from there."
                    )

    def _seconds_between_saves(self) -> float:
        asked = self._settings.save_seconds
        return snapshots.seconds_between(self._seconds_to_save) if asked is None else asked

    def _out_of_patience(self) -> bool:
        curve = self._curve
        return bool(curve) and 0 < self._settings.patience < len(curve) - curve.index(
            self._best(curve)
        )

    def _validate(self) -> None:
        trainer = self._trainer
        loss, accuracy = trainer.validate(self._dev)
        point = Point(
            step=trainer.step,
            epoch=trainer.step / trainer.source.steps_per_epoch,
            tokens=trainer.tokens,
            train_loss=self._finite(float(self._loss))
            / (trainer.tokens - (self._curve[-1].tokens if self._curve else 0)),
            dev_loss=self._finite(loss),
            dev_accuracy=accuracy,
            seconds=self.seconds,
        )
        self._curve.append(point)
        self._loss.zero_()
        if not self._writes:
            return
        save_tensors(self._checkpoints.path(point.step), trainer.model.weights())
        # A course that resumes from a snapshot needs the checkpoints of that time.
        curves = filter(None, [self._curve, *map(_curve_of, self._snapshots.facts())])
        last = max(self._settings.average, self._settings.score_last)
        self._checkpoints.keep_only(
            path for each in curves for path in self._paths([self._best(each), *each[-last:]])
        )

    def _finite(self, loss: float) -> float:
        if not math.isfinite(loss):
            raise UserError(
                f"the loss is not finite by step {self._trainer.step}. Lower training.rate."
            )
        return loss

    def _save(self) -> None:
        began = time.monotonic()
        facts = {
            "curve": [asdict(point) for point in self._curve],
            "loss": self._finite(float(self._loss)),
            "seconds": self.seconds,
        }
        if self._writes:
            self._snapshots.save(self._trainer.step, self._trainer.state(), facts)
        team.wait()  # torchrun ends all members once one has ended
        self._seconds_to_save = time.monotonic() - began

    def _paths(self, points: Sequence[Point]) -> list[Path]:
        return [self._checkpoints.path(point.step) for point in points]

    def _finish(self) -> Outcome:
        team.wait()  # the last checkpoint is written
        trainer, curve, best = self._trainer, self._curve, self._best(self._curve)
        chosen = best
        if len(last := self._paths(curve[-self._settings.average :])) > 1:
            trainer.model.load_weights(average(last))
            loss, accuracy = trainer.validate(self._dev)
            chosen = self._best([best, replace(best, dev_loss=loss, dev_accuracy=accuracy)])
        if not (averaged := chosen is not best):
            trainer.model.load_weights(load_tensors(self._checkpoints.path(best.step)))
        return Outcome(
            curve=curve,
            dev_loss=chosen.dev_loss,
            averaged=averaged,
            stopped_early=trainer.step < trainer.last_step,
            scored=self._paths(curve[max(0, len(curve) - self._settings.score_last) :]),
        )

    def _best(self, curve: Sequence[Point]) -> Point:
        by_accuracy = self._settings.by_accuracy
        return min(curve, key=lambda point: (-point.dev_accuracy * by_accuracy, point.dev_loss))


def _curve_of(facts: dict[str, Any]) -> list[Point]:
    return [Point(**point) for point in facts.get("curve", ())]
