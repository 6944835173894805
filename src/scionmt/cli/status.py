"""Show which of a study's jobs are done, running and left."""

import argparse
from collections import Counter

from scionmt.cli.options import add_config_option


def describe(parser: argparse.ArgumentParser) -> None:
    add_config_option(parser)


def run(options: argparse.Namespace) -> None:
    from tabulate import tabulate

    from scionmt.study.jobs import Job
    from scionmt.study.store import is_running
    from scionmt.study.watch import progress_of
    from scionmt.study.workflow import Workflow

    def state(job: Job) -> str:
        return "done" if job.done else "running" if is_running(job.folder) else "left"

    workflow = Workflow(options.configfile)
    jobs = [job for job in workflow.jobs.values() if job != workflow.views.published]
    counts = Counter((job.spec.kind, state(job)) for job in jobs)
    states = ("done", "running", "left")
    rows = [
        [kind, *(counts[kind, each] for each in states)]
        for kind in dict.fromkeys(kind for kind, _ in counts)
    ]
    print(f"Study {workflow.study.name}\n\n{tabulate(rows, ['jobs', *states])}\n")
    models = []
    for name, each in workflow.plan.systems.items():
        job = workflow.jobs[each.model]
        progress = progress_of(job) if state(job) == "running" else None
        models.append([name, state(job), progress["words"] if progress else ""])
    print(tabulate(models, ["model", "state", ""]))
