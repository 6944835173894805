"""Batched beam search over any model's cached decoder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional as F

from scionmt.nmt.batching import BOS, EOS, by_padded_size
from scionmt.nmt.model import TranslationModel
from scionmt.nmt.packing import Packed
from scionmt.settings.system import Search


@dataclass(frozen=True)
class Hypothesis:
    ids: list[int]
    """Without EOS."""
    score: float
    """The log-probability, EOS included, over the length penalty."""


@torch.inference_mode()
def search(
    model: TranslationModel,
    sources: Sequence[Sequence[int]],
    settings: Search,
    banned: Sequence[int] = (),
) -> list[Hypothesis]:
    """The best translation of each source, in order. No translation is empty or has a banned id."""
    model.eval()
    lengths = np.array([len(source) for source in sources])
    order = np.argsort(lengths, kind="stable")
    found: dict[int, Hypothesis] = {}
    for run in by_padded_size(
        lengths[order], (4096 if model.device.type == "cpu" else 65536) // settings.beam
    ):
        batch = Packed.of([sources[i] for i in order[run]], model.device)
        found.update(zip(order[run], _beam_search(model, batch, settings, banned), strict=True))
    return [found[i] for i in range(len(sources))]


def _beam_search(
    model: TranslationModel, source: Packed, settings: Search, banned: Sequence[int]
) -> list[Hypothesis]:
    device, vocabulary = model.device, len(model.output_bias)
    decoding = model.start(source)
    limits = torch.as_tensor(2 * source.lengths + 10, device=device)
    if settings.max_pieces:
        limits.fill_(settings.max_pieces)
    never = torch.tensor(banned, dtype=torch.long, device=device)

    # Each sentence's best finished translation, by its place in the batch.
    best_scores = torch.full((source.sentences,), -math.inf, device=device)
    best_ids = torch.full((source.sentences, int(limits.max()) + 1), EOS, device=device)
    # The sentences still searched, and their open hypotheses: (B,), (B, K) and (B, K, length).
    live = torch.arange(source.sentences, device=device)
    scores = torch.zeros(source.sentences, 1, device=device)
    ids = torch.full((source.sentences, 1, 1), BOS, device=device)

    while len(live):
        sentences, width, length = ids.shape
        logits = F.linear(decoding.step(ids[:, :, -1]), model.output_weight, model.output_bias)
        steps = logits.log_softmax(1, dtype=torch.float32).index_fill_(1, never, -math.inf)
        ended = scores + steps[:, EOS].view(sentences, width)
        steps[:, EOS] = -math.inf
        # The best K overall are among each hypothesis's own best K.
        steps, pieces = steps.topk(min(settings.beam, vocabulary), sorted=False)
        totals = (scores.view(-1, 1) + steps).view(sentences, -1)
        scores, picks = totals.topk(min(settings.beam, totals.shape[1]))

        full = limits[live] < length
        penalty = length**settings.length_penalty
        if length > 1:
            # The likeliest ending counts if it would have earned a place in the beam.
            ending, which = ended.max(1)
            better = ((ending >= scores[:, -1]) | full) & (ending / penalty > best_scores[live])
            rows = better.nonzero()[:, 0]
            best_scores[live[rows]] = ending[rows] / penalty
            best_ids[live[rows], : length - 1] = ids[rows, which[rows], 1:]

        going = (~full & (scores[:, 0] / penalty > best_scores[live])).nonzero()[:, 0]
        picks, scores, live = picks[going], scores[going], live[going]
        origins = (going[:, None] * width + picks // pieces.shape[1]).flatten()
        chosen = pieces.view(sentences, -1)[going].gather(1, picks)
        ids = torch.cat(
            [ids.flatten(0, 1)[origins].view(*picks.shape, length), chosen[..., None]], 2
        )
        decoding.keep(origins, going if len(going) < sentences else None)

    return [
        Hypothesis(row[: row.index(EOS)], score)
        for row, score in zip(best_ids.tolist(), best_scores.tolist(), strict=True)
    ]
