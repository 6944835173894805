"""Take a guarded sample of a corpus, and count its words."""

from collections import Counter
from pathlib import Path

from scionmt.corpus.guard import select_text
from scionmt.corpus.pairs import blocks, stored_side
from scionmt.study.specs import Select
from scionmt.subwords.counts import save_words


def run(spec: Select, folder: Path) -> dict[str, int]:
    counts = select_text(spec.corpus, spec.guarded, spec.size, folder)
    for side in (0, 1):
        words: Counter[str] = Counter()
        for block in blocks(stored_side(folder / "train.tsv", side)):
            words.update(" ".join(block).split(" "))
        save_words(folder / f"{side}.words", words)
    return counts
