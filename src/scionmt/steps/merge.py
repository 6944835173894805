"""Say which of the parent's rows each entry of the child's vocabulary inherits."""

from pathlib import Path

from scionmt.study.specs import Merge
from scionmt.subwords.codec import Codec
from scionmt.transfer.merged import match_rows, overlap, save_merged


def run(spec: Merge, folder: Path) -> dict[str, int]:
    parent, child = Codec.load(spec.parent).vocabulary, Codec.load(spec.child).vocabulary
    origins = match_rows(parent, child)
    save_merged(folder / "merged.tsv", child, origins)
    return overlap(parent, child, origins)
