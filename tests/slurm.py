"""A small study through a real Slurm, with a training that is stopped at its time limit.

tests/slurm.sh python -m tests.slurm [--short]
"""

import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from scionmt.files import read_json, read_tsv
from tests import drill
from tests.toys import scionmt, write_study

MACHINES = {"machines": {"gpus": False, "longest_job": 1}}
BASELINE = {"grids": [{"vocabularies": 100, "parents": []}]}
# Only the waits are shortened, and this Slurm keeps no accounts.
PROFILE = (
    *(
        "--profile",
        "profiles/slurm",
        "--cores",
        "2",
        "--preemptible-retries",
        "2",
        "--slurm-no-account",
    ),
    *("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "1"),
    *("--seconds-between-status-checks", "1"),
)


def jobs():
    """Each job's state, time limit, memory, nodes and rule."""
    command = ["squeue", "--states=all", "--noheader", "--format=%T %l %m %D %k", "--sort=i"]
    return [line.split() for line in subprocess.check_output(command, text=True).splitlines()]


def freeze_a_training(folder):
    """However fast this machine is, the first training will then outlast its minute."""
    while not (saved := list(folder.glob("results/store/train/*/resume/[0-9]*"))):
        time.sleep(0.02)
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cmdline()[-2:] == [
                "scionmt.steps",
                str(saved[0].parents[1].relative_to(folder)),
            ]:
                process.suspend()


def time_limit(folder, *changes):
    local, cluster = folder / "local", folder / "cluster"
    for each in (local, cluster):
        each.mkdir()
        write_study(each, drill.STUDY, MACHINES, *changes)
    scionmt(local, "run", "scores")
    threading.Thread(target=freeze_a_training, args=[cluster], daemon=True).start()
    scionmt(cluster, "run", "scores", *PROFILE)
    print(*map(" ".join, submitted := jobs()), sep="\n")
    (stopped,) = (job for job in submitted if job[0] == "TIMEOUT")
    assert stopped[1] == "1:00"
    assert [job[0] for job in submitted if job[4] == stopped[4]] == ["TIMEOUT", "COMPLETED"]
    assert len(submitted) < len(list(cluster.glob("results/store/*/*/job.json")))  # groups
    assert drill.results(cluster) == drill.results(local)
    summaries = map(read_json, cluster.glob("results/store/train/*/summary.json"))
    assert sum(0 < summary["resumed_at"] < summary["steps"] for summary in summaries) == 1
    print("The training that met its time limit resumed, and all results equal a local run's.")


def two_nodes(folder):
    write_study(
        folder, drill.STUDY, BASELINE, {"machines": {"gpus": False}, "defaults": {"nodes": 2}}
    )
    scionmt(folder, "run", *PROFILE)
    (summary,) = map(read_json, folder.glob("results/store/train/*/summary.json"))
    assert summary["processes"] == 2
    assert ["COMPLETED", "2"] in [[job[0], job[3]] for job in jobs()]
    (verdict,) = read_tsv(folder / "results/toy/verdict.tsv")
    assert float(verdict["best_score"]) > float(verdict["copy_score"]) + 10
    print("One training ran across two nodes, and learnt.")


def bad_input(folder):
    write_study(folder, BASELINE, MACHINES)
    (folder / "is.tsv").write_text("one\ttwo\nragged\trow\there\n")
    before = len(jobs())
    said = scionmt(folder, "run", "corpora", *PROFILE, ok=False).text
    assert "is.tsv, line 2" in said, said
    assert [job[0] for job in jobs()[before:] if "is-en" in job[4]] == ["FAILED", "FAILED"]
    print("A bad corpus was tried twice, and its fault was named.")


if __name__ == "__main__":
    short = "--short" in sys.argv
    with tempfile.TemporaryDirectory() as scratch:
        time_limit(Path(scratch), *[BASELINE] * short)
        if not short:
            two_nodes(Path(scratch))
            bad_input(Path(scratch))
