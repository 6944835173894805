"""The processes that share one training. Alone, a process is a team of one."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, distributed


@contextmanager
def joined() -> Iterator[None]:
    """For a process that torchrun started."""
    if gpus := torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    # Counts travel by gloo, so that agreeing on them never waits for a GPU.
    distributed.init_process_group("cpu:gloo,cuda:nccl" if gpus else "gloo")
    try:
        yield
    finally:
        distributed.destroy_process_group()


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def total(*numbers: float) -> list[float]:
    """Each number summed over the team."""
    if size() == 1:
        return list(numbers)
    sums = torch.tensor(numbers, dtype=torch.float64)
    distributed.all_reduce(sums)
    return sums.tolist()


def wait() -> None:
    """Until every member has come here."""
    total(0)  # a barrier would use the GPUs


def sum_gradients(weights: Iterable[Tensor], loss: Tensor) -> None:
    """Give every member the team's gradients and loss, in one exchange."""
    if size() == 1:
        return
    parts = [loss]
    for weight in weights:
        weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad
        parts.append(weight.grad)
    flat = torch.cat([part.flatten() for part in parts])
    distributed.all_reduce(flat)
    for part, summed in zip(parts, flat.split([part.numel() for part in parts]), strict=True):
        part.copy_(summed.view_as(part))
