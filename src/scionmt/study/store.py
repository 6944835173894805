"""What is going on in the store: which jobs are running, and which no study uses."""

import fcntl
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from scionmt.errors import UserError
from scionmt.files import read_lines, write_lines
from scionmt.study.jobs import RESULTS, STORE
from scionmt.study.specs import KINDS

_USES = ".jobs/uses.txt"


def try_lock(stream: IO[str], kind: int = fcntl.LOCK_EX) -> bool:
    """The lock lasts while the file is open, so it ends with the process, however that ends."""
    try:
        fcntl.flock(stream, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Hold a folder."""
    with (folder / ".lock").open("a") as lock:
        if not try_lock(lock):
            time.sleep(0.2)  # it may only be `is_running`, looking
            if not try_lock(lock):
                raise UserError(f"another process is working in {folder}")
        yield


def is_running(folder: Path) -> bool:
    try:
        with (folder / ".lock").open() as lock:
            return not try_lock(lock, fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


def record_uses(study: Path, folders: Iterable[Path]) -> None:
    write_lines(study / _USES, map(str, folders))


def unused(also_used: Iterable[Path]) -> list[Path]:
    """Jobs that no study in `results` needed when it last ran, or links to."""
    recorded = (Path(line) for path in RESULTS.glob(f"*/{_USES}") for line in read_lines(path))
    paths = [path.resolve() for path in (*also_used, *recorded, *RESULTS.glob("*/models/*"))]
    used = {folder for path in paths for folder in (path, *path.parents)}
    jobs = (job for kind in KINDS for job in STORE.glob(f"{kind}/*") if job.is_dir())
    return sorted(job for job in jobs if job.resolve() not in used and not is_running(job))
