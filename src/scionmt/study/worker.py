"""A run as the Snakemake on a cluster's node sees it.

It knows a job from the job's folder alone. So it starts quickly, and a config or a corpus that is
edited while the job waits in the queue can't lead it astray.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scionmt.errors import UserError
from scionmt.files import read_json
from scionmt.study.jobs import JOB, RESULTS, Job
from scionmt.study.specs import SUMMARY

CURRENT = RESULTS / ".run/run.json"
RUN_VARIABLE = "SCIONMT_RUN"


class Worker:
    def __init__(self) -> None:
        current = read_json(CURRENT)
        if os.environ.get(RUN_VARIABLE, current["run"]) != current["run"]:
            raise UserError("a later run has taken over from the one that submitted this job")
        self.environment: str = current["environment"]
        self.views: dict[str, Job] = {}

    def targets(self, name: str) -> list[str]:
        return []

    def inputs(self, folder: Path, forced: bool) -> list[str]:
        return [] if (folder / SUMMARY).exists() else read_json(folder / JOB)["inputs"]

    def kept(self, folder: Path, decided: Callable[[Path], object], forced: bool) -> list[str]:
        return []

    def request(self, folder: Path) -> dict[str, Any]:
        """Memory and time are settled once the job runs."""
        return read_json(folder / JOB).get("request", {}) | {"mem_mb": 1, "runtime": None}
