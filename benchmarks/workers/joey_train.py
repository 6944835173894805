"""JoeyNMT's own training loop, with a clock around its steps."""

import json
import sys
import time
from typing import Any

import torch
from joeynmt.training import TrainManager, train


def main(task: dict[str, Any]) -> None:
    step, starts = TrainManager._train_step, []
    tokens: list[int] = []

    def timed(self: Any, batch: Any) -> Any:
        starts.append(time.perf_counter())
        if len(starts) > (first := task["warm_up"]) + task["steps"]:
            speed = sum(tokens[first:]) / (starts[-1] - starts[first])
            parameters = sum(weight.numel() for weight in self.model.parameters())
            print(json.dumps({"value": speed, "parameters": parameters}))
            sys.exit()
        tokens.append(batch.ntokens)
        # JoeyNMT offers 16 bits on GPUs only. We try them on a CPU too.
        self.autocast = {"device_type": "cpu", "enabled": task["bf16"], "dtype": torch.bfloat16}
        return step(self, batch)

    TrainManager._train_step = timed
    train(rank=0, world_size=None, cfg=task["config"], skip_test=True)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
