"""Read, clean and split a corpus."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from scionmt.corpus.formats import read_pairs, read_sentences
from scionmt.corpus.splits import Draw, split_corpus
from scionmt.corpus.wheels import read_wheel
from scionmt.errors import UserError
from scionmt.files import digest
from scionmt.steps.download import downloaded
from scionmt.study.specs import LocalFile, Origin, Prepare
from scionmt.text import Pair


def run(spec: Prepare, folder: Path) -> dict[str, Any]:
    counts = split_corpus(
        sources=(_pairs(origin, spec.languages) for origin in spec.origins),
        samples=[origin.sample for origin in spec.origins],
        draws={split: Draw(*draw) for split, draw in spec.draws.items()},
        filters=spec.filters,
        seed=spec.seed,
        folder=folder,
    )
    return {"sources": counts}


def _pairs(origin: Origin, languages: Pair) -> Iterator[Pair]:
    try:
        if origin.monolingual:
            lines = read_sentences(origin.files[0].path, origin.layout.encoding)
            yield from ((line, line) for line in lines)
        elif origin.files:
            yield from read_pairs([file.path for file in origin.files], languages, origin.layout)
    finally:  # an edit is also the likelier cause of an error
        check_unchanged(origin.files)
    for files in map(downloaded, origin.downloads):
        if origin.sacrebleu:
            from scionmt.corpus.test_sets import read_test_set

            yield from read_test_set(origin.sacrebleu, files, languages)
        elif files[0].suffix == ".whl":
            yield from read_wheel(files[0], languages)
        else:
            yield from read_pairs(files, languages, origin.layout)


def check_unchanged(files: Iterable[LocalFile]) -> None:
    for file in files:
        if digest(file.path) != file.sha256:
            raise UserError(f"{file.path} has changed since this run began. Run again to use it.")
