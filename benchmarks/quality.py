"""Time to the same quality. The two models that this trains also serve the decoding benchmarks."""

import shutil
from pathlib import Path
from typing import Any

import sacrebleu

from benchmarks.harness import Measurement, compare, say, worker
from benchmarks.text import Text
from benchmarks.training import BF16, SMALL, eole_config
from scionmt.files import read_lines
from scionmt.settings.system import Search
from scionmt.subwords.codec import Codec
from scionmt.translator import Translator

SIZE = 8000
PEER_SECONDS = 600
# Neither side sees its data often enough in this time for dropout to help.
MODEL = SMALL.model_copy(
    update=dict.fromkeys(("dropout", "attention_dropout", "feedforward_dropout"), 0.0)
)
# docs/performance.md says how these were chosen.
PEER_RECIPE: dict[str, Any] = {"learning_rate": 0.001, "batch": 1350}
OUR_RECIPE: dict[str, Any] = {"rate": 0.006, "batch_tokens": 2048}
# Our rate decays over a budget set beforehand, so each of these shares of the peer's time is a
# training of its own. The first to reach the peer's score counts.
LADDER = (1 / 8, 1 / 5.5, 1 / 4.4, 1 / 3, 1 / 2, 1)


def chrf(folder: Path, translations: list[str]) -> float:
    return sacrebleu.corpus_chrf(translations, [list(read_lines(folder / "dev.txt"))]).score


def ids_chrf(folder: Path, ids: list[list[int]]) -> float:
    return chrf(folder, list(map(Codec.load(folder).decode, ids)))


def eole_decode(folder: Path, source: Path) -> Measurement:
    task = {
        "model_path": [folder / "eole"],
        "src": source,
        "output": folder / "eole.out",
        "beam_size": 4,
        "max_length_ratio": 3,
        "batch_type": "tokens",
        "batch_size": 1024,
        "compute_dtype": "bf16" if BF16 else "fp32",
        "self_attn_backend": "pytorch",
    }
    return worker("eole_decode", task, peer=True)


def train_peer(folder: Path, seconds: float = PEER_SECONDS, **changes: Any) -> Measurement:
    """Warm-up and cosine decay, over as many steps as a short trial says will fit."""

    def train(steps: int, **more: Any) -> Measurement:
        recipe: dict[str, Any] = (
            PEER_RECIPE | changes | {"decay_method": "cosine", "warmup_steps": steps // 6}
        )
        config = eole_config(folder, SIZE, MODEL, train_steps=steps, **recipe, **more)
        return worker("eole_train", {"config": config, "warm_up": 10}, peer=True)

    trial = train(50)
    steps = round(seconds * trial["value"] / trial["batch"])
    shutil.rmtree(folder / "eole", ignore_errors=True)
    done = train(steps, save_checkpoint_steps=steps)
    score = ids_chrf(folder, eole_decode(folder, folder / "dev.src")["ids"])
    say(f"  eole: chrF {score:.1f} after {steps} steps in {done['loop_seconds']:.0f} s")
    return done | {"value": done["loop_seconds"], "chrf": score}


def train_ours(folder: Path, steps: int, out: str = "ours", **changes: object) -> Measurement:
    recipe = {"model": MODEL.model_dump(), "training": OUR_RECIPE | {"steps": steps} | changes}
    done = worker("learn", {"folder": folder, "size": SIZE, "recipe": recipe, "out": folder / out})
    sources = list(read_lines(folder / "dev.raw"))
    score = chrf(folder, Translator(folder / out, Search()).translate(sources, "xx", "en"))
    say(f"  ours: chrF {score:.1f} after {steps} steps in {done['value']:.0f} s")
    return done | {"chrf": score}


def time_to_quality(text: Text, rounds: int) -> Measurement:
    """One round, whatever `rounds` says: it takes a quarter of an hour."""
    folder = text.segmented(SIZE)
    peer = train_peer(folder)
    recipe = {"model": MODEL.model_dump(), "training": OUR_RECIPE}
    trial = worker(
        "train", {"folder": folder, "size": SIZE, "recipe": recipe, "warm_up": 10, "steps": 30}
    )
    for share in LADDER:
        ours = train_ours(folder, round(share * peer["value"] * trial["steps_a_second"]))
        if ours["chrf"] >= peer["chrf"]:
            break
    note = f"dev chrF {ours['chrf']:.1f}, the peer's {peer['chrf']:.1f}"
    if ours["chrf"] < peer["chrf"]:
        ours["value"] = float("inf")
    return compare(lambda: ours, lambda: peer, "s", 1) | {"note": note}


def trained(text: Text) -> Path:
    """The folder with both sides' trained models."""
    folder = text.segmented(SIZE)
    if not ((folder / "ours/model.json").exists() and (folder / "eole/config.json").exists()):
        time_to_quality(text, 1)
    return folder
