"""Training speed, in real target tokens a second."""

from pathlib import Path
from typing import Any

import torch

from benchmarks.harness import Measurement, compare, worker
from benchmarks.text import Text
from scionmt.files import read_lines, write_lines
from scionmt.nmt.hardware import fastest_dtype
from scionmt.settings.system import Transformer
from scionmt.subwords.vocabulary import SPECIALS

DROPOUT = {"dropout": 0.1, "attention_dropout": 0.1, "feedforward_dropout": 0.1}
SMALL = Transformer(
    encoder_layers=3, decoder_layers=3, width=256, heads=4, feedforward=1024, **DROPOUT
)
BASE = Transformer(
    encoder_layers=6, decoder_layers=6, width=512, heads=8, feedforward=2048, **DROPOUT
)
BF16 = fastest_dtype(torch.device("cpu")) == torch.bfloat16


def eole_config(
    folder: Path, size: int, model: Transformer, batch: int = 2700, **training: object
) -> dict[str, Any]:
    """The same model and data, at the fastest settings that we found for eole."""
    write_lines(folder / "eole.vocabulary", map(str, range(len(SPECIALS), size)))
    sides = [
        [line.count(" ") + 2 for line in read_lines(folder / f"train.{end}")]
        for end in ("src", "tgt")
    ]
    # eole's batch size counts the longer side and its padding.
    longer = sum(max(source - 1, target + 1) for source, target in zip(*sides, strict=True)) / sum(
        sides[1]
    )
    return {
        "data": {"corpus": {"path_src": folder / "train.src", "path_tgt": folder / "train.tgt"}},
        "src_vocab": folder / "eole.vocabulary",
        "share_vocab": True,
        "src_vocab_size": size,
        "tgt_vocab_size": size,
        "seed": 1,
        "report_every": 10**6,
        "model": {
            "architecture": "transformer",
            "layers": model.encoder_layers,
            "hidden_size": model.width,
            "heads": model.heads,
            "transformer_ff": model.feedforward,
            "share_embeddings": True,
            "share_decoder_embeddings": True,
            "embeddings": {
                "word_vec_size": model.width,
                "position_encoding_type": "SinusoidalInterleaved",
            },
        },
        "training": {
            "model_path": folder / "eole",
            "save_checkpoint_steps": 0,
            "valid_steps": 10**6,
            "compute_dtype": "bf16" if BF16 else "fp32",
            "use_amp": False,
            "self_attn_backend": "pytorch",
            "log_attention_entropy": False,
            "num_workers": 0,
            "batch_type": "tokens",
            "batch_size": round(1.08 * batch * longer),
            "normalization": "tokens",
            "optim": "adam",
            "learning_rate": 0.0005,
            "adam_beta2": 0.98,
            "max_grad_norm": 0,
            "label_smoothing": 0.1,
            "param_init_method": "xavier_uniform",
            "dropout": [model.dropout],
            "attention_dropout": [model.attention_dropout],
            **training,
        },
    }


def transformer(
    text: Text, rounds: int, size: int, model: Transformer = SMALL, words: int = 0, steps: int = 24
) -> Measurement:
    folder, warm_up = text.segmented(size, words), max(5, steps // 2)
    config = eole_config(folder, size, model, train_steps=warm_up + steps)
    task = {"folder": folder, "size": size, "warm_up": warm_up, "steps": steps}
    recipe = {
        "model": model.model_dump(),
        "training": {"optimiser": "adam", "rate": 0.0005, "weight_decay": 0},
    }

    def peer() -> Measurement:
        done = worker("eole_train", {"config": config, "warm_up": warm_up}, peer=True)
        task["batch"] = done["batch"]
        return done

    result = compare(lambda: worker("train", task | {"recipe": recipe}), peer, "tokens/s", rounds)
    return result | {"batch_tokens": task["batch"]}


def gru(text: Text, rounds: int) -> Measurement:
    """Bardet et al.'s sizes: embeddings of 400, states of 800, 16k pieces, 32 sentences a batch."""
    size, folder = 16000, text.segmented(16000)
    write_lines(folder / "joey.vocabulary", map(str, range(len(SPECIALS), size)))
    vocabulary = {"level": "word", "voc_file": folder / "joey.vocabulary", "max_length": 200}
    stack = {
        "type": "recurrent",
        "rnn_type": "gru",
        "hidden_size": 800,
        "num_layers": 1,
        "dropout": 0.0,
    }
    embeddings = {"embedding_dim": 400, "scale": False}
    config = {
        "name": "gru",
        "joeynmt_version": "2.3.0",
        "model_dir": folder,
        "use_cuda": False,
        "data": {
            "train": folder / "train",
            "dev": folder / "dev",
            "dataset_type": "plain",
            "src": vocabulary | {"lang": "src"},
            "trg": vocabulary | {"lang": "tgt"},
        },
        "training": {
            "optimizer": "adam",
            "learning_rate": 1e-4,
            "batch_size": 32,
            "batch_type": "sentence",
            "clip_grad_norm": 5.0,
            "normalization": "tokens",
            "validation_freq": 10**6,
            "scheduling": "exponential",
            "epochs": 100,
        },
        "testing": {"eval_metrics": ["chrf"]},
        "model": {
            "encoder": stack | {"bidirectional": True, "embeddings": embeddings | {"dropout": 0.3}},
            "decoder": stack
            | {"attention": "bahdanau", "hidden_dropout": 0.3, "embeddings": embeddings},
        },
    }
    steps = {"warm_up": 5, "steps": 20}
    training = {
        "optimiser": "adam",
        "rate": 1e-4,
        "batch_sentences": 32,
        "clip": 5,
        "smoothing": 0,
        "weight_decay": 0,
    }
    task = {
        "folder": folder,
        "size": size,
        "recipe": {"model": {"architecture": "gru"}, "training": training},
    }

    def peer() -> Measurement:
        """In the faster of its precisions."""
        runs = (
            worker("joey_train", {"config": config, "bf16": narrow} | steps, peer=True)
            for narrow in {False, BF16}
        )
        return max(runs, key=lambda done: done["value"])

    return compare(lambda: worker("train", task | steps), peer, "tokens/s", rounds)
