"""eole's decoder on a file of tokens. Loading the model is not timed."""

import json
import sys
import time
from typing import Any

from eole.config.run import PredictConfig
from eole.inference_engine import InferenceEnginePY


def main(task: dict[str, Any]) -> dict[str, Any]:
    engine = InferenceEnginePY(PredictConfig(**task))
    began = time.perf_counter()
    translations = engine.infer_file()[-1]
    speed = len(translations) / (time.perf_counter() - began)
    return {
        "value": speed,
        "ids": [[int(t) for t in best.split() if t.isdigit()] for best, *_ in translations],
    }


if __name__ == "__main__":
    print(json.dumps(main(json.loads(sys.argv[1]))))
