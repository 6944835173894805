"""All that the rules need to know of a study, so that they hold no logic of their own."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from scionmt.errors import UserError
from scionmt.files import shipped
from scionmt.progress import PROGRESS
from scionmt.settings.load import load_study
from scionmt.settings.meteor import require_meteor
from scionmt.settings.system import Transformer
from scionmt.study.jobs import STORE, Job
from scionmt.study.plan import Plan
from scionmt.study.specs import KINDS, SUMMARY, Score
from scionmt.study.store import record_uses
from scionmt.study.views import Views
from scionmt.study.watch import Watch

LOG = "log.txt"


def config_files(given: Sequence[str | Path]) -> list[Path]:
    """Those given, else the working folder's config.yaml, else the demo's."""
    own = Path("config.yaml")
    return [Path(file) for file in given] or [own if own.exists() else shipped() / own]


class Workflow:
    def __init__(
        self, files: Sequence[str | Path], overrides: Mapping[str, Any] | None = None
    ) -> None:
        paths = config_files(files)
        try:
            self.study = load_study(paths, overrides)
            self.plan = Plan(self.study)
            self.views = Views(self.plan)
        except UserError as error:
            raise UserError(f"in {', '.join(map(str, paths))}:\n{error}") from None
        self.jobs = self.plan.jobs | {job.folder: job for job in self.views.jobs.values()}
        self._started: list[Job] = []

    def outputs(self, kind: str) -> list[str]:
        """The patterns of a rule's outputs."""
        return [f"{STORE}/{kind}/{{job}}/{name}" for name in (*KINDS[kind].outputs, SUMMARY)]

    def log(self, kind: str) -> str:
        return f"{STORE}/{kind}/{{job}}/{LOG}"

    def job(self, kind: str, name: str) -> Job:
        if (folder := STORE / kind / name) not in self.jobs:
            raise UserError(f"{folder} is no job of the study {self.study.name}")
        return self.jobs[folder]

    def inputs(self, job: Job) -> list[str]:
        return targets(self.jobs[folder] for folder in job.needs)

    def awaited(self, job: Job, forced: bool) -> list[str]:
        """A stored job's inputs. A finished one is right by its key, so it waits for nothing:
        neither the times of copied files nor an input made anew can set it off again."""
        finished = all(Path(output).exists() for output in job.outputs)
        return [] if finished and not forced else self.inputs(job)

    def of_kind(self, kind: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.spec.kind == kind]

    def threads(self, job: Job, cores: int) -> int:
        """For training a model, or for translating with it."""
        model = job.folder if job.spec.kind == "train" else job.needs[0]
        recipe = next(
            each.system.recipe for each in self.plan.systems.values() if each.model == model
        )
        # Small products gain less from a second thread than a second model does from its own core.
        small = (
            recipe.model.width if isinstance(recipe.model, Transformer) else recipe.model.hidden
        ) <= 256
        return recipe.threads or (max(1, cores // max(1, self._side_by_side)) if small else cores)

    @property
    def _side_by_side(self) -> int:
        """How many models can train at once, at the least: those that wait for no other."""
        return len({each.model for each in self.plan.systems.values() if not each.system.parent})

    def uses(self) -> list[Path]:
        """The study's jobs in the store, and the models that it names, which may lie there too."""
        named = (each.system.pretrained for each in self.plan.systems.values())
        return [*self.plan.jobs, *map(Path, filter(None, named))]

    def start(self, planned: Iterable[str]) -> None:
        """Before the first job runs. `planned` are the outputs of the jobs that will."""
        wanted = set(planned)
        jobs = [job for job in self.jobs.values() if str(job.folder / SUMMARY) in wanted]
        scoring = self.study.scoring
        if "meteor" in scoring.metrics and any(
            job.spec.kind in ("train", Score.kind) for job in jobs
        ):
            require_meteor()
        for job in jobs:
            job.write()
            (job.folder / PROGRESS).unlink(missing_ok=True)
            (job.folder / LOG).unlink(missing_ok=True)
        record_uses(self.views.folder, self.uses())
        self._started = jobs
        Watch(jobs).start()

    def fail(self) -> None:
        """Say what went wrong, and what is missing because of it."""
        undone = [job for job in self._started if not job.done]
        for job in undone:
            if (log := job.folder / LOG).exists():
                words = log.read_text(encoding="utf-8", errors="replace").strip()[-3000:]
                silent = f"error: {job.spec.kind} {job.spec.subject} was stopped from outside"
                print(f"\n{words or silent}", file=sys.stderr)
        if models := [job.spec.subject for job in undone if job.spec.kind == "train"]:
            print(f"\nNot trained yet: {', '.join(models)}", file=sys.stderr)
        print("Finished work is kept. Run the same command to carry on.\n", file=sys.stderr)

    def finish(self) -> None:
        """Show the score tables that this run made, and say where the files are."""
        folder = self.views.folder
        for name, table in self.study.report.tables.items():
            if table.kind == "scores" and self.views.jobs[f"draw_{name}"] in self._started:
                print(
                    (folder / "tables" / f"{name}.md").read_text(encoding="utf-8"), file=sys.stderr
                )
        if folder.exists():
            names = sorted(path.name + "/" * path.is_dir() for path in folder.glob("[!.]*"))
            print(f"Results are in {folder.absolute()}:\n  {'  '.join(names)}", file=sys.stderr)


def targets(jobs: Iterable[Job]) -> list[str]:
    return [output for job in jobs for output in job.outputs]
