"""BLEU, chrF and TER with significance, for 12 systems: `scionmt score` and sacreBLEU's command."""

import json
import os
import random
import sys

from benchmarks.harness import Measurement, compare, run
from benchmarks.text import Text
from scionmt.errors import UserError
from scionmt.files import write_lines

SYSTEMS, SENTENCES, RESAMPLES = 12, 3000, 10_000


def _spoilt(sentence: str, stock: list[str], draw: random.Random, rate: float) -> str:
    """A stand-in for a translation: words replaced, dropped and added, and a phrase moved."""
    words = []
    for word in sentence.split():
        faults = [[draw.choice(stock)], [draw.choice(stock)], [], [word, draw.choice(stock)]]
        words += draw.choice(faults) if draw.random() < rate else [word]
    start, to = draw.randrange(len(words) + 1), draw.randrange(len(words) + 1)
    rest = words[:start] + words[start + 2 :]
    return " ".join(rest[:to] + words[start : start + 2] + rest[to:])


def score(text: Text, rounds: int) -> Measurement:
    folder, draw = text.folder / "score", random.Random(1)
    references = [target for _, target in text.pairs[:SENTENCES]]
    stock, names = " ".join(references).split(), [f"system{number}" for number in range(SYSTEMS)]
    write_lines(folder / "reference", references)
    for number, name in enumerate(names):
        write_lines(
            folder / name, (_spoilt(line, stock, draw, 0.3 + number / 100) for line in references)
        )
    outputs = {}

    def side(program: str, options: str) -> Measurement:
        done = run([sys.executable, "-m", program, *options.split()], cwd=folder)
        outputs[program] = done["output"]
        return done

    ours = f"score --reference reference --json --resamples {RESAMPLES}" + "".join(
        f" --system {n}={n}" for n in names
    )
    theirs = f"reference -i {' '.join(names)} -m bleu chrf ter -f text -w 3"
    theirs += f" --paired-bs --paired-bs-n {RESAMPLES} --paired-jobs {os.cpu_count()}"
    result = compare(lambda: side("scionmt", ours), lambda: side("sacrebleu", theirs), "s", rounds)
    for name, metrics in json.loads(outputs["scionmt"]).items():
        row = next(line for line in outputs["sacrebleu"].splitlines() if f"{name} " in line)
        if not all(f"{each['score']:.3f}" in row for each in metrics.values()):
            raise UserError(f"our scores for {name} are not sacreBLEU's: {metrics} and {row}")
    return result | {"note": "identical scores"}
