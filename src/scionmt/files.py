"""Our own files: where shipped ones lie, and JSON and TSV that appear whole or not at all."""

import csv
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from scionmt.errors import UserError

Row = dict[str, str]
STOP = "stop"
"""A file of this name in a training's folder asks it to save and end, on whatever machine."""


def shipped() -> Path:
    """The folder with the Snakefile: inside an installed wheel, else the checkout's root."""
    package = Path(__file__).parent
    return package / "shipped" if (package / "shipped").is_dir() else package.parents[1]


@contextmanager
def aside(path: Path) -> Iterator[Path]:
    """A name to write to, which becomes `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield part
        with part.open("rb") as written:
            os.fsync(written.fileno())  # or a power cut could leave the name without the content
        part.replace(path)
    except OSError as error:
        error.filename = error.filename if error.filename not in (None, str(part)) else str(path)
        raise
    finally:
        part.unlink(missing_ok=True)


def remove_parts(folder: Path) -> None:
    """What `aside` had begun when its process was killed."""
    for part in folder.rglob(".[0-9]*.*"):
        part.unlink()


@contextmanager
def writing(path: Path) -> Iterator[IO[str]]:
    with aside(path) as part, part.open("w", encoding="utf-8", newline="") as stream:
        yield stream


def write_text(path: Path, text: str) -> None:
    with writing(path) as stream:
        stream.write(text)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with writing(path) as stream:
        stream.writelines(f"{line}\n" for line in lines)


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a file that `write_lines` made."""
    with path.open(encoding="utf-8", newline="\n") as stream:
        for line in stream:
            yield line[:-1]


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path}: damaged JSON: {error}") from None


def write_tsv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    with writing(path) as stream:
        writer = csv.DictWriter(
            stream, columns, delimiter="\t", lineterminator="\n", extrasaction="ignore"
        )
        writer.writeheader()
        writer.writerows(rows)


def read_tsv(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", restval=""))


def digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest()


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """A JSON object with a `format` that this release can read."""
    stored = read_json(path)
    version = stored.get("format") if isinstance(stored, dict) else None
    if not isinstance(version, int):
        raise UserError(f"{path}: scionmt did not write this file")
    if version > newest:
        raise UserError(f"{path}: format {version} is newer than this scionmt; upgrade it")
    return stored


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
