"""Take a parent's sub-word model and vocabulary, adding what a child needs and they lack."""

from pathlib import Path
from typing import Any

from scionmt.errors import UserError
from scionmt.study.specs import Borrow
from scionmt.subwords.codec import Codec
from scionmt.subwords.vocabulary import BYTES, Vocabulary


def run(spec: Borrow, folder: Path) -> dict[str, Any]:
    theirs = Codec.load(spec.lender / spec.inside)
    ours = Codec.load(spec.grown_by) if spec.grown_by else theirs
    if ours.scheme != theirs.scheme:
        raise UserError(f"to grow this parent's vocabulary, set subwords.scheme to {theirs.scheme}")
    added = [*ours.vocabulary.entries, *spec.tags, *BYTES * spec.lossless]
    entries = dict.fromkeys([*theirs.vocabulary.entries, *added])
    Codec(ours.segmenter, Vocabulary(list(entries))).save(folder)
    return {
        "reached": ours.segmenter.size,
        "entries": len(entries),
        "left_out": None,
        "usage": {},
        "lengths": {},
    }
