"""Our trainer, as the workflow runs it."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from scionmt.files import read_lines
from scionmt.nmt.architectures import build_model
from scionmt.nmt.batching import Bitext, PooledBatches, Sentences
from scionmt.nmt.trainer import Trainer, set_prior
from scionmt.settings.system import Recipe


def sentences(path: Path) -> Sentences:
    rows = [np.array(line.split(), np.int32) for line in read_lines(path)]
    return Sentences(np.concatenate(rows), np.cumsum([0, *map(len, rows)]))


def product_limit(dtype: torch.dtype) -> float:
    """Floating-point operations a second in large matrix products."""
    matrix, times = torch.randn(1536, 1536, dtype=dtype), []
    for _ in range(12):
        began = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - began)
    return 2 * 1536**3 / min(times)


def bitext(folder: Path, name: str) -> Bitext:
    return Bitext(sentences(folder / f"{name}.src"), sentences(folder / f"{name}.tgt"))


def make_trainer(task: dict[str, Any]) -> Trainer:
    data, recipe = bitext(Path(task["folder"]), "train"), Recipe.model_validate(task["recipe"])
    training = recipe.training
    if "batch" in task:
        # Our batches are sized by their longer side, and the peer's target tokens are to be met.
        rows = np.arange(len(data.source))
        longer = data.costs(rows).sum() / (data.target.lengths(rows) + 1).sum()
        training = training.model_copy(update={"batch_tokens": round(task["batch"] * longer)})
    torch.manual_seed(1)
    model = build_model(recipe.model, (task["size"], task["size"]))
    if training.prior:
        set_prior(model, [data])
    return Trainer(model, PooledBatches([data], training, 1), training, 1)


def main(task: dict[str, Any]) -> dict[str, float]:
    trainer = make_trainer(task)
    for _ in range(task["warm_up"]):
        trainer.update()
    tokens, began = trainer.tokens, time.perf_counter()
    for _ in range(task["steps"]):
        trainer.update()
    seconds = time.perf_counter() - began
    speed = (trainer.tokens - tokens) / seconds

    tokens = trainer.tokens
    in_place = {
        torch.ops.aten.addmm_: lambda _, left, right, **__: 2 * left[0] * left[1] * right[1],
        torch.ops.mkldnn._linear_pointwise: lambda rows, weight, *_, **__: (
            2 * rows[0] * weight[0] * weight[1]
        ),
    }
    with FlopCounterMode(display=False, custom_mapping=in_place) as counter:
        for _ in range(3):
            trainer.update()
    operations = counter.get_total_flops() / (trainer.tokens - tokens)
    return {
        "value": speed,
        "steps_a_second": task["steps"] / seconds,
        "parameters": sum(weight.numel() for weight in trainer.model.parameters()),
        "share_of_limit": speed * operations / product_limit(trainer.dtype),
    }


if __name__ == "__main__":
    print(json.dumps(main(json.loads(sys.argv[1]))))
