"""Time and memory of each stage as a corpus grows: python -m benchmarks.width PAIRS... [--corpus F]

A large corpus is made by joining random pairs of the text two by two, and giving one in ten a new
word, so that word types grow too. The model is the demo's, at 32k pieces.
"""

import argparse
import random
import shutil
import sys
from collections.abc import Iterator
from contextlib import chdir
from graphlib import TopologicalSorter
from pathlib import Path

from tabulate import tabulate

from benchmarks.harness import WORK, run, say
from benchmarks.text import Text
from scionmt.corpus.pairs import write_pairs
from scionmt.errors import messages
from scionmt.files import write_json
from scionmt.study.workflow import Workflow
from scionmt.text import Pair

STUDY = {
    "name": "width",
    "corpora": {
        "xx": {"languages": ["xx", "en"], "sources": {"text": "text.tsv"}, "dev": 100, "test": 100}
    },
    "defaults": {
        "model": {
            "encoder_layers": 2,
            "decoder_layers": 2,
            "width": 128,
            "heads": 2,
            "feedforward": 512,
        },
        "training": {"steps": 1},
    },
    "children": {"xx": {}},
    "grids": [{"vocabularies": 32000}],
}
STAGES = ("prepare", "select", "learn", "vocabulary", "encode", "train")


def grown(pairs: list[Pair], count: int) -> Iterator[Pair]:
    if count <= len(pairs):
        yield from pairs[:count]
        return
    draw = random.Random(1)
    for number in range(count):
        (a, b), (c, d) = draw.choices(pairs, k=2)
        yield f"{a}{' ' * bool(number % 10)}{c}", f"{b} {d}"


def measure(pairs: list[Pair], count: int) -> dict[str, str]:
    folder = WORK / f"width-{count}-{len(pairs)}"
    shutil.rmtree(folder, ignore_errors=True)
    write_pairs(folder / "text.tsv", grown(pairs, count))
    write_json(folder / "config.yaml", STUDY)
    row = {"pairs": f"{count:,}", "text": f"{(folder / 'text.tsv').stat().st_size / 1e6:,.0f} MB"}
    with chdir(folder):
        jobs = Workflow([]).plan.jobs
        for job in map(
            jobs.__getitem__,
            TopologicalSorter({key: job.needs for key, job in jobs.items()}).static_order(),
        ):
            if job.spec.kind in STAGES:
                job.write()
                done = run(
                    [sys.executable, "-m", "scionmt.steps", job.folder],
                    {"OMP_NUM_THREADS": "1"},
                    folder,
                )
                row[job.spec.kind] = f"{done['seconds']:.1f} s, {done['peak_mb']:,.0f} MB"
                say(f"  {job.spec.kind}: {row[job.spec.kind]}")
    shutil.rmtree(folder)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.width", description=__doc__)
    parser.add_argument("pairs", nargs="+", type=int)
    parser.add_argument("--corpus", type=Path, metavar="FILE")
    options = parser.parse_args()
    pairs = Text(options.corpus).pairs
    print(
        tabulate(
            [measure(pairs, count) for count in options.pairs],
            "keys",
            "pipe",
            disable_numparse=True,
        )
    )


if __name__ == "__main__":
    with messages():
        main()
