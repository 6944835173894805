"""Load the study. Every rule runs the same command on its job's folder, which holds its spec."""

import os

from scionmt.errors import messages
from scionmt.files import shipped
from scionmt.study import resources
from scionmt.study.jobs import LOG, STORE, patterns
from scionmt.study.shell import prefix

with messages():
    if workflow.is_main_process:
        from scionmt.study.run import Run

        study = Run(workflow.configfiles, workflow.config_settings.config, lambda: workflow.cores)
    else:
        from scionmt.study.worker import Worker

        study = Worker()

CONDA = str(shipped() / f"envs/{study.environment}.yaml")
STEP = "python -m scionmt.steps {params.folder:q} > {log:q} 2>&1"
shell.prefix(prefix("conda" in map(str, workflow.deployment_settings.deployment_method)))


def forced():
    return bool(workflow.dag_settings.forceall or workflow.dag_settings.forcerun)


def inputs_of(kind):
    return lambda wildcards: study.inputs(STORE / kind / wildcards.job, forced())


def kept_by_halving(folder):
    return study.kept(folder, lambda choice: checkpoints.choose.get(job=choice.name), forced())


def log_of(kind):
    return f"{STORE}/{kind}/{{job}}/{LOG}"


def asked(kind, name="threads"):
    return lambda wildcards: study.request(STORE / kind / wildcards.job).get(name)


def resources_of(kind):
    return {name: asked(kind, name) for name in resources.NAMES}


def for_snakemakes_report(path):
    category = {".png": "Figures", ".tsv": "Tables", ".html": "Report"}.get(os.path.splitext(path)[1])
    return report(path, category=category) if category else path


def lift_idle_rate_limit():
    """The default limit of 100 jobs a second is never met here. Yet each finished job leaves a timer
    that reconsiders all waiting jobs every second, which takes a core's time from the trainings."""
    limit = workflow.scheduler.job_rate_limiter
    if workflow.local_exec and limit and limit.max_jobs >= 100 * limit.timespan:
        workflow.scheduler.job_rate_limiter = None


def folder_of(wildcards, output):
    return os.path.dirname(output[-1])


wildcard_constraints:
    job=r"[^/]+",


onstart:
    lift_idle_rate_limit()
    with messages():
        study.start(str(job.output[-1]) for job in workflow.dag.needrun_jobs() if job.output)


onsuccess:
    study.finish()


onerror:
    study.fail()
