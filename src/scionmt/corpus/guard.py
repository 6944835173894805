"""Keeping what models learn from and what they are scored on apart, across corpora."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from scionmt.corpus.fingerprints import key_set, load_keys, pair_keys, save_keys, touches
from scionmt.corpus.pairs import copy_rows, stored_pairs, write_pairs
from scionmt.errors import UserError


def select_text(
    corpus: Path, guarded: Sequence[Path], size: int | None, folder: Path
) -> dict[str, int]:
    """Write train.tsv and seen.npy: a sample of the pool, less the guarded corpora's sentences."""
    keys = load_keys(corpus / "pool_keys.npy")
    wanted = ~touches(keys, key_set(load_keys(other / "held_out.npy") for other in guarded))
    safe = int(wanted.sum())
    if not safe:
        raise UserError(
            f"no pair is left to train on: {len(keys)} remain once dev and test are held out, and "
            "none once other corpora's dev and test sentences go"
        )
    if size and size < safe:
        ranks = load_keys(corpus / "pool_ranks.npy")
        wanted &= ranks < np.partition(ranks[wanted], size)[size]
    copy_rows(corpus / "pool.tsv", wanted, folder / "train.tsv")
    save_keys(folder / "seen.npy", key_set([keys[wanted]]))
    return {"pool": len(keys), "guarded": len(keys) - safe, "pairs": int(wanted.sum())}


def drop_seen(corpus: Path, seen: Sequence[Path], folder: Path) -> dict[str, int]:
    """Write dev.tsv and test.tsv without the pairs that have a side in any of the key files."""
    dropped = {}
    for split in ("dev", "test"):
        pairs = list(stored_pairs(corpus / f"{split}.tsv"))
        keys, unseen = pair_keys(pairs), np.ones(len(pairs), bool)
        for path in seen:
            unseen &= ~touches(keys, load_keys(path))
        if pairs and not unseen.any():
            raise UserError(
                f"a parent has seen all {len(pairs)} {split} pairs. Add the child to its guard."
            )
        write_pairs(folder / f"{split}.tsv", compress(pairs, unseen))
        dropped[split] = int((~unseen).sum())
    return dropped
