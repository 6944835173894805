"""Say which of the parent's rows each entry of the child's vocabulary inherits."""

from pathlib import Path

from scionmt.study.specs import Merge
from scionmt.subwords.codec import Codec
from scionmt.transfer.merged import match_rows, overlap, save_merged


def run(spec: Merge, folder: Path) -> dict[str, int]:
    theirs, ours = Codec.load(spec.parent), Codec.load(spec.child)
    parent, child = theirs.vocabulary, ours.vocabulary
    origins = match_rows(parent, child, (theirs.scheme, ours.scheme))
    save_merged(folder / "merged.tsv", child, origins)
    return overlap(parent, child, origins)
