"""Train a model, from scratch or from a parent, and write the folder that translates."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import torch

from scionmt.corpus.fingerprints import key_set, load_keys, save_keys
from scionmt.corpus.pairs import stored_side
from scionmt.errors import UserError
from scionmt.files import read_json, write_tsv
from scionmt.nmt.architectures import build_model
from scionmt.nmt.batching import Bitext, PooledBatches, Sentences, whole
from scionmt.nmt.checkpoints import load_tensors, save_tensors
from scionmt.nmt.course import Course, Point
from scionmt.nmt.hardware import best_device
from scionmt.nmt.model import Side
from scionmt.nmt.trainer import Trainer
from scionmt.progress import Progress
from scionmt.settings.card import Card
from scionmt.study.specs import SUMMARY, Lesson, Train
from scionmt.subwords.codec import Codec
from scionmt.subwords.ids import encode_all, map_ids
from scionmt.text import tags_for
from scionmt.transfer.merged import Origins, load_merged
from scionmt.transfer.weights import inherit_moments, inherit_weights


def run(spec: Train, folder: Path) -> dict[str, Any]:
    if spec.inheritance and spec.inheritance.pretrained:
        theirs = Card.load(spec.inheritance.parent / "model").model
        ours = {
            key: value for key, value in spec.model if "dropout" in key and hasattr(theirs, key)
        }
        spec = spec.model_copy(update={"model": theirs.model_copy(update=ours)})
    source, target = map(Codec.load, spec.vocabularies)
    data, dev = zip(
        *(_bitexts(spec, lesson, source, target) for lesson in spec.lessons), strict=True
    )
    if not any(len(bitext.source) for bitext in dev):
        raise UserError("its dev sets are empty, and training needs one")
    batches = PooledBatches(data, spec.training, spec.seed)
    trainer = _trainer(spec, batches, (len(source.vocabulary), len(target.vocabulary)))
    device = trainer.model.device
    dev_batches = list(whole(dev, 2048 if device.type == "cpu" else 16384, device))
    course = Course(trainer, dev_batches, folder)
    outcome = course.run(Progress(folder))

    model = folder / "model"
    source.save(model / "source")
    target.save(model / "target")
    save_tensors(model / "model.safetensors", trainer.model.weights())
    save_tensors(folder / "optimiser.safetensors", trainer.optimisers.state())
    seen = [*spec.texts, *([spec.inheritance.parent / "model"] if spec.inheritance else [])]
    save_keys(model / "seen.npy", key_set(load_keys(each / "seen.npy") for each in seen))
    Card(
        model=spec.model,
        tags=spec.tags,
        directions=tuple(dict.fromkeys(lesson.languages for lesson in spec.lessons)),
        longest_source=batches.longest_source,
        pairs=batches.pairs,
        steps=trainer.step,
        dev_loss=outcome.dev_loss,
        inherited=bool(spec.inheritance),
    ).save(model)
    write_tsv(
        folder / "curve.tsv", [field.name for field in fields(Point)], map(asdict, outcome.curve)
    )
    course.tidy(outcome)
    return {
        "pairs": batches.pairs,
        "left_out": batches.left_out,
        "steps": trainer.step,
        "schedule_steps": trainer.earlier_steps + trainer.step,
        "dev_loss": outcome.dev_loss,
        "averaged": outcome.averaged,
        "stopped_early": outcome.stopped_early,
        "scored": [path.name for path in outcome.scored],
        "parameters": sum(weight.numel() for weight in trainer.model.parameters()),
        "threads": torch.get_num_threads(),
    }


def _bitexts(spec: Train, lesson: Lesson, source: Codec, target: Codec) -> tuple[Bitext, Bitext]:
    """One direction's training and dev data."""
    tags = tuple(source.vocabulary.ids[tag] for tag in tags_for(spec.tags, *lesson.languages))
    sides = (source, lesson.source_side), (target, 1 - lesson.source_side)
    data = [Sentences(*map_ids(codec, lesson.ids / str(side))) for codec, side in sides]
    dev = [
        Sentences(*encode_all(codec, stored_side(lesson.held_out / "dev.tsv", side)))
        for codec, side in sides
    ]
    return Bitext(data[0], data[1], tags, lesson.weight), Bitext(dev[0], dev[1], tags)


def _trainer(spec: Train, batches: PooledBatches, sizes: tuple[int, int]) -> Trainer:
    torch.manual_seed(spec.seed)
    model = build_model(spec.model, sizes)
    if not spec.inheritance:
        return Trainer(model.to(best_device()), batches, spec.training, spec.seed)
    parent, method = spec.inheritance.parent, spec.inheritance.method
    source, target = (load_merged(each / "merged.tsv") for each in spec.inheritance.merged)
    origins: dict[Side, Origins] = {"source": source, "target": target}
    weights = load_tensors(parent / "model/model.safetensors")
    model.load_weights(inherit_weights(weights, model.weights(), origins, method))
    earlier = read_json(parent / SUMMARY)["schedule_steps"] if method.schedule == "continue" else 0
    trainer = Trainer(model.to(best_device()), batches, spec.training, spec.seed, earlier)
    if method.optimiser == "inherit":
        trainer.optimisers.load_state(
            inherit_moments(load_tensors(parent / "optimiser.safetensors"), origins)
        )
    return trainer
