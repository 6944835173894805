"""Fetch an archive, a test set or a wheel, and record its checksum."""

from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from scionmt.corpus.downloads import download, download_wheel, mirrored, verify
from scionmt.errors import UserError
from scionmt.files import digest, read_json, write_json
from scionmt.progress import Progress
from scionmt.study.specs import SUMMARY, Download

# Not a declared output, so it outlives a rerun and the same bytes are required of that.
_RECORD = "checksums.json"


def run(spec: Download, folder: Path) -> dict[str, Any]:
    if spec.wheel and spec.checksum:
        Progress(folder)(0, spec.wheel)
        download_wheel(spec.wheel, spec.checksum, folder)
        return {"files": {path.name: spec.checksum for path in folder.glob("*.whl")}}
    sources: list[tuple[str, str | None]] = [(spec.url or "", None)]
    if spec.sacrebleu:
        from scionmt.corpus.test_sets import archives_of

        sources = archives_of(spec.sacrebleu)
    recorded = read_json(folder / _RECORD) if (folder / _RECORD).exists() else {}
    for number, (url, published) in enumerate(sources):
        name = f"{number}.{PurePosixPath(urlsplit(url).path).name}"
        part = folder / f"{name}.part"
        download(mirrored(url, spec.mirrors), part, Progress(folder))
        expected = spec.checksum or published or recorded.get(name)
        if expected and (fault := verify(part, expected)):
            part.unlink()
            raise UserError(f"{url}: {fault}. If the new file is right, give its `checksum`.")
        recorded[name] = f"sha256:{digest(part)}"
        write_json(folder / _RECORD, recorded)
        part.replace(folder / name)
    return {"files": recorded}


def downloaded(folder: Path) -> list[Path]:
    """A download's files, checked against what was recorded when they arrived."""
    files = read_json(folder / SUMMARY)["files"]
    for name, checksum in files.items():
        if fault := verify(folder / name, checksum) if (folder / name).exists() else "it is gone":
            (folder / SUMMARY).unlink()
            (folder / name).unlink(missing_ok=True)
            raise UserError(f"{folder / name} has changed: {fault}. Run again to fetch it anew.")
    return [folder / name for name in files]
