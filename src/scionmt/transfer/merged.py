"""The merged vocabulary: the child's entries, each with the parent's row that it inherits."""

from collections.abc import Sequence
from pathlib import Path

from scionmt.files import read_tsv, write_tsv
from scionmt.subwords.vocabulary import Vocabulary, is_piece

Origins = Sequence[int | None]
"""For each of the child's rows, the parent's, or None for a new one."""


def match_rows(parent: Vocabulary, child: Vocabulary) -> Origins:
    return [parent.ids.get(entry) for entry in child.entries]


def overlap(parent: Vocabulary, child: Vocabulary, origins: Origins) -> dict[str, int]:
    """Counted in pieces of text. Symbols, tags and bytes would flatter small vocabularies."""
    pieces = [row for entry, row in zip(child.entries, origins, strict=True) if is_piece(entry)]
    return {
        "parent_pieces": sum(map(is_piece, parent.entries)),
        "child_pieces": len(pieces),
        "shared": sum(row is not None for row in pieces),
    }


def save_merged(path: Path, child: Vocabulary, origins: Origins) -> None:
    rows = (
        # Brackets show a piece's spaces, and keep a spreadsheet from taking it for a formula.
        {
            "row": row,
            "entry": f"[{entry}]",
            "origin": "new" if old is None else "parent",
            "parent_row": old,
        }
        for row, (entry, old) in enumerate(zip(child.entries, origins, strict=True))
    )
    write_tsv(path, ["row", "entry", "origin", "parent_row"], rows)


def load_merged(path: Path) -> Origins:
    return [int(row["parent_row"]) if row["parent_row"] else None for row in read_tsv(path)]
