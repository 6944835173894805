"""A training that is stopped and carried on ends with the bytes of an unbroken one."""

import random
import signal
from dataclasses import replace

import pytest
from safetensors.torch import save

from scionmt.errors import UserError
from tests.nmt.helpers import gru, transformer
from tests.nmt.test_trainer import train, trainer_for

DROPPING = transformer(dropout=0.1, attention_dropout=0.1, feedforward_dropout=0.1, tying="none")


class Killed(Exception):
    pass


def result(folder, architecture, stop=None, how=None, **training):
    trainer = trainer_for(architecture, pairs=200, steps=24, validate_every=3, **training)

    def report(share, words):
        if trainer.step == stop:
            how()

    outcome, _ = train(trainer, folder, report)
    return save(trainer.state()), [replace(point, seconds=0) for point in outcome.curve]


def kill():
    raise Killed


@pytest.mark.parametrize(
    ("architecture", "training"),
    [
        (DROPPING, {}),
        (DROPPING, {"optimiser": "lazy_adam", "precision": "float16"}),
        (gru(dropout=0.2), {"optimiser": "adam"}),
    ],
)
def test_killed_at_random_and_with_a_damaged_snapshot(tmp_path, architecture, training):
    unbroken = result(tmp_path / "whole", architecture, **training)
    training = training | {"save_seconds": 0}
    for stop in sorted(random.Random(1).sample(range(4, 25), 4)):
        with pytest.raises(Killed):
            result(tmp_path, architecture, stop, kill, **training)
        older, newest = sorted(tmp_path.glob("resume/*"))
        assert (int(older.name[:9]), int(newest.name[:9])) == (stop - 2, stop - 1)
    content = bytearray(newest.read_bytes())
    content[-9] ^= 1
    newest.write_bytes(content)
    assert result(tmp_path, architecture, 1, kill, **training) == unbroken
    assert not list(tmp_path.glob("resume/*"))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_saves_at_once(tmp_path, number):
    handler = signal.getsignal(number)
    with pytest.raises(UserError, match="stopped at step 10"):
        result(tmp_path, DROPPING, 10, lambda: signal.raise_signal(number))
    assert signal.getsignal(number) is handler
    assert result(tmp_path, DROPPING, 10, kill) == result(tmp_path / "whole", DROPPING)
