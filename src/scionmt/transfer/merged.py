"""The merged vocabulary: the child's entries, each with the parent's row that it inherits."""

from collections.abc import Sequence
from pathlib import Path

from scionmt.files import read_tsv, write_tsv
from scionmt.subwords.bpe import GLUE
from scionmt.subwords.vocabulary import Vocabulary, is_piece

Origins = Sequence[int | None]
"""For each of the child's rows, the parent's, or None for a new one."""


def match_rows(
    parent: Vocabulary, child: Vocabulary, schemes: tuple[str, str] = ("bpe", "bpe")
) -> Origins:
    """`schemes` are the parent's and the child's."""

    def origin(entry: str) -> int | None:
        known = (each for each in spellings(entry, schemes) if each in parent.ids)
        return next((parent.ids[each] for each in known), None)

    return [origin(entry) for entry in child.entries]


def spellings(entry: str, schemes: tuple[str, str]) -> list[str]:
    """How the parent might write one of the child's entries, best first."""
    same = schemes[0] == schemes[1] or not is_piece(entry)
    return [entry] if same else _respelt(entry, schemes[0])


def _respelt(piece: str, scheme: str) -> list[str]:
    """The piece in the other scheme, best first. BPE marks a word's end and unigram its start, so
    a marked piece is taken for a whole word: "the " is " the"."""
    if not (text := piece.strip(f" {GLUE}")):
        return []
    if scheme == "unigram":
        starts_a_word = piece.endswith(" ") and not piece.startswith(GLUE)
        return [f" {text}", text] if starts_a_word else [text, f" {text}"]
    if piece.startswith(" "):
        return [f"{text} ", f"{text}{GLUE} ", text]
    return [f"{GLUE}{text} ", text, f"{text} "]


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
