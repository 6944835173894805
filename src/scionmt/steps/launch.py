"""Giving a job GPUs of its own, and starting the processes that share one training."""

import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from scionmt.errors import UserError
from scionmt.study.jobs import STORE
from scionmt.study.store import try_lock

MEMBER = "--member"
_VISIBLE = "CUDA_VISIBLE_DEVICES"


def visible_gpus() -> list[str]:
    import torch

    count = torch.cuda.device_count()  # this leaves CUDA uninitialised, so it can still be narrowed
    names = os.environ[_VISIBLE].split(",") if _VISIBLE in os.environ else map(str, range(count))
    return list(names)[:count]


@contextmanager
def own_gpus(count: int | None) -> Iterator[None]:
    """Wait for this many GPUs that no other job here has, and hide the rest."""
    if count == 0:
        os.environ[_VISIBLE] = ""
    if not count or not (gpus := visible_gpus()):
        yield
        return
    if count > len(gpus):
        raise UserError(f"processes: {count} need a GPU each, but there are {len(gpus)}")
    # Each Slurm job numbers its own GPUs from 0.
    folder = STORE / "gpus" / f"{socket.gethostname()}.{os.environ.get('SLURM_JOB_ID', '')}"
    folder.mkdir(parents=True, exist_ok=True)
    while True:
        with ExitStack() as held:
            taken: list[str] = []
            for gpu in gpus:
                lock = held.enter_context((folder / gpu.replace("/", "_")).open("a"))
                if len(taken) < count and try_lock(lock):
                    os.set_inheritable(lock.fileno(), True)  # for torchrun, which replaces us
                    taken.append(gpu)
            if len(taken) == count:
                os.environ[_VISIBLE] = ",".join(taken)
                yield
                return
        time.sleep(0.5)


def start_team(folder: Path, request: dict[str, Any]) -> None:
    """Become torchrun or, for several nodes, the srun that starts it on each."""
    processes, nodes = request["processes"], request["nodes"]
    threads = str(max(1, request["threads"] // processes))
    os.environ.update(OMP_NUM_THREADS=threads, MKL_NUM_THREADS=threads)
    command = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={processes}"]
    if nodes == 1:
        command += ["--standalone", "--local-addr=127.0.0.1"]
    elif job := os.environ.get("SLURM_JOB_ID"):
        meeting = f"{socket.gethostname()}:{20000 + int(job) % 10000}"
        spread = [f"--nodes={nodes}", f"--ntasks={nodes}", f"--cpus-per-task={request['threads']}"]
        command = ["srun", *spread, *command, f"--nnodes={nodes}", f"--rdzv-id={job}"]
        command += ["--rdzv-backend=c10d", f"--rdzv-endpoint={meeting}"]
    else:
        raise UserError(f"nodes: {nodes} nodes need Slurm. Add --profile profiles/slurm.")
    with own_gpus(request["gpus"]):
        os.execvp(command[0], [*command, "-m", "scionmt.steps", str(folder), MEMBER])
