"""The fault drill: kill a study again and again, and get the results of an unbroken run.

python -m tests.drill [--kills 50] [--seed 1]
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from scionmt.files import digest
from tests.toys import scionmt, write_study

STUDY = {
    "defaults": {
        "model": {"dropout": 0.1, "attention_dropout": 0.1, "feedforward_dropout": 0.1},
        "training": {"steps": 300, "rate": 0.02, "sampling": 0.1, "save_seconds": 0.2},
        "threads": 1,
    },
    "grids": [{"vocabularies": [100]}],
    "scoring": {"metrics": ["chrf"]},
}
ARGUMENTS = ("run", "scores", "--cores", "2")
# Whom to kill, with which signal, and what to wait for first.
BLOWS = {
    "a job, in training": ("job", signal.SIGKILL, "training"),
    "a job, at any time": ("job", signal.SIGKILL, "job"),
    "everything, in training": ("group", signal.SIGKILL, "training"),
    "everything, at any time": ("group", signal.SIGKILL, "job"),
    "everything, during a save": ("group", signal.SIGKILL, "save"),
    "Snakemake alone": ("main", signal.SIGKILL, "training"),
    "SIGTERM": ("group", signal.SIGTERM, "training"),
    "Ctrl-C": ("group", signal.SIGINT, "training"),
}


def results(folder, study="toy"):
    """The bytes of every model's weights, and of the score tables."""
    out = folder / "results" / study
    files = [*out.glob("models/*/model.safetensors"), out / "scores.tsv", out / "summary.tsv"]
    return {str(path.relative_to(out)): digest(path) for path in files}


class Victim:
    def __init__(self, folder):
        self._store, self._began = folder / "results/store", time.time()
        with (folder / "output.txt").open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "scionmt", *ARGUMENTS],
                cwd=folder,
                stdout=output,
                stderr=output,
                start_new_session=True,
                # A shell starts its background commands deaf to Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    def _jobs(self):
        with suppress(psutil.Error):
            children = psutil.Process(self.process.pid).children(recursive=True)
            return [each for each in children if "scionmt.steps" in each.cmdline()]
        return []

    def _has_written(self, pattern):
        with suppress(FileNotFoundError):
            return any(path.stat().st_mtime > self._began for path in self._store.glob(pattern))

    def wait_for(self, moment):
        """Whether it came before the run ended."""
        come = {
            "job": self._jobs,
            "training": lambda: self._has_written("train/*/progress.json"),
            "save": lambda: self._has_written("train/*/resume/.[0-9]*"),
        }[moment]
        while not come():
            if self.process.poll() is not None:
                return False
            time.sleep(0.001 if moment == "save" else 0.05)
        return True

    def strike(self, whom, number, draw):
        """Whether there was anything to kill."""
        self._began = time.time()
        with suppress(psutil.Error, ProcessLookupError):
            if whom == "job" and (jobs := self._jobs()):
                draw.choice(jobs).send_signal(number)
                return True
            if whom != "job" and self.process.poll() is None:
                (os.killpg if whom == "group" else os.kill)(self.process.pid, number)
                self.process.wait()
                return True
        return False


def drill(folder, kills, seed=1):
    """Gives the blows dealt, and how many studies ran to their end. Each equalled the unbroken."""
    whole, broken = folder / "whole", folder / "broken"
    for each in (whole, broken):
        each.mkdir()
        write_study(each, STUDY)
    scionmt(whole, *ARGUMENTS)
    expected, draw, dealt, studies = results(whole), random.Random(seed), Counter(), 0
    assert len(expected) == 5
    blows = [name for _ in range(kills) for name in draw.sample(list(BLOWS), len(BLOWS))][:kills]
    victim, struck = Victim(broken), False
    while blows:
        whom, number, moment = BLOWS[blows[0]]
        if victim.wait_for(moment):
            time.sleep(draw.uniform(0, {"job": 3, "training": 1, "save": 0}[moment]))
            if victim.strike(whom, number, draw):
                dealt[blows.pop(0)] += 1
                struck = True
        if victim.process.poll() is None:
            continue
        assert struck or not victim.process.returncode, (broken / "output.txt").read_text()
        if not struck:
            assert results(broken) == expected
            studies += 1
            shutil.rmtree(broken / "results")
        victim, struck = Victim(broken), False
    assert victim.process.wait() == 0 or struck, (broken / "output.txt").read_text()
    scionmt(broken, *ARGUMENTS)
    assert results(broken) == expected
    return dealt, studies + 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        dealt, studies = drill(Path(scratch), options.kills, options.seed)
    print(*(f"{count:3} {name}" for name, count in dealt.items()), sep="\n")
    print(f"All {studies} studies ended with the unbroken run's weights and scores.")
