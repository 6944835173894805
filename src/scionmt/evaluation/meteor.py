"""Sentence statistics from the METEOR 1.5 scorer (Denkowski and Lavie 2014), which runs on Java."""

import subprocess
from collections.abc import Sequence

import numpy as np

from scionmt.errors import UserError
from scionmt.settings.meteor import require_meteor
from scionmt.text import Pair


def meteor_statistics(pairs: Sequence[Pair]) -> list[list[float]]:
    """23 numbers for each hypothesis and its reference."""

    def field(text: str) -> str:
        return " ".join(text.replace("|||", " ").split())

    requests = "".join(f"SCORE ||| {field(theirs)} ||| {field(ours)} \n" for ours, theirs in pairs)
    java = [
        "java",
        "-Xmx2G",
        "-Dfile.encoding=UTF-8",
        "-Duser.language=en",
        "-jar",
        str(require_meteor()),
    ]
    done = subprocess.run(
        [*java, "-", "-", "-stdio", "-l", "en"],
        input=requests,
        capture_output=True,
        encoding="utf-8",
    )
    replies = done.stdout.splitlines()
    if done.returncode or len(replies) != len(pairs):
        raise UserError(
            f"METEOR failed at sentence {len(replies) + 1}: {done.stderr.strip()[:500]}"
        )
    table = np.array([reply.split() for reply in replies], float)
    # A sentence matched whole, in one chunk, is not fragmented at all.
    table[(table[:, 21:23] == table[:, :2]).all(1) & (table[:, 20] == 1), 20] = 0
    return table.tolist()
