import pytest
import torch

from scionmt.errors import UserError
from scionmt.nmt.architectures import build_model
from scionmt.nmt.batching import BOS, EOS, PAD, Bitext, PooledBatches, Prefetched, whole
from scionmt.nmt.checkpoints import load_tensors
from scionmt.nmt.course import Course
from scionmt.nmt.keeping import tidy
from scionmt.nmt.search import search
from scionmt.nmt.trainer import Trainer, set_prior
from scionmt.settings.system import Search, Training
from tests.nmt.helpers import CPU, DEVICES, PIECES, gru, random_rows, sentences, transformer


def reversal(count, seed):
    rows = random_rows(count, seed, longest=6)
    return rows, Bitext(sentences(rows), sentences([row[::-1] for row in rows]))


def trainer_for(architecture=None, device=CPU, pairs=3000, seed=1, **training):
    settings = Training(**{"batch_tokens": 512} | training)
    torch.manual_seed(seed)
    model = build_model(architecture or transformer(dropout=0.1), (PIECES, PIECES)).to(device)
    return Trainer(model, PooledBatches([reversal(pairs, 1)[1]], settings, seed), settings, seed)


def train(trainer, folder, report=lambda share, words: None):
    dev = list(whole([reversal(50, 2)[1]], 512, trainer.model.device))
    course = Course(trainer, dev, folder)
    outcome = course.run(report)
    tidy(folder, [path.name for path in outcome.scored])
    return outcome, dev


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("architecture", "training"),
    [
        (
            transformer(width=48, feedforward=96, dropout=0.05, attention_dropout=0.05),
            {"rate": 0.01},
        ),
        (
            transformer(width=48, norm="post", tying="none"),
            {"optimiser": "lazy_adam", "rate": 0.006, "precision": "float32"},
        ),
        (
            gru(embedding=24, hidden=48, dropout=0.05),
            {"optimiser": "adam", "rate": 0.01, "clip": 5},
        ),
    ],
)
def test_learns_to_reverse(tmp_path, architecture, training, device):
    trainer = trainer_for(architecture, device, steps=450, **training)
    train(trainer, tmp_path)
    rows = reversal(100, 3)[0]
    found = search(trainer.model, [[*row, EOS] for row in rows], Search(), [PAD, BOS])
    assert sum(best.ids == row[::-1] for best, row in zip(found, rows, strict=True)) >= 85


def test_same_seed_same_weights(tmp_path):
    def weights(seed):
        trainer = trainer_for(steps=8, seed=seed)
        train(trainer, tmp_path)
        return torch.cat([each.flatten() for each in trainer.model.weights().values()])

    assert weights(1).equal(weights(1))
    assert not weights(1).equal(weights(2))


@pytest.mark.parametrize("by_accuracy", [False, True])
def test_early_stopping_leaves_the_best_weights(tmp_path, by_accuracy):
    stopping = {"validate_every": 5, "patience": 3, "average": 1, "by_accuracy": by_accuracy}
    trainer = trainer_for(pairs=12, steps=2000, rate=0.02, warmup=0, **stopping)
    outcome, dev = train(trainer, tmp_path)
    merits = [point.dev_accuracy if by_accuracy else -point.dev_loss for point in outcome.curve]
    best = outcome.curve[-4]
    assert outcome.stopped_early
    assert merits[-4] == max(merits)
    assert (outcome.dev_loss, best.dev_accuracy) == trainer.validate(dev)
    assert not list(tmp_path.rglob("*.safetensors"))


def test_by_default_a_rising_loss_stops_nothing_while_accuracy_rises(tmp_path):
    trainer = trainer_for(steps=8, validate_every=1, patience=2, average=1)
    trainer.validate = lambda dev: (3 + trainer.step, trainer.step / 10)
    outcome, _ = train(trainer, tmp_path)
    assert (outcome.stopped_early, outcome.dev_loss) == (False, 11)


def test_the_prior_is_each_pieces_frequency():
    model = trainer_for(pairs=1).model
    text = sentences([[4, 4, 5], [4]])
    set_prior(model, [Bitext(text, text, weight=2)])
    counts = torch.ones(PIECES).index_put_([torch.tensor([2, 4, 5])], torch.tensor([5.0, 7, 3]))
    torch.testing.assert_close(model.output_bias.softmax(0), counts / counts.sum())


def test_averaging_and_end_of_epoch_checkpoints(tmp_path):
    trainer = trainer_for(epochs=6, validate_every="epoch", average=3, score_last=4)
    losses = iter([3, 2, 1, 2, 2, 2, 0.5])  # each epoch's, then the average's
    trainer.validate = lambda dev: (next(losses), 0)
    outcome, _ = train(trainer, tmp_path)
    assert [point.epoch for point in outcome.curve] == [1, 2, 3, 4, 5, 6]
    assert [int(path.stem) for path in outcome.scored] == [
        point.step for point in outcome.curve[2:]
    ]
    assert outcome.averaged
    last = [load_tensors(path) for path in outcome.scored[1:]]
    expected = {name: sum(each[name] for each in last) / 3 for name in last[0]}
    torch.testing.assert_close(trainer.model.weights(), expected)


def test_budget_is_the_first_limit():
    assert trainer_for(steps=100, tokens=5120).last_step in (10, 11)
    assert trainer_for(steps=7, tokens=5120, epochs=1).last_step == 7
    assert trainer_for().last_step == 3000


def test_accumulation_equals_one_large_batch():
    def first_gradients(**training):
        trainer = trainer_for(transformer(), pairs=60, precision="float32", **training)
        assert trainer.source.steps_per_epoch == 1
        trainer.accumulate()
        return [weight.grad for weight in trainer.model.parameters()]

    torch.testing.assert_close(first_gradients(batch_tokens=100, accumulate=3), first_gradients())


def test_smoothing_over_the_wrong_pieces():
    trainer = trainer_for(transformer(), precision="float32", smoothing=0.2, smoothing_over="wrong")
    model, (batch,) = trainer.model, trainer.source.batches(0, CPU)
    logits = (model(batch.source, batch.target) @ model.output_weight.T + model.output_bias)[
        : batch.target.count
    ]
    target = torch.full_like(logits, 0.2 / (PIECES - 1)).scatter(
        1, batch.labels[: len(logits), None], 0.8
    )
    expected = -(target * logits.log_softmax(1)).sum().item()
    assert trainer.update().item() == pytest.approx(expected, rel=1e-5)


def test_divergence_is_reported(tmp_path):
    with pytest.raises(UserError, match="not finite"):
        train(trainer_for(steps=10, rate=1e30), tmp_path)


@pytest.mark.parametrize("device", DEVICES)
def test_float16_trains_like_float32_and_survives_an_overflow(device):
    losses = {}
    for precision in ("float32", "float16"):
        trainer = trainer_for(transformer(), device, steps=30, precision=precision)
        if trainer._scale:
            trainer._scale.factor.fill_(2.0**24)
        losses[precision] = [trainer.update().item() for _ in range(30)][-1]
    assert trainer._scale.factor < 2.0**24
    assert losses["float16"] == pytest.approx(losses["float32"], rel=0.05)


def test_a_cpu_without_bfloat16_does_not_emulate_it(monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    trainer = trainer_for()
    with torch.profiler.profile(record_shapes=True) as profile:
        trainer.update()
    types = {kind for event in profile.events() for kind in event.input_dtypes}
    assert "float" in types
    assert "c10::BFloat16" not in types


def test_prefetching_gives_the_same_batches():
    source = trainer_for().source
    ahead = Prefetched(trainer_for().source)
    for step in (0, 1, 2, 50, 51):
        assert ahead.batches(step, CPU)[0].labels.equal(source.batches(step, CPU)[0].labels)
