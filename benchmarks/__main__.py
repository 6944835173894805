"""python -m benchmarks [NAME...] [--corpus FILE] [--json]"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tabulate import tabulate

from benchmarks import decoding, quality, scoring, subwords, training
from benchmarks.harness import Measurement, say
from benchmarks.text import Text
from scionmt.errors import UserError, messages, nearest

BENCHMARKS: dict[str, Callable[[Text, int], Measurement]] = {
    "train-8k": partial(training.transformer, size=8000),
    "train-32k": partial(training.transformer, size=32000, steps=14),
    "train-64k": partial(training.transformer, size=64000, steps=10),
    "train-base": partial(training.transformer, size=32000, model=training.BASE, words=25, steps=6),
    "train-gru": training.gru,
    "time-to-quality": quality.time_to_quality,
    "decode": decoding.decode,
    "translate": decoding.translate,
    "subwords": subwords.subwords,
    "score": scoring.score,
}


def _row(result: Measurement) -> dict[str, str]:
    return {
        "benchmark": result["name"],
        "ours": f"{result['ours']:,.1f}",
        "peer": f"{result['peer']:,.1f}",
        "unit": result["unit"],
        "ratio": f"{result['ratio']:.2f}",
        "range": "{:.2f} to {:.2f}".format(*result["ratio_range"]),
        "peak MB, ours / peer": f"{result['ours_peak_mb']:,.0f} / {result['peer_peak_mb']:,.0f}",
        "of limit": f"{result['share_of_limit']:.0%}" if "share_of_limit" in result else "",
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="A ratio over 1 means that we are better."
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}; by default all"
    )
    parser.add_argument(
        "--corpus", type=Path, metavar="FILE", help="source and target in two tab-separated columns"
    )
    parser.add_argument("--rounds", type=int, default=3, help="runs of each side; 3 by default")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    for name in options.names:
        if name not in BENCHMARKS:
            raise UserError(f"there is no benchmark '{name}'. {nearest(name, BENCHMARKS)}")
    text, results = Text(options.corpus and options.corpus.absolute()), []
    for name in options.names or BENCHMARKS:
        say(name)
        results.append({"name": name} | BENCHMARKS[name](text, max(1, options.rounds)))
    if options.json:
        print(json.dumps(results, indent=1))
    else:
        print(tabulate(map(_row, results), "keys", "pipe", disable_numparse=True))
        print(
            *(f"\n{result['name']}: {result['note']}" for result in results if "note" in result),
            sep="",
        )


if __name__ == "__main__":
    with messages():
        main()
