"""Drop from a corpus's dev and test sets what an unguarded parent has seen."""

from pathlib import Path

from scionmt.corpus.guard import drop_seen
from scionmt.study.specs import Unseen


def run(spec: Unseen, folder: Path) -> dict[str, int]:
    return drop_seen(spec.corpus, [text / "seen.npy" for text in spec.texts], folder)
