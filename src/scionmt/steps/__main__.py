"""`python -m scionmt.steps FOLDER` runs the job described in FOLDER/job.json."""

import importlib
import resource
import shutil
import sys
import time
from pathlib import Path

from scionmt.errors import messages
from scionmt.files import write_json
from scionmt.progress import PROGRESS
from scionmt.study.jobs import STORE, read_spec
from scionmt.study.specs import SUMMARY
from scionmt.study.store import working_in


def run(folder: Path) -> None:
    began, spec = time.monotonic(), read_spec(folder)
    if not folder.resolve().is_relative_to(STORE.resolve()):
        # This job overwrites its predecessor's files, which therefore is no longer done.
        for older in set(folder.parent.glob("key-*")) - {folder}:
            shutil.rmtree(older)
    try:
        with messages(spec.subject), working_in(folder):
            summary = importlib.import_module(f"scionmt.steps.{spec.kind}").run(spec, folder)
    finally:
        (folder / PROGRESS).unlink(missing_ok=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    cost = {"seconds": round(time.monotonic() - began, 2), "peak_mb": round(peak)}
    write_json(folder / SUMMARY, {**(summary or {}), **cost})


if __name__ == "__main__":
    with messages():
        run(Path(sys.argv[1]))
