"""All that the rules need to know of a study, so that they hold no logic of their own."""

import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from scionmt.errors import UserError
from scionmt.files import shipped
from scionmt.settings.load import load_study
from scionmt.settings.system import Transformer
from scionmt.study import resources, specs
from scionmt.study.jobs import STORE, Job, passes
from scionmt.study.plan import Plan
from scionmt.study.views import Views

_DECODING = (specs.Translate, specs.BackTranslate)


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
        # How many models can train at once, at the least: those that wait for no other.
        self._side_by_side = len(
            {each.model for each in self.plan.systems.values() if not each.system.parent}
        )

    @property
    def environment(self) -> str:
        """The name of the conda environment that suits."""
        reachable = shutil.which("nvidia-smi") or shutil.which("sbatch")
        return "cuda" if self.study.machines.gpus and reachable else "cpu"

    def job(self, folder: Path) -> Job:
        if folder not in self.jobs:
            raise UserError(f"{folder} is no job of the study {self.study.name}")
        return self.jobs[folder]

    def of_kind(self, kind: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.spec.kind == kind]

    def awaited(self, job: Job, forced: bool = False) -> list[Job]:
        """What a job waits for, whatever halving chooses."""
        if self._settled(job) and not forced:
            return []
        return [self.jobs[folder] for folder, gates in job.needs.items() if None in gates]

    def kept(self, job: Job, decided: Callable[[Path], object], forced: bool = False) -> list[Job]:
        """What else it waits for, of the choices that `decided` says are made."""
        if self._settled(job) and not forced:
            return []
        return [
            self.jobs[folder]
            for folder, gates in job.needs.items()
            if None not in gates
            and any(gate and decided(gate.choice) and passes(gate) for gate in gates)
        ]

    def _settled(self, job: Job) -> bool:
        """A finished job in the store is right by its key, so it waits for nothing: neither the
        times of copied files nor an input made anew can set it off again."""
        return job.folder.is_relative_to(STORE) and all(map(Path.exists, map(Path, job.outputs)))

    def left(self) -> list[Job]:
        """What a whole run would still do, as far as halving has chosen."""
        found: dict[Path, Job] = {}
        waiting = list(self.views.targets["all"])
        while waiting:
            if (job := waiting.pop()).folder not in found:
                found[job.folder] = job
                waiting += self.awaited(job) + self.kept(job, lambda each: self.jobs[each].done)
        return [job for job in found.values() if not job.done]

    def request(self, job: Job, cores: int) -> dict[str, Any]:
        """Threads, and the resources of a cluster."""
        megabytes, machines = resources.text_megabytes(job, self.jobs), self.study.machines
        spec = job.spec
        trained = self.jobs[spec.model].spec if isinstance(spec, _DECODING) else spec
        if trained.trains:
            system = self.plan.systems[trained.subject].system
            recipe, model = system.recipe, system.recipe.model
            # Small products gain less from a second thread than a second model does from a core.
            small = (model.width if isinstance(model, Transformer) else model.hidden) <= 256
            threads = recipe.threads or (max(1, cores // self._side_by_side) if small else cores)
            pieces = system.cell.vocabulary
            request = resources.for_model(job, recipe, pieces, megabytes, threads, machines)
        else:
            request = resources.for_text(job, megabytes)
        resumes = spec.trains or isinstance(spec, specs.BackTranslate)
        return request | {
            "threads": min(cores, request["threads"]),
            "runtime": min(request["runtime"], machines.longest_job if resumes else 10**6),
        }

    def uses(self) -> list[Path]:
        """The study's jobs in the store, and the models that it names, which may lie there too."""
        named = (each.system.pretrained for each in self.plan.systems.values())
        return [*self.plan.jobs, *map(Path, filter(None, named))]


def targets(jobs: Iterable[Job]) -> list[str]:
    return [output for job in jobs for output in job.outputs]
