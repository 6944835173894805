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
from scionmt.study import view_specs  # noqa: F401  (it adds its kinds to KINDS)
from scionmt.study.specs import KINDS, SUMMARY, Gate, LocalFile, Spec

RESULTS = Path("results")
STORE = RESULTS / "store"
JOB = "job.json"
LOG = "log.txt"
Needs = dict[Path, set[Gate | None]]


@dataclass(frozen=True)
class Job:
    folder: Path
    spec: Spec
    needs: Needs
    """The folders of the jobs that it waits for, each if any of its gates is None or open."""
    products: tuple[Path, ...] = ()
    """Outputs outside its folder."""

    @property
    def outputs(self) -> list[str]:
        own = [self.folder / name for name in (*self.spec.outputs, SUMMARY)]
        return [str(path) for path in (*self.products, *own)]

    @property
    def done(self) -> bool:
        return (self.folder / SUMMARY).exists()

    def write(self, **more: object) -> None:
        """Leave the spec in the job's folder, where its step looks for it."""
        spec = self.spec.model_dump(mode="json")
        write_json(self.folder / JOB, {"kind": self.spec.kind, "spec": spec, **more})


def passes(gate: Gate | None) -> bool:
    """Whether halving has kept what stands behind this gate."""
    return not gate or gate.entrant in read_json(gate.choice / SUMMARY)["kept"]


def patterns(kind: str) -> list[str]:
    """A rule's outputs."""
    return [f"{STORE}/{kind}/{{job}}/{name}" for name in (*KINDS[kind].outputs, SUMMARY)]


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
    needs: Needs = {folder: {None} for folder in also_needs}
    text = json.dumps([spec.kind, spec.revision, _keyed(spec, needs)], sort_keys=True)
    key = hashlib.sha256(text.encode()).hexdigest()[:12]
    return Job(parent / f"{label}-{key}", spec, needs, tuple(products))


def _keyed(value: object, needs: Needs, gate: Gate | None = None) -> object:
    """Settings that are None, false or empty are left out, so adding such a one keeps old keys."""
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        gate = None if isinstance(value, Gate) else getattr(value, "gate", gate)
        return {
            name: _keyed(item, needs, gate)
            for name, item in value
            if not (
                item is None
                or item is False
                or item in ((), {}, "")
                or Unkeyed in fields[name].metadata
            )
        }
    if isinstance(value, dict):
        return {name: _keyed(item, needs, gate) for name, item in value.items()}
    if isinstance(value, tuple):
        return [_keyed(item, needs, gate) for item in value]
    if isinstance(value, Path):
        needs.setdefault(value, set()).add(gate)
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
