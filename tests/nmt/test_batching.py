from collections import Counter

import numpy as np
import pytest

from scionmt.errors import UserError
from scionmt.nmt import batching
from scionmt.nmt.batching import BOS, EOS, Bitext, PooledBatches, whole
from scionmt.settings.system import Training
from tests.nmt.helpers import CPU, batch_of, sentences


def bitext(count, first=100, **options):
    """Pair i is its own number, repeated."""
    rows = [[first + i] * (1 + i % 11) for i in range(count)]
    return Bitext(sentences(rows), sentences(rows), **options)


def numbers(batches):
    return [int(n) for b in batches for n in b.labels[np.cumsum(b.target.lengths) - 2]]


def epoch(source, number=0):
    steps = range(number * source.steps_per_epoch, (number + 1) * source.steps_per_epoch)
    return [batch for step in steps for batch in source.batches(step, CPU)]


@pytest.fixture(params=[100, 200_000], autouse=True)
def pool_size(request, monkeypatch):
    monkeypatch.setattr(batching, "_POOL_PAIRS", request.param)


def test_layout():
    batch = batch_of([[5, 6], [7]], [[8], [9, 10]])
    assert batch.source.ids[:5].tolist() == [5, 6, EOS, 7, EOS]
    assert batch.target.ids[:5].tolist() == [BOS, 8, BOS, 9, 10]
    assert batch.labels[:6].tolist() == [8, EOS, 9, 10, EOS, -1]
    (tagged,) = whole([bitext(2, tags=(3, 4))], 100, CPU)
    assert tagged.source.ids[:9].tolist() == [3, 4, 100, EOS, 3, 4, 101, 101, EOS]


def test_an_epoch_holds_each_pair_as_often_as_its_weight():
    data = [bitext(500), bitext(50, 1000, weight=3), bitext(400, 2000, weight=0.5)]
    source = PooledBatches(data, Training(batch_tokens=128, accumulate=2), seed=1)
    batches = epoch(source)
    seen = Counter(numbers(batches))
    assert [seen[n] for n in range(100, 600)] == [1] * 500
    assert [seen[n] for n in range(1000, 1050)] == [3] * 50
    assert sum(seen[n] for n in range(2000, 2400)) == pytest.approx(200, abs=9)
    assert np.mean([batch.target.count for batch in batches]) == pytest.approx(128, rel=0.15)
    assert numbers(epoch(source, 1)) != numbers(batches)


def test_batches_are_a_function_of_seed_step_and_rank():
    def source(seed=1, **share):
        return PooledBatches([bitext(500)], Training(batch_tokens=64, accumulate=4), seed, **share)

    walked = source()
    in_order = [numbers(walked.batches(step, CPU)) for step in range(40)]
    for step in (39, 3, 17):
        assert (
            numbers(source().batches(step, CPU))
            == in_order[step]
            != numbers(source(2).batches(step, CPU))
        )
        shares = [
            n for rank in (0, 1) for n in numbers(source(rank=rank, ranks=2).batches(step, CPU))
        ]
        assert sorted(shares) == sorted(in_order[step])


def test_batches_in_sentences_and_length_limits():
    source = PooledBatches(
        [bitext(880)], Training(batch_sentences=16, min_pieces=3, max_pieces=10), 1
    )
    batches = epoch(source)
    assert (source.pairs, source.left_out) == (640, 240)
    assert sorted(numbers(batches)) == [100 + i for i in range(880) if 3 <= 1 + i % 11 <= 10]
    assert all(14 <= batch.target.sentences <= 17 for batch in batches)
    with pytest.raises(UserError, match="none of the 9 pairs"):
        PooledBatches([bitext(9)], Training(min_pieces=50), 1)


def test_a_step_in_a_pool_with_no_usable_pair_still_has_a_batch():
    # The short pairs lie at just the stride of the pools.
    rows = [[7] * (1 if i % 3 == 0 else 9) for i in range(900)]
    source = PooledBatches([Bitext(sentences(rows), sentences(rows))], Training(max_pieces=5), 1)
    assert all(batch.target.longest == 2 for batch in epoch(source))
