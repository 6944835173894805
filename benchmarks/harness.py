"""Running ours and the peer's in turn, and summing up what they measured."""

import json
import os
import subprocess
import sys
import time
import venv
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

from scionmt.errors import UserError

HERE = Path(__file__).parent
WORK = HERE / ".work"
Measurement = dict[str, Any]
"""Has `value`, `seconds` and `peak_mb`, and whatever else the worker reported."""

# Keeps freed memory in the process. scionmt does this itself; the peers are given it.
ALLOCATOR = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "8000000000"}
# A process's peak memory starts at its parent's, so a small one stands between us and it.
_WATCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print("", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(status)
"""


def say(words: str) -> None:
    print(words, file=sys.stderr, flush=True)


@cache
def peer_python() -> Path:
    """The peers' own environment, with the same torch as ours."""
    folder, torch = WORK / "peers", f"torch=={version('torch').split('+')[0]}"
    python, stamp = folder / "bin/python", folder / "installed"
    wanted = torch + (HERE / "peers.txt").read_text()
    if not stamp.exists() or stamp.read_text() != wanted:
        say(f"Installing the peers into {folder}")
        venv.create(folder, with_pip=True)
        run([python, "-m", "pip", "install", torch, "-r", HERE / "peers.txt"])
        # Its own requirements pin releases that no longer install; peers.txt has what it imports.
        run([python, "-m", "pip", "install", "--no-deps", "joeynmt==2.3.0"])
        stamp.write_text(wanted)
    return python


def run(
    command: Sequence[str | Path],
    environment: Mapping[str, str] | None = None,
    cwd: Path = HERE.parent,
) -> Measurement:
    """Time a program, and give what it printed as `output`."""
    began, watched = time.perf_counter(), [sys.executable, "-S", "-c", _WATCHER, *command]
    done = subprocess.run(
        watched, capture_output=True, text=True, env=os.environ | dict(environment or {}), cwd=cwd
    )
    seconds = time.perf_counter() - began
    if done.returncode:
        raise UserError(f"{' '.join(map(str, command))[:200]} failed:\n{done.stderr[-3000:]}")
    peak = int(done.stderr.split()[-1]) / (2**20 if sys.platform == "darwin" else 2**10)
    return {"value": seconds, "seconds": seconds, "peak_mb": peak, "output": done.stdout}


def worker(name: str, task: Mapping[str, object], peer: bool = False) -> Measurement:
    command = [peer_python() if peer else sys.executable, "-m", f"benchmarks.workers.{name}"]
    done = run([*command, json.dumps(task, default=str)], ALLOCATOR if peer else None)
    return done | json.loads(done["output"].splitlines()[-1])


def compare(
    ours: Callable[[], Measurement], peer: Callable[[], Measurement], unit: str, rounds: int
) -> Measurement:
    """Medians over alternating runs. Times are better low, and rates high."""
    runs = []
    for number in range(rounds):
        theirs = peer()
        runs.append((ours(), theirs))
        mine = runs[-1][0]["value"]
        say(f"  round {number + 1}: ours {mine:.1f}, peer {theirs['value']:.1f} {unit}")

    def ratio(mine: float, other: float) -> float:
        return other / mine if unit == "s" else mine / other

    def middle(side: int, key: str) -> float:
        return median(pair[side][key] for pair in runs)

    ratios = [ratio(mine["value"], other["value"]) for mine, other in runs]
    return {
        "ours": middle(0, "value"),
        "peer": middle(1, "value"),
        "unit": unit,
        "ratio": ratio(middle(0, "value"), middle(1, "value")),
        "ratio_range": [min(ratios), max(ratios)],
        "ours_peak_mb": middle(0, "peak_mb"),
        "peer_peak_mb": middle(1, "peak_mb"),
        **(
            {"share_of_limit": middle(0, "share_of_limit")}
            if "share_of_limit" in runs[0][0]
            else {}
        ),
    }
