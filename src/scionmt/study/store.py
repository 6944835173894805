"""What is going on in the store: which jobs are running, and which no study uses."""

import fcntl
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scionmt.errors import UserError
from scionmt.files import read_lines, write_lines
from scionmt.study.jobs import RESULTS, STORE
from scionmt.study.specs import KINDS

_USES = ".jobs/uses.txt"


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Hold a job's folder. The lock ends with the process, however that ends."""
    with (folder / ".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"another process is working in {folder}") from None
        yield


def is_running(folder: Path) -> bool:
    if not (folder / ".lock").exists():
        return False
    try:
        with working_in(folder):
            return False
    except UserError:
        return True


def record_uses(study: Path, folders: Iterable[Path]) -> None:
    write_lines(study / _USES, map(str, folders))


def unused(also_used: Iterable[Path]) -> list[Path]:
    """Jobs that no study in `results` needed when it last ran, or links to."""
    recorded = (Path(line) for path in RESULTS.glob(f"*/{_USES}") for line in read_lines(path))
    paths = [path.resolve() for path in (*also_used, *recorded, *RESULTS.glob("*/models/*"))]
    used = {folder for path in paths for folder in (path, *path.parents)}
    jobs = (job for kind in KINDS for job in STORE.glob(f"{kind}/*") if job.is_dir())
    return sorted(job for job in jobs if job.resolve() not in used and not is_running(job))
