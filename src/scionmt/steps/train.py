"""Train a model, from scratch or from a parent, and write the folder that translates."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from scionmt.corpus.fingerprints import key_set, load_keys, save_keys
from scionmt.files import write_tsv
from scionmt.nmt import team
from scionmt.nmt.checkpoints import save_tensors
from scionmt.nmt.course import Point
from scionmt.progress import Progress
from scionmt.steps.training import Training
from scionmt.study.specs import Train


def run(spec: Train, folder: Path) -> dict[str, Any] | None:
    training = Training(spec, folder)
    trainer, resumed_at = training.trainer, training.trainer.step
    outcome = training.course.run(Progress(folder))
    if team.rank():
        return None
    training.save(folder / "model", outcome.dev_loss)
    save_tensors(folder / "optimiser.safetensors", trainer.optimisers.state())
    seen = [*spec.texts, *([spec.inheritance.parent / "model"] if spec.inheritance else [])]
    save_keys(folder / "model/seen.npy", key_set(load_keys(each / "seen.npy") for each in seen))
    write_tsv(
        folder / "curve.tsv", [field.name for field in fields(Point)], map(asdict, outcome.curve)
    )
    return {
        "pairs": training.batches.pairs,
        "left_out": training.batches.left_out,
        "steps": trainer.step,
        "resumed_at": resumed_at,
        "schedule_steps": trainer.earlier_steps + trainer.step,
        "dev_loss": outcome.dev_loss,
        "averaged": outcome.averaged,
        "stopped_early": outcome.stopped_early,
        "scored": [path.name for path in outcome.scored],
        "parameters": sum(weight.numel() for weight in trainer.model.parameters()),
        "precision": str(trainer.dtype).removeprefix("torch."),
        "processes": team.size(),
        "earlier_seconds": training.earlier_seconds,
    }
