import numpy as np
import pytest
import torch

from scionmt.nmt.architectures import build_model
from scionmt.nmt.batching import Bitext, Sentences, make_batch
from scionmt.settings.system import Gru, Transformer

CPU = torch.device("cpu")
DEVICES = [
    CPU,
    pytest.param(
        torch.device("cuda"),
        marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"),
    ),
]
PIECES = 23


def transformer(**changes):
    small = {
        "encoder_layers": 2,
        "decoder_layers": 2,
        "width": 16,
        "heads": 4,
        "feedforward": 24,
        "dropout": 0,
    }
    return Transformer(**small | changes)


def gru(**changes):
    return Gru(**{"embedding": 10, "hidden": 12, "dropout": 0} | changes)


def random_model(settings, sizes=(PIECES, PIECES), seed=0):
    """No weight is left at zero or one, where it would hide a mistake."""
    torch.manual_seed(seed)
    model = build_model(settings, sizes)
    for weight in model.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    return model


def sentences(rows):
    return Sentences(np.concatenate(rows).astype(np.uint16), np.cumsum([0, *map(len, rows)]))


def random_rows(count, seed, longest=9):
    random = np.random.default_rng(seed)
    return [
        random.integers(4, PIECES, random.integers(1, longest + 1)).tolist() for _ in range(count)
    ]


def batch_of(sources, targets, device=CPU):
    pairs = np.stack([np.zeros(len(sources), int), np.arange(len(sources))])
    return make_batch([Bitext(sentences(sources), sentences(targets))], pairs, device)
