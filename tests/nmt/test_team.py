"""Several gloo processes train as one does."""

import torch
from torch import distributed, multiprocessing

from scionmt.nmt import team
from scionmt.nmt.batching import PooledBatches
from scionmt.nmt.checkpoints import load_tensors, save_tensors
from scionmt.nmt.trainer import Trainer
from scionmt.settings.system import Training
from tests.nmt.helpers import gru, random_model, transformer
from tests.nmt.test_trainer import reversal

# One batch, batches that don't go round, and a batch too small to share.
CASES = [
    (transformer(), {"accumulate": 1}),
    (transformer(tying="none"), {"accumulate": 3, "clip": 0.1}),
    (gru(), {"batch_sentences": 1, "optimiser": "lazy_adam"}),
]


def outcome(architecture, training):
    settings = Training(batch_tokens=64, precision="float32", warmup=0, **training)
    batches = PooledBatches([reversal(200, 1)[1]], settings, 1, team.rank(), team.size())
    model = random_model(architecture)
    trainer = Trainer(model, batches, settings, 1)
    found = {"loss": trainer.accumulate()}
    found |= {f"{name} gradient": each.grad.clone() for name, each in model.named_parameters()}
    trainer.optimisers.step(0.001)
    return found | model.weights() | {"tokens": torch.tensor(trainer.tokens)}


def member(rank, folder):
    distributed.init_process_group("gloo", f"file://{folder}/meeting", rank=rank, world_size=2)
    for number, case in enumerate(CASES):
        save_tensors(folder / f"{number}.{rank}", outcome(*case))
    distributed.destroy_process_group()


def test_two_processes_make_the_update_of_one(tmp_path):
    multiprocessing.spawn(member, [tmp_path], nprocs=2)
    for number, case in enumerate(CASES):
        first, second = (load_tensors(tmp_path / f"{number}.{rank}") for rank in (0, 1))
        alone = outcome(*case)
        for name, expected in alone.items():
            assert first[name].equal(second[name]), name
            # Adam blows up a gradient that is nothing but rounding, as a key's bias has.
            real = alone.get(f"{name} gradient", torch.ones_like(expected)).abs() > 1e-6
            torch.testing.assert_close(first[name][real], expected[real], atol=2e-5, rtol=1e-5)
