"""A recipe that suits a corpus and a machine, and how long it will take there."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from scionmt.nmt.architectures import build_model
from scionmt.nmt.batching import Bitext, PooledBatches, Sentences
from scionmt.nmt.hardware import best_device
from scionmt.nmt.trainer import Trainer
from scionmt.settings.system import Recipe

FEWEST_PAIRS = 600
SIZES = (500, 1000, 2000, 4000, 8000, 16000, 32000)
_MOST_RARE = 0.2
_SMALL = {"encoder_layers": 2, "decoder_layers": 2, "width": 128, "heads": 2, "feedforward": 512}
_MEDIUM = {"encoder_layers": 3, "decoder_layers": 3, "width": 256, "heads": 4, "feedforward": 1024}
_BASE = {"encoder_layers": 6, "decoder_layers": 6, "width": 512, "heads": 8, "feedforward": 2048}


@dataclass(frozen=True)
class Sizing:
    held_out: int
    vocabularies: list[int]
    model: dict[str, Any]
    training: dict[str, Any]


def size_study(pairs: int, tokens: int, rare: Mapping[int, float], cores: int) -> Sizing:
    """Rules of thumb, which time nothing, so one corpus always gives one config. `rare` is the
    share of rare pieces at each vocabulary size."""
    gpu = best_device().type == "cuda"
    roomy = gpu or cores >= 8
    model = (
        _SMALL
        if pairs < (5000 if roomy else 40_000)
        else _BASE
        if gpu and pairs > 500_000
        else _MEDIUM
    )
    batch = 8192 if model is _BASE else 2048
    epochs, most = (20, 60_000) if gpu else (15, 12_000) if roomy else (10, 6000)
    steps = min(most, max(400, round(epochs * tokens / batch, -2)))
    sizes = [size for size in rare if rare[size] <= _MOST_RARE] or [min(rare)]
    return Sizing(
        held_out=min(1000, max(100, round(pairs // 15, -2))),
        vocabularies=sizes[-1 - roomy :],
        model=model,
        training={"steps": int(steps), "batch_tokens": batch, "rate": round(1 / model["width"], 3)},
    )


def seconds_a_step(recipe: Recipe, pieces: int, threads: int) -> float:
    """Measured on random sentences, with the real trainer."""
    torch.set_num_threads(threads)
    random = np.random.default_rng(1)
    offsets = np.append(0, random.integers(4, 30, 2000).cumsum())
    text = Sentences(random.integers(4, pieces, offsets[-1]), offsets)
    model = build_model(recipe.model, (pieces, pieces)).to(best_device())
    trainer = Trainer(
        model, PooledBatches([Bitext(text, text)], recipe.training, 1), recipe.training, 1
    )
    times: list[float] = []
    while len(times) < 3 or (sum(times) < 2 and len(times) < 20):
        began = time.perf_counter()
        trainer.update().item()
        times.append(time.perf_counter() - began)
    return float(np.median(times[1:]))
