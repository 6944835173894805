"""Each of a child's rows as a weighted mean of its parent's.

A blend is a sparse (child rows, parent rows) matrix. A row sums to 1, or is empty where nothing in
the parent speaks for the piece.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from scionmt.nmt.batching import Sentences
from scionmt.subwords.codec import Codec
from scionmt.subwords.vocabulary import BYTES, is_piece
from scionmt.transfer.alignment import aligned_counts
from scionmt.transfer.merged import Origins, spellings

Corpora = Iterable[tuple[Sentences, Sentences]]
# The spelling counts as this many alignments, so it decides for pieces that are seldom seen.
_SPELLING_WEIGHT = 1.0


def blend(
    new_rows: str, origins: Origins, parent: Codec, child: Codec, corpora: Corpora
) -> csr_array:
    """`corpora` are the child's, if both their sides are in this vocabulary."""
    if new_rows == "aligned":
        return aligned(origins, parent, child, corpora)
    if new_rows == "mean":
        return spelt(origins, parent, child)
    return inherited(origins, len(parent.vocabulary))


def inherited(origins: Origins, parent_rows: int) -> csr_array:
    return _means([[] if old is None else [old] for old in origins], parent_rows)


def spelt(origins: Origins, parent: Codec, child: Codec) -> csr_array:
    """A new piece is the parent's pieces that spell it, and a new tag its tags of that kind."""
    theirs, schemes = parent.vocabulary, (parent.scheme, child.scheme)

    def parts(entry: str) -> list[int]:
        if is_piece(entry):
            return theirs.cover(next(iter(spellings(entry, schemes)), ""))
        if entry in BYTES:
            return []
        kind = f"{entry.partition(' ')[0]} "
        return [row for row, each in enumerate(theirs.entries) if each.startswith(kind)]

    entries = zip(child.vocabulary.entries, origins, strict=True)
    return _means([parts(entry) if old is None else [old] for entry, old in entries], len(theirs))


def aligned(origins: Origins, parent: Codec, child: Codec, corpora: Corpora) -> csr_array:
    """A new piece is what it translates, on the side that the parent knows better."""
    spelling, size = spelt(origins, parent, child), len(origins)
    new = np.array([old is None for old in origins])
    words = np.array([is_piece(entry) for entry in child.vocabulary.entries])
    counts = csr_array((size, size))
    for sides in corpora:
        known, unknown = sorted(sides, key=lambda side: new[side.ids].mean())
        counts += aligned_counts(unknown, known, size)
    translations = diags_array(new * 1.0) @ counts @ diags_array(words * 1.0) @ spelling
    return _normalised(translations + _SPELLING_WEIGHT * spelling)


def _means(parts: Sequence[Sequence[int]], width: int) -> csr_array:
    rows = np.repeat(np.arange(len(parts)), [len(each) for each in parts])
    columns = np.array([column for each in parts for column in each], int)
    return _normalised(csr_array((np.ones(len(rows)), (rows, columns)), (len(parts), width)))


def _normalised(weights: csr_array) -> csr_array:
    totals = weights.sum(1)
    return csr_array(diags_array(1 / np.where(totals > 0, totals, 1)) @ weights)
