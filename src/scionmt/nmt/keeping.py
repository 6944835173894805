"""What a training keeps in its folder, and for how long. This loads no torch."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from scionmt.files import aside

CHECKPOINTS, RESUME = "checkpoints", "resume"


class Checkpoints:
    """Weights as they were at validations."""

    def __init__(self, training: Path) -> None:
        self._folder = training / CHECKPOINTS

    def path(self, step: int) -> Path:
        return self._folder / f"{step:09d}.safetensors"

    def keep_only(self, paths: Iterable[Path]) -> None:
        for path in set(self._folder.glob("*.safetensors")) - set(paths):
            path.unlink(missing_ok=True)


def take_over(folder: Path, earlier: Path) -> None:
    """Let a course that has saved nothing yet start from where another one paused."""
    if any(folder.glob(f"{RESUME}/[0-9]*")):
        return
    # The snapshot comes last, as it needs the checkpoints.
    for path in [*earlier.glob(f"{CHECKPOINTS}/[0-9]*"), *earlier.glob(f"{RESUME}/[0-9]*")]:
        with aside(folder / path.relative_to(earlier)) as part:
            shutil.copyfile(path, part)


def tidy(folder: Path, scored: Iterable[str]) -> list[Path]:
    """Remove what only an unfinished course needs, and give the checkpoints that stay.

    This is for the jobs that use the model. Until one of them starts, Snakemake may yet count the
    training as unfinished, and run it again.
    """
    kept = [folder / CHECKPOINTS / name for name in scored]
    shutil.rmtree(folder / RESUME, ignore_errors=True)
    Checkpoints(folder).keep_only(kept)
    return kept
