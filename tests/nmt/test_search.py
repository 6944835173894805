import itertools
import math

import pytest
import torch
from torch.nn import functional as F

from scionmt.nmt.batching import BOS, EOS, PAD
from scionmt.nmt.packing import Packed
from scionmt.nmt.search import search
from scionmt.settings.system import Search
from tests.nmt.helpers import DEVICES, gru, random_model, random_rows, transformer


@torch.no_grad()
def log_probabilities(model, source, prefix):
    """For each position of the prefix, without any cache."""
    hidden = model(Packed.of([source], model.device), Packed.of([[BOS, *prefix]], model.device))
    return (
        F.linear(hidden[: len(prefix) + 1], model.output_weight, model.output_bias)
        .log_softmax(1)
        .tolist()
    )


def plain_beam_search(model, source, settings):
    beam, best = [(0.0, [])], (-math.inf, [])
    limit = settings.max_pieces or 2 * len(source) + 10
    for length in itertools.count(1):
        steps = [(total, ids, log_probabilities(model, source, ids)[-1]) for total, ids in beam]
        longer = [
            (total + p, [*ids, i])
            for total, ids, row in steps
            for i, p in enumerate(row)
            if i > EOS
        ]
        beam = sorted(longer, reverse=True)[: settings.beam]
        ending, ids = max((total + row[EOS], ids) for total, ids, row in steps)
        penalty = length**settings.length_penalty
        if ids and (ending >= beam[-1][0] or length > limit):
            best = max(best, (ending / penalty, ids))
        if length > limit or beam[0][0] / penalty <= best[0]:
            return best
    raise AssertionError


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "architecture", [transformer(tying="none"), transformer(norm="post", tying="none"), gru()]
)
@pytest.mark.parametrize(
    "settings", [Search(beam=1), Search(beam=3), Search(beam=4, length_penalty=0, max_pieces=5)]
)
def test_cached_batched_search_equals_uncached(architecture, settings, device):
    model = random_model(architecture).to(device)
    model.output_bias.data[EOS] += 0.7
    sources = [[*row, EOS] for row in random_rows(8, 3, longest=5)]
    found = search(model, sources, settings, banned=[PAD, BOS])
    for source, hypothesis in zip(sources, found, strict=True):
        score, ids = plain_beam_search(model, source, settings)
        assert (hypothesis.ids, hypothesis.score) == (ids, pytest.approx(score, abs=1e-3))


def test_a_beam_as_wide_as_the_space_finds_the_likeliest_translation():
    model, source = random_model(transformer(), (6, 6)), [4, 5, 3, EOS]

    def total(ids):
        return sum(
            row[i]
            for row, i in zip(log_probabilities(model, source, ids), [*ids, EOS], strict=True)
        )

    candidates = [list(ids) for n in (1, 2, 3) for ids in itertools.product((3, 4, 5), repeat=n)]
    (found,) = search(model, [source], Search(beam=200, length_penalty=0, max_pieces=3), [PAD, BOS])
    assert found.ids == max(candidates, key=total)
