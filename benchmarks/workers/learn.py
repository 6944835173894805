"""A whole training of ours, validation and averaging included, which leaves a model's folder."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.workers.train import bitext, make_trainer
from scionmt.nmt.batching import whole
from scionmt.nmt.checkpoints import save_tensors
from scionmt.nmt.course import Course
from scionmt.settings.card import Card
from scionmt.subwords.codec import Codec


def main(task: dict[str, Any]) -> dict[str, float]:
    folder, out = Path(task["folder"]), Path(task["out"])
    trainer = make_trainer(task)
    began = time.perf_counter()
    dev = list(whole([bitext(folder, "dev")], 2048, trainer.model.device))
    outcome = Course(trainer, dev, out).run(lambda share, words: None)
    seconds = time.perf_counter() - began
    save_tensors(out / "model.safetensors", trainer.model.weights())
    for side in ("source", "target"):
        Codec.load(folder).save(out / side)
    facts = {
        "pairs": len(bitext(folder, "train").source),
        "steps": trainer.step,
        "dev_loss": outcome.dev_loss,
    }
    card = {"model": task["recipe"]["model"], "tags": "none", "directions": [("xx", "en")], **facts}
    Card.model_validate(card | {"inherited": False, "longest_source": 500}).save(out)
    return {"value": seconds}


if __name__ == "__main__":
    print(json.dumps(main(json.loads(sys.argv[1]))))
