"""Take a parent's sub-word model and vocabulary, adding what a child needs and they lack."""

from pathlib import Path
from typing import Any

from scionmt.study.specs import Borrow
from scionmt.subwords.codec import Codec
from scionmt.subwords.vocabulary import BYTES, Vocabulary


def run(spec: Borrow, folder: Path) -> dict[str, Any]:
    theirs = Codec.load(spec.lender / spec.inside)
    entries = dict.fromkeys([*theirs.vocabulary.entries, *spec.tags, *BYTES * spec.lossless])
    Codec(theirs.segmenter, Vocabulary(list(entries))).save(folder)
    return {
        "reached": theirs.segmenter.size,
        "entries": len(entries),
        "left_out": None,
        "usage": {},
        "lengths": {},
    }
