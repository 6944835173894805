"""Which pieces translate which in a corpus, by IBM model 1 (Brown et al. 1993)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from scionmt.nmt.batching import Sentences
from scionmt.nmt.packing import Ints, positions_within

_ROUNDS = 5
_MOST_LINKS = 10_000_000


def aligned_counts(ours: Sentences, theirs: Sentences, pieces: int) -> csr_array:
    """(pieces, pieces): how often each of our pieces is expected to be aligned with each of theirs.

    The end of a sentence stands for the empty word. A large corpus is thinned evenly.
    """
    rows: Ints = np.arange(len(ours))
    links = int(((ours.lengths(rows) + 1) * (theirs.lengths(rows) + 1)).sum())
    rows = rows[:: 1 + links // _MOST_LINKS]
    (our_ids, our_lengths), (their_ids, their_lengths) = ours.take(rows), theirs.take(rows)
    # A link joins one of our tokens with one token of its sentence's translation.
    choices = np.repeat(their_lengths, our_lengths)
    starts = np.repeat(np.cumsum(their_lengths) - their_lengths, our_lengths)
    token = np.repeat(np.arange(len(our_ids)), choices)
    other = their_ids[starts[token] + positions_within(choices)]
    kinds, kind = np.unique(our_ids[token] * pieces + other, return_inverse=True)
    counts: NDArray[Any] = np.ones(len(kinds))
    for _ in range(_ROUNDS):
        chance = (counts / np.bincount(kinds % pieces, counts)[kinds % pieces])[kind]
        counts = np.bincount(kind, chance / np.bincount(token, chance)[token])
    return csr_array((counts, np.divmod(kinds, pieces)), (pieces, pieces))
