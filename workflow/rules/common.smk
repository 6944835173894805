"""Load the study. Every rule runs the same command on its job's folder, which holds its spec."""

import os
import shlex
import sys

from scionmt.errors import UserError
from scionmt.files import shipped
from scionmt.study.workflow import LOG, Workflow, targets

try:
    study = Workflow(workflow.configfiles, workflow.config_settings.config)
except UserError as error:
    raise SystemExit(f"error: {error}") from None
views = study.views

# Steps run on this interpreter, whether or not its environment is activated.
shell.prefix(f"set -euo pipefail; export PATH={shlex.quote(os.path.dirname(sys.executable))}:$PATH; ")
CONDA = str(shipped() / "envs/cpu.yaml")
STEP = "python -m scionmt.steps {params.folder:q} > {log:q} 2>&1"


def inputs_of(kind):
    def inputs(wildcards):
        forced = bool(workflow.dag_settings.forceall or workflow.dag_settings.forcerun)
        return study.awaited(study.job(kind, wildcards.job), forced)

    return inputs


def threads_of(kind):
    return lambda wildcards: study.threads(study.job(kind, wildcards.job), workflow.cores or 1)


def folder_of(wildcards, output):
    return os.path.dirname(output[-1])


wildcard_constraints:
    job=r"[^/]+",


onstart:
    try:
        study.start(str(job.output[-1]) for job in workflow.dag.needrun_jobs() if job.output)
    except UserError as error:
        raise SystemExit(f"error: {error}") from None


onsuccess:
    study.finish()


onerror:
    study.fail()
