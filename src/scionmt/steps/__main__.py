"""`python -m scionmt.steps FOLDER` runs the job described in FOLDER/job.json."""

import importlib
import resource
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from scionmt.errors import UserError, messages
from scionmt.files import read_json, remove_parts, write_json
from scionmt.progress import PROGRESS
from scionmt.steps import launch
from scionmt.steps.environment import environment
from scionmt.study.jobs import JOB, STORE, read_spec
from scionmt.study.specs import SUMMARY, Spec
from scionmt.study.store import working_in


def _work(spec: Spec, folder: Path) -> dict[str, Any]:
    try:
        return importlib.import_module(f"scionmt.steps.{spec.kind}").run(spec, folder) or {}
    except (MemoryError, RuntimeError) as error:
        # For the CPU, torch has no exception of its own.
        signs = ("out of memory", "can't allocate memory", "bad_alloc")
        if isinstance(error, RuntimeError) and not any(sign in str(error) for sign in signs):
            raise
        advice = ", or halve training.batch_tokens and double training.accumulate"
        raise UserError(f"out of memory. Run fewer jobs at once{advice * spec.trains}.") from None


def run(folder: Path, gpus: Callable[[], AbstractContextManager[object]] = nullcontext) -> None:
    spec = read_spec(folder)
    if not folder.resolve().is_relative_to(STORE.resolve()):
        # This job overwrites its predecessor's files, which therefore is no longer done.
        for older in set(folder.parent.glob("key-*")) - {folder}:
            (older / SUMMARY).unlink(missing_ok=True)
            shutil.rmtree(older)
    with messages(spec.subject), working_in(folder), gpus():
        began = time.monotonic()
        remove_parts(folder)
        try:
            summary = _work(spec, folder)
        finally:
            (folder / PROGRESS).unlink(missing_ok=True)
        seconds = time.monotonic() - began + summary.pop("earlier_seconds", 0)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            2**20 if sys.platform == "darwin" else 2**10
        )
        cost = {"seconds": round(seconds, 2), "peak_mb": round(peak)}
        write_json(folder / SUMMARY, summary | cost | {"environment": environment()})


def main(folder: Path, member: bool) -> None:
    request = read_json(folder / JOB).get("request", {})
    if member:
        from scionmt.nmt import team

        with team.joined():
            if team.rank() == 0:
                run(folder)
            else:
                with messages((spec := read_spec(folder)).subject):
                    _work(spec, folder)
    elif request.get("processes", 1) * request.get("nodes", 1) > 1:
        launch.start_team(folder, request)
    else:
        run(folder, lambda: launch.own_gpus(request.get("gpus")))


if __name__ == "__main__":
    with messages():
        main(Path(sys.argv[1]), launch.MEMBER in sys.argv)
