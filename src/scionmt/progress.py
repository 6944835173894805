"""A running job's progress, kept in a file so that it can be watched from another machine."""

import time
from pathlib import Path

from scionmt.files import write_json

PROGRESS = "progress.json"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


class Progress:
    """Call it with the share done and a few words, as often as is convenient."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / PROGRESS
        self._first: tuple[float, float] | None = None
        self._written = float("-inf")

    def __call__(self, share: float, words: str) -> None:
        now = time.monotonic()
        if now - self._written < 2:
            return
        self._written = now
        self._first = began, share_then = self._first or (now, share)
        if share > share_then:
            words += f", {duration((now - began) * (1 - share) / (share - share_then))} left"
        write_json(self._path, {"share": share, "words": words})
