"""One training, set up from its spec. `train` runs it to the end, and `trial` part of the way."""

from pathlib import Path

import torch

from scionmt.files import read_json
from scionmt.nmt import team
from scionmt.nmt.architectures import build_model
from scionmt.nmt.batching import whole
from scionmt.nmt.checkpoints import load_tensors, save_tensors
from scionmt.nmt.course import Course
from scionmt.nmt.hardware import best_device
from scionmt.nmt.keeping import take_over
from scionmt.nmt.model import Side, TranslationModel
from scionmt.nmt.trainer import Trainer, set_prior
from scionmt.settings.card import Card
from scionmt.steps.lessons import Lessons
from scionmt.study.specs import SUMMARY, Inheritance, Train
from scionmt.subwords.codec import load_codecs

_SIDES: tuple[Side, Side] = ("source", "target")


class Training:
    def __init__(self, spec: Train, folder: Path) -> None:
        if spec.inheritance and spec.inheritance.pretrained:
            theirs = Card.load(spec.inheritance.parent / "model").model
            ours = {
                key: value for key, value in spec.model if "dropout" in key and hasattr(theirs, key)
            }
            spec = spec.model_copy(update={"model": theirs.model_copy(update=ours)})
        self._spec, self._lessons = spec, Lessons(spec)
        self.batches = self._lessons.batches()
        torch.manual_seed(spec.seed)
        source, target = (len(codec.vocabulary) for codec in self._lessons.codecs)
        model, device = build_model(spec.model, (source, target)), best_device()
        if spec.training.prior:
            set_prior(model, self.batches.bitexts)
        self.trainer = (
            self._child(model, spec.inheritance)
            if spec.inheritance
            else Trainer(model.to(device), self.batches, spec.training, spec.seed)
        )
        if spec.head_start and team.rank() == 0:
            take_over(folder, spec.head_start)
        team.wait()
        dev = list(whole(self._lessons.dev, 2048 if device.type == "cpu" else 16384, device))
        self.course = Course(self.trainer, dev, folder)

    @property
    def earlier_seconds(self) -> float:
        """What this job had trained before it was last stopped."""
        head_start = self._spec.head_start
        trials = read_json(head_start / SUMMARY)["training_seconds"] if head_start else 0
        return max(0, self.course.earlier_seconds - trials)

    def save(self, folder: Path, dev_loss: float) -> None:
        """Write the folder that translates."""
        for side, codec in zip(_SIDES, self._lessons.codecs, strict=True):
            codec.save(folder / side)
        save_tensors(folder / "model.safetensors", self.trainer.model.weights())
        Card(
            model=self._spec.model,
            tags=self._spec.tags,
            directions=tuple(dict.fromkeys(lesson.languages for lesson in self._spec.lessons)),
            longest_source=self.batches.longest_source,
            pairs=self.batches.pairs,
            steps=self.trainer.step,
            dev_loss=dev_loss,
            inherited=bool(self._spec.inheritance),
        ).save(folder)

    def _child(self, model: TranslationModel, inheritance: Inheritance) -> Trainer:
        # A training from scratch need not wait for SciPy to load.
        from scionmt.transfer.blends import blend, inherited
        from scionmt.transfer.merged import load_merged
        from scionmt.transfer.weights import inherit_moments, inherit_weights

        spec, parent, method = self._spec, inheritance.parent, inheritance.method
        theirs, ours = load_codecs(parent / "model"), self._lessons.codecs
        joint = spec.vocabularies[0] == spec.vocabularies[1]
        corpora = {
            lesson.ids: (text.source, text.target)
            for lesson, text in zip(spec.lessons, self._lessons.own, strict=True)
            if joint
        }
        origins = [load_merged(each / "merged.tsv") for each in inheritance.merged]
        source = target = blend(method.new_rows, origins[0], theirs[0], ours[0], corpora.values())
        if inheritance.merged[0] != inheritance.merged[1]:
            target = blend(method.new_rows, origins[1], theirs[1], ours[1], corpora.values())
        fresh = model.weights()
        if method.new_rows == "zeros":
            fresh = {name: weight * 0 for name, weight in fresh.items()}
        weights = load_tensors(parent / "model/model.safetensors")
        model.load_weights(inherit_weights(weights, fresh, {"source": source, "target": target}))
        model.to(best_device())

        goes_on = method.schedule == "continue"
        earlier = read_json(parent / SUMMARY)["schedule_steps"] if goes_on else 0
        trainer = Trainer(model, self.batches, spec.training, spec.seed, earlier)
        if method.optimiser == "inherit":
            kept = {
                side: inherited(origins[role], len(theirs[role].vocabulary))
                for role, side in enumerate(_SIDES)
            }
            moments = load_tensors(parent / "optimiser.safetensors")
            trainer.optimisers.load_state(inherit_moments(moments, kept))
        return trainer
