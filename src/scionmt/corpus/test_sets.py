"""sacreBLEU's test sets: its table and its parsers, on archives that we downloaded."""

import copy
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sacrebleu.dataset import DATASETS

from scionmt.corpus.formats import read_pairs
from scionmt.errors import UserError, nearest
from scionmt.text import Pair


def _dataset(name: str) -> Any:
    if name not in DATASETS:
        raise UserError(f"sacreBLEU has no test set '{name}'. {nearest(name, DATASETS)}")
    return DATASETS[name]


def archives_of(name: str) -> list[tuple[str, str | None]]:
    """Each archive's URL and checksum."""
    dataset = _dataset(name)
    md5s = dataset.md5 or [None] * len(dataset.data)
    return [(url, md5 and f"md5:{md5}") for url, md5 in zip(dataset.data, md5s, strict=True)]


def read_test_set(name: str, archives: Sequence[Path], languages: Pair) -> Iterator[Pair]:
    """The sources and first references, in the order of `languages`."""
    dataset = copy.copy(_dataset(name))
    step = 1 if "-".join(languages) in dataset.langpairs else -1
    if (pair := "-".join(languages[::step])) not in dataset.langpairs:
        raise UserError(f"{name} has no {'-'.join(languages)}, only {', '.join(dataset.langpairs)}")
    with TemporaryDirectory() as scratch:
        dataset._outdir = dataset._rawdir = scratch
        dataset.maybe_download = lambda: None
        for url, archive in zip(dataset.data, archives, strict=True):
            if zipfile.is_zipfile(archive):
                with zipfile.ZipFile(archive) as zipped:
                    zipped.extractall(scratch)
            elif tarfile.is_tarfile(archive):
                with tarfile.open(archive) as tar:
                    tar.extractall(scratch, filter="data")
            else:
                Path(scratch, dataset._get_tarball_filename(url)).symlink_to(archive.absolute())
        files = [dataset.get_source_file(pair), dataset.get_reference_files(pair)[0]]
        yield from read_pairs([Path(file) for file in files[::step]], languages)
