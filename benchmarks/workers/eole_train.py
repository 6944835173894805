"""eole's own training loop, with a clock around its steps."""

import json
import sys
import time
from typing import Any

from eole.bin.run.train import train
from eole.config.run import TrainConfig
from eole.trainer import Trainer


def main(task: dict[str, Any]) -> dict[str, float]:
    step, ends, tokens = Trainer._train_step, [], []

    def timed(self: Any, batches: list[dict[str, Any]], *arguments: Any, **options: Any) -> None:
        # Each target's pieces and its end symbol, as we count them.
        tokens.append(
            sum(int((b["tgt"][:, 1:] != self.train_loss.padding_idx).sum()) for b in batches)
        )
        step(self, batches, *arguments, **options)
        ends.append(time.perf_counter())

    Trainer._train_step = timed
    train(TrainConfig(**task["config"]))
    first = task["warm_up"]
    return {
        "value": sum(tokens[first:]) / (ends[-1] - ends[first - 1]),
        "loop_seconds": ends[-1] - ends[0],
        "batch": sum(tokens) / len(tokens),
    }


if __name__ == "__main__":
    print(json.dumps(main(json.loads(sys.argv[1]))))
