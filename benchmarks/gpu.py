"""Check the GPU path against the CPU, and time it beside a plain nn.Transformer loop.

`python -m benchmarks.gpu` needs neither Snakemake nor a corpus: its sentences are random ids with
a natural spread of lengths and frequencies.
"""

import copy
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from scionmt.errors import UserError, messages
from scionmt.nmt.architectures import build_model
from scionmt.nmt.batching import BOS, EOS, PAD, Batch, Bitext, PooledBatches, Sentences
from scionmt.nmt.hardware import best_device, computing_in, fastest_dtype
from scionmt.nmt.search import search
from scionmt.nmt.trainer import Trainer
from scionmt.nmt.transformer import position_table
from scionmt.settings.system import Gru, Model, Search, Training, Transformer

DROPOUT = {"attention_dropout": 0.1, "feedforward_dropout": 0.1}
BASE = {"encoder_layers": 6, "decoder_layers": 6, "width": 512, "heads": 8, "feedforward": 2048}
WARM_UP, STEPS = 15, 60


def random_text(pieces: int, pairs: int = 60_000) -> Bitext:
    random = np.random.default_rng(1)
    typical = random.lognormal(3.1, 0.5, pairs)

    def side() -> Sentences:
        lengths = (typical * random.lognormal(0, 0.15, pairs)).astype(int).clip(1, 100)
        ids = 3 + (pieces - 3.0) ** random.random(lengths.sum())
        return Sentences(ids.astype(np.int32), np.append(0, lengths.cumsum()))

    return Bitext(side(), side())


def check(settings: Model, precision: str, tolerance: float) -> str:
    """Loss, gradients and translations beside the CPU's in float32, and no wait for the GPU."""
    text, device = random_text(500, 200), best_device()
    torch.manual_seed(1)
    model = build_model(settings, (500, 500))

    def trainer(place: torch.device, precision: str) -> Trainer:
        training = Training.model_validate(
            {"batch_tokens": 1024, "precision": precision, "clip": 5}
        )
        return Trainer(
            copy.deepcopy(model).to(place), PooledBatches([text], training, 1), training, 1
        )

    def gradient(trainer: Trainer) -> Tensor:
        loss = trainer.accumulate()
        parts = [p.grad.flatten() for p in trainer.model.parameters() if p.grad is not None]
        return torch.cat([loss[None] / trainer.tokens / 100, *parts]).cpu()

    cpu, gpu = trainer(torch.device("cpu"), "float32"), trainer(device, precision)
    sources = [[*text.source.ids[start : start + 6].tolist(), EOS] for start in range(0, 96, 6)]
    ours, theirs = (
        search(each.model, sources, Search(max_pieces=8), [PAD, BOS]) for each in (gpu, cpu)
    )
    score_gap = max(abs(one.score - other.score) for one, other in zip(ours, theirs, strict=True))
    expected = gradient(cpu)
    error = float((gradient(gpu) - expected).norm() / expected.norm())
    verdict = f"{settings.architecture}, {precision}: gradient off the CPU's by {error:.1e}"
    verdict += f", search by {score_gap:.1e}"
    if not (error < tolerance and score_gap < 1e-3):
        raise UserError(verdict)
    for _ in range(WARM_UP):
        gpu.update()
    torch.cuda.set_sync_debug_mode("error")
    for _ in range(5):
        gpu.update()
    torch.cuda.set_sync_debug_mode("default")
    return f"{verdict}, no synchronisation"


class Plain(nn.Module):
    """The same Transformer as a tutorial would write it."""

    def __init__(self, settings: Transformer, pieces: int) -> None:
        super().__init__()
        self.embedding, self.output = (
            nn.Embedding(pieces, settings.width),
            nn.Linear(settings.width, pieces),
        )
        self.output.weight = nn.init.normal_(self.embedding.weight, std=settings.width**-0.5)
        sizes = (
            settings.width,
            settings.heads,
            settings.encoder_layers,
            settings.decoder_layers,
            settings.feedforward,
        )
        self.layers = nn.Transformer(*sizes, settings.dropout, batch_first=True, norm_first=True)
        self.dropout, self.settings = nn.Dropout(settings.dropout), settings

    def forward(self, source: Tensor, target: Tensor, labels: Tensor) -> Tensor:
        def embed(ids: Tensor) -> Tensor:
            length, width = ids.shape[1], self.embedding.embedding_dim
            return self.dropout(
                self.embedding(ids) * width**0.5
                + position_table(length, self.settings, ids.device)[:length]
            )

        future = nn.Transformer.generate_square_subsequent_mask(target.shape[1], target.device)
        padding = {"src_key_padding_mask": source == PAD, "memory_key_padding_mask": source == PAD}
        hidden = self.layers(
            embed(source), embed(target), tgt_mask=future, tgt_is_causal=True, **padding
        )
        return nn.functional.cross_entropy(
            self.output(hidden).flatten(0, 1),
            labels.flatten(),
            ignore_index=PAD,
            label_smoothing=0.1,
        )


def _padded(batch: Batch) -> list[Tensor]:
    sides = (
        (batch.source, batch.source.ids),
        (batch.target, batch.target.ids),
        (batch.target, batch.labels),
    )
    return [
        nn.utils.rnn.pad_sequence(list(ids[: side.count].split(side.lengths.tolist())), True, PAD)
        for side, ids in sides
    ]


def timed(step: Callable[[int], int]) -> str:
    """`step` gives its number of target tokens."""
    for number in range(WARM_UP):
        step(number)
    torch.cuda.synchronize()
    torch.cuda.reset_peak_memory_stats()
    began = time.perf_counter()
    tokens = sum(map(step, range(WARM_UP, WARM_UP + STEPS)))
    torch.cuda.synchronize()
    speed, peak = tokens / (time.perf_counter() - began), torch.cuda.max_memory_allocated()
    return f"{speed:,.0f} tokens/s in {peak / 2**20:,.0f} MB"


def time_ours(settings: Model, pieces: int, training: Training) -> str:
    model = build_model(settings, (pieces, pieces)).to(best_device())
    trainer = Trainer(model, PooledBatches([random_text(pieces)], training, 1), training, 1)

    def step(_: int) -> int:
        before = trainer.tokens
        trainer.update()
        return trainer.tokens - before

    return timed(step)


def time_plain(settings: Transformer, pieces: int, training: Training) -> str:
    """On our batches, which are padded and on the GPU before its clock starts."""
    device, source = best_device(), PooledBatches([random_text(pieces)], training, 1)
    batches = [source.batches(number, device)[0] for number in range(WARM_UP + STEPS)]
    tensors, model = list(map(_padded, batches)), Plain(settings, pieces).to(device)
    optimiser = torch.optim.Adam(model.parameters(), 1e-4, fused=True)

    def step(number: int) -> int:
        with computing_in(fastest_dtype(device), device):
            loss = model(*tensors[number])
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        return batches[number].target.count

    return timed(step)


def main() -> None:
    if not torch.cuda.is_available():
        raise UserError("this torch sees no CUDA device")
    print(
        f"{torch.cuda.get_device_name()}, torch {torch.__version__}, {fastest_dtype(best_device())}"
    )
    for settings in (
        Transformer(dropout=0, init="glorot"),
        Gru(embedding=64, hidden=96, dropout=0),
    ):
        for precision, tolerance in (("float32", 2e-3), ("auto", 0.08), ("float16", 0.03)):
            print(check(settings, precision, tolerance), flush=True)
    cases: list[tuple[str, dict[str, Any], int, int]] = [
        ("3+3, d=256", {}, 8000, 4096),
        ("3+3, d=256", {}, 64000, 16384),
        ("6+6, d=512", BASE, 32000, 4096),
        ("6+6, d=512", BASE, 64000, 25000),
    ]
    for name, sizes, pieces, tokens in cases:
        model, training = (
            Transformer(**sizes | DROPOUT),
            Training(optimiser="adam", batch_tokens=tokens, weight_decay=0),
        )
        ours, plain = time_ours(model, pieces, training), time_plain(model, pieces, training)
        print(
            f"{name}, {pieces} pieces, {tokens} tokens a batch: ours {ours}; plain {plain}",
            flush=True,
        )
    training = Training(optimiser="adam", batch_sentences=32, clip=5)
    print(f"Bardet et al.'s GRU: {time_ours(Gru(), 16000, training)}")


if __name__ == "__main__":
    with messages():
        main()
