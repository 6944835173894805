"""Jobs, and the keys that name their folders."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from scionmt.errors import UserError
from scionmt.files import digest, read_json, write_json
from scionmt.settings.base import Unkeyed
from scionmt.study.specs import KINDS, SUMMARY, LocalFile, Spec

RESULTS = Path("results")
STORE = RESULTS / "store"
JOB = "job.json"


@dataclass(frozen=True)
class Job:
    folder: Path
    spec: Spec
    needs: tuple[Path, ...]
    """The folders of the jobs that it waits for."""
    products: tuple[Path, ...] = ()
    """Outputs outside its folder."""

    @property
    def outputs(self) -> list[str]:
        own = [self.folder / name for name in (*self.spec.outputs, SUMMARY)]
        return [str(path) for path in (*self.products, *own)]

    @property
    def done(self) -> bool:
        return (self.folder / SUMMARY).exists()

    def write(self) -> None:
        """Leave the spec in the job's folder, where its step looks for it."""
        write_json(
            self.folder / JOB, {"kind": self.spec.kind, "spec": self.spec.model_dump(mode="json")}
        )


def read_spec(folder: Path) -> Spec:
    stored = read_json(folder / JOB)
    return KINDS[stored["kind"]].model_validate(stored["spec"])


def make_job(
    parent: Path,
    label: str,
    spec: Spec,
    also_needs: Iterable[Path] = (),
    products: Iterable[Path] = (),
) -> Job:
    """`label` must follow from the spec's key, or a change of name would redo the work."""
    needs = dict.fromkeys(also_needs)
    text = json.dumps([spec.kind, spec.revision, _keyed(spec, needs)], sort_keys=True)
    key = hashlib.sha256(text.encode()).hexdigest()[:12]
    return Job(parent / f"{label}-{key}", spec, tuple(needs), tuple(products))


def _keyed(value: object, needs: dict[Path, None]) -> object:
    """Settings that are None, false or empty are left out, so adding such a one keeps old keys."""
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        return {
            name: _keyed(item, needs)
            for name, item in value
            if not (
                item is None
                or item is False
                or item in ((), {}, "")
                or Unkeyed in fields[name].metadata
            )
        }
    if isinstance(value, dict):
        return {name: _keyed(item, needs) for name, item in value.items()}
    if isinstance(value, tuple):
        return [_keyed(item, needs) for item in value]
    if isinstance(value, Path):
        needs[value] = None
        return value.as_posix()
    return value


def local_file(path: Path, key: str) -> LocalFile:
    """A user's file, known by its content. The digest is kept while its size and times are."""
    try:
        status = path.stat()
        stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        note = STORE / "digests" / f"{hashlib.sha256(bytes(path)).hexdigest()[:16]}.json"
        known = read_json(note) if note.exists() else {}
        if known.get("stamp") != stamp:
            known = {"stamp": stamp, "sha256": digest(path)}
            write_json(note, known)
    except OSError as error:
        raise UserError(f"{key}: {error.filename}: {error.strerror}") from None
    packed = path.suffix.lower() in (".gz", ".xz", ".bz2")
    suffix = "".join(path.suffixes[-2 if packed else -1 :]).lower()
    return LocalFile(path=path, suffix=suffix, sha256=known["sha256"])


def study_folder(job_folder: Path) -> Path:
    """Where a job in `results/<study>/.jobs/<rule>/` writes."""
    return job_folder.parents[2]
