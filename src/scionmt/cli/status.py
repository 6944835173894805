"""Show which of a study's jobs are done, running and left."""

import argparse
from collections import Counter

from scionmt.cli.options import add_config_option


def describe(parser: argparse.ArgumentParser) -> None:
    add_config_option(parser)


def run(options: argparse.Namespace) -> None:
    from tabulate import tabulate

    from scionmt.study.jobs import Job, passes
    from scionmt.study.store import is_running
    from scionmt.study.watch import progress_of
    from scionmt.study.workflow import Workflow

    workflow = Workflow(options.configfile)
    left = {job.folder for job in workflow.left()}

    def state(job: Job) -> str:
        if job.done or is_running(job.folder):
            return "done" if job.done else "running"
        return "left" if job.folder in left else "only if halving keeps it"

    jobs = [job for job in workflow.jobs.values() if job.done or job.folder in left]
    counts = Counter((job.spec.kind, state(job)) for job in jobs)
    states = ("done", "running", "left")
    rows = [
        [kind, *(counts[kind, each] for each in states)]
        for kind in dict.fromkeys(kind for kind, _ in counts)
    ]
    print(f"Study {workflow.study.name}\n\n{tabulate(rows, ['jobs', *states])}\n")
    models = []
    for name, each in workflow.plan.systems.items():
        job, contest = workflow.jobs[each.model], workflow.plan.contests.get(name)
        if contest and workflow.jobs[contest.gate.choice].done and not passes(contest.gate):
            models.append([name, "stopped by halving", ""])
            continue
        progress = progress_of(job) if state(job) == "running" else None
        models.append([name, state(job), progress["words"] if progress else ""])
    print(tabulate(models, ["model", "state", ""]))
