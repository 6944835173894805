"""One run of a study, as the Snakemake that the user started sees it.

Snakemake's own lock is a file that outlives a killed run. Ours ends with the process.
"""

import os
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from scionmt.errors import UserError
from scionmt.files import STOP, write_json
from scionmt.progress import PROGRESS
from scionmt.settings.meteor import require_meteor
from scionmt.study.jobs import LOG, RESULTS, Job
from scionmt.study.specs import SUMMARY
from scionmt.study.store import is_running, record_uses, working_in
from scionmt.study.watch import Watch
from scionmt.study.worker import CURRENT, RUN_VARIABLE
from scionmt.study.workflow import Workflow, targets


def say(words: str) -> None:
    print(words, file=sys.stderr, flush=True)


class Run:
    def __init__(
        self, files: Sequence[str | Path], overrides: Mapping[str, Any], cores: Callable[[], int]
    ) -> None:
        self._workflow, self._cores = Workflow(files, overrides), cores
        self.views, self.environment = self._workflow.views.jobs, self._workflow.environment
        self._undone = [job for job in self._workflow.jobs.values() if not job.done]
        self._enlisted: dict[Path, Job] = {}
        self._held, self._watch = ExitStack(), Watch()

    def targets(self, name: str) -> list[str]:
        return targets(self._workflow.views.targets[name])

    def inputs(self, folder: Path, forced: bool) -> list[str]:
        job = self._workflow.job(folder)
        if self._enlisted and not job.done:  # a choice has added it to a run under way
            self._enlist(job)
        return targets(self._workflow.awaited(job, forced))

    def kept(self, folder: Path, decided: Callable[[Path], object], forced: bool) -> list[str]:
        return targets(self._workflow.kept(self._workflow.job(folder), decided, forced))

    def request(self, folder: Path) -> dict[str, Any]:
        return self._workflow.request(self._workflow.job(folder), self._cores())

    def start(self, planned: Iterable[str]) -> None:
        """Before the first job runs. `planned` are the outputs of the jobs that will."""
        wanted, workflow = set(planned), self._workflow
        jobs = [job for job in workflow.jobs.values() if str(job.folder / SUMMARY) in wanted]
        if "meteor" in workflow.study.scoring.metrics and any(
            job.spec.trains or job.spec.kind == "score" for job in jobs
        ):
            require_meteor()
        CURRENT.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._held.enter_context(working_in(CURRENT.parent))
        except UserError:
            raise UserError(
                f"another run is working in {RESULTS.absolute()}. Wait for it, or stop it first."
            ) from None
        os.environ[RUN_VARIABLE] = uuid.uuid4().hex
        write_json(CURRENT, {"run": os.environ[RUN_VARIABLE], "environment": self.environment})
        self._stop_orphans()
        if any(job.done for job in self._undone):
            # Snakemake would delete what was finished since it made its plan, so it plans again.
            os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
        for job in jobs:
            self._enlist(job)
        record_uses(workflow.views.folder, workflow.uses())
        self._watch.start()

    def _stop_orphans(self) -> None:
        """Jobs may outlive a run that was killed. Trainings save and end; others finish."""
        orphans = [job for job in self._undone if is_running(job.folder)]
        for job in orphans:
            say(f"Waiting for {job.spec.kind} {job.spec.subject}, which an earlier run left going.")
            (job.folder / STOP).touch()
        for job in orphans:
            while is_running(job.folder):
                time.sleep(0.2)

    def _enlist(self, job: Job) -> None:
        if job.folder not in self._enlisted:
            self._enlisted[job.folder] = job
            inputs = targets(self._workflow.awaited(job, forced=True))
            job.write(inputs=inputs, request=self.request(job.folder))
            for name in (PROGRESS, LOG, STOP):
                (job.folder / name).unlink(missing_ok=True)
            self._watch.add(job)

    def fail(self) -> None:
        """Say what went wrong, and what is missing because of it."""
        undone = [job for job in self._enlisted.values() if not job.done]
        if full := shutil.disk_usage(RESULTS).free < 2**20:
            say(f"\nerror: the disk that holds {RESULTS.absolute()} is full.")
        for job in undone:
            if (log := job.folder / LOG).exists():
                text = log.read_text(encoding="utf-8", errors="replace").strip()
                if words := _cause(text):
                    say(f"\n{words}")
                elif not full:
                    say(
                        f"\nerror: {job.spec.kind} {job.spec.subject} was killed: by hand, at a "
                        "time limit, or for lack of memory."
                    )
        if models := [job.spec.subject for job in undone if job.spec.trains]:
            say(f"\nNot trained yet: {', '.join(dict.fromkeys(models))}")
        if files := [path for job in undone for path in job.products]:
            folder = self._workflow.views.folder
            names = dict.fromkeys(path.relative_to(folder).parts[0] for path in files)
            say(f"Missing or out of date in {folder}: {', '.join(names)}")
        say("Finished work is kept. Run the same command to carry on.\n")

    def finish(self) -> None:
        """Show what this run found, and say where the files are."""
        views = self._workflow.views
        for name, file in views.shown.items():
            if views.jobs[name].folder in self._enlisted:
                say((views.folder / file).read_text(encoding="utf-8"))
        if views.folder.exists():
            names = sorted(path.name + "/" * path.is_dir() for path in views.folder.glob("[!.]*"))
            say(f"Results are in {views.folder.absolute()}:\n  {'  '.join(names)}")


def _cause(log: str) -> str:
    """A step's own message, without the words of torchrun around it."""
    if "torch.distributed" in log:
        return next((line for line in log.splitlines() if line.startswith("error:")), log[-3000:])
    return log[-3000:]
