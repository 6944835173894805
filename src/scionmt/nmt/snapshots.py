"""The whole state of a training, saved so that it can carry on exactly where it was."""

import json
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from scionmt.files import digest
from scionmt.nmt.checkpoints import Tensors, load_tensors, save_tensors


def seconds_between(seconds_to_save: float) -> float:
    """Saving takes a fiftieth of the time, unless a stop would then cost over three minutes."""
    return min(180, max(15, 50 * seconds_to_save))


class Snapshots:
    """The two newest. Each is named after its step and its hash, so damage shows."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, step: int, tensors: Tensors, facts: dict[str, Any]) -> None:
        whole = self._folder / "newest"
        save_tensors(whole, tensors, {"facts": json.dumps(facts)})
        whole.replace(self._folder / f"{step:09d}-{digest(whole)[:16]}.safetensors")
        # This also takes what a killed save left half written.
        for path in set(self._folder.iterdir()) - set(self._paths()[:2]):
            path.unlink()

    def newest(self) -> tuple[Tensors, dict[str, Any]] | None:
        for path in self._paths():
            if path.stem.endswith(digest(path)[:16]):
                return load_tensors(path), _facts(path)
        return None

    def drop_after(self, step: int) -> None:
        """A damaged one must not outlive a sound one."""
        for path in self._paths():
            if int(path.name.partition("-")[0]) > step:
                path.unlink()

    def facts(self) -> list[dict[str, Any]]:
        return [_facts(path) for path in self._paths()]

    def _paths(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]*.safetensors"), reverse=True)


def _facts(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, "pt") as stored:
            return json.loads(stored.metadata()["facts"])
    except (SafetensorError, ValueError):  # an older one that is damaged is never resumed from
        return {}


@contextmanager
def deferring_interrupts() -> Iterator[list[int]]:
    """Gives a list to which SIGTERM and Ctrl-C add their number, in place of ending the process."""
    caught: list[int] = []
    numbers = (
        (signal.SIGTERM, signal.SIGINT)
        if threading.current_thread() is threading.main_thread()
        else ()
    )
    before = {
        each: signal.signal(each, lambda number, _: caught.append(number)) for each in numbers
    }
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
