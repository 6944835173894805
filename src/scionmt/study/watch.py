"""Telling the user how far a running study is, from the progress files that its jobs keep."""

import sys
import threading
import time
from pathlib import Path
from typing import Any

from scionmt.files import read_json
from scionmt.progress import PROGRESS, duration
from scionmt.study.jobs import Job
from scionmt.study.resources import budget_tokens
from scionmt.study.specs import Train

_SECONDS_BETWEEN = 15


class Watch:
    def __init__(self) -> None:
        self._pending: list[Job] = []
        self._work: dict[Path, float] = {}
        self._first: tuple[float, float] | None = None

    def add(self, job: Job) -> None:
        if isinstance(spec := job.spec, Train):
            self._work = self._work | {job.folder: budget_tokens(spec.training)}
            self._first = None
        self._pending.append(job)

    def lines(self, now: float) -> list[str]:
        """One for each job that reports progress, and one for all training."""
        shares, lines = {}, []
        for job in self._pending:
            if job.done:
                shares[job.folder] = 1.0
            elif progress := progress_of(job):
                shares[job.folder] = progress["share"]
                lines.append(f"  {job.spec.kind} {job.spec.subject}: {progress['words']}")
        done = sum(work * shares.get(folder, 0) for folder, work in self._work.items())
        if not (lines and done):
            return lines
        share = done / sum(self._work.values())
        finished = sum(job.done for job in self._pending if job.folder in self._work)
        total = (
            f"Training is {share:.0%} done, with {finished} of {len(self._work)} models finished"
        )
        self._first = began, share_then = self._first or (now, share)
        if share > share_then:
            total += f"; about {duration((now - began) * (1 - share) / (share - share_then))} left"
        return [total, *lines]

    def start(self) -> None:
        def watch() -> None:
            while True:
                time.sleep(_SECONDS_BETWEEN)
                sys.stderr.write("".join(f"{line}\n" for line in self.lines(time.monotonic())))

        threading.Thread(target=watch, daemon=True).start()


def progress_of(job: Job) -> dict[str, Any] | None:
    try:
        return read_json(job.folder / PROGRESS)
    except FileNotFoundError:
        return None
