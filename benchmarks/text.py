"""The benchmarks' text, segmented once so that both sides train on the very same tokens."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir
from functools import cached_property
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from benchmarks.harness import WORK, say
from scionmt.corpus.formats import read_pairs
from scionmt.corpus.wheels import read_wheel
from scionmt.errors import UserError
from scionmt.files import shipped, write_lines
from scionmt.settings.system import Segmentation
from scionmt.steps.__main__ import run as run_step
from scionmt.steps.download import downloaded
from scionmt.study.workflow import Workflow
from scionmt.subwords.bpe import Bpe
from scionmt.subwords.codec import Codec
from scionmt.subwords.counts import count_pieces
from scionmt.subwords.vocabulary import Vocabulary
from scionmt.text import Pair

DEV_PAIRS = 1000
MAX_PIECES = 100


def _demo_text() -> Iterator[Pair]:
    """The text of the demo's larger parent."""
    with chdir(shipped()):
        for job in Workflow([shipped() / "config.yaml"]).of_kind("download"):
            if not job.done:
                job.write()
                run_step(job.folder)
            for language in ("de", "nl", "sv"):
                yield from read_wheel(downloaded(job.folder)[0], (language, "en"))


class Text:
    def __init__(self, corpus: Path | None) -> None:
        self._corpus = corpus

    @cached_property
    def pairs(self) -> list[Pair]:
        """Distinct and shuffled. The first column is the source."""
        read = read_pairs([self._corpus], ("xx", "en")) if self._corpus else _demo_text()
        pairs = list(dict.fromkeys(filter(all, read)))
        if len(pairs) < 3 * DEV_PAIRS:
            raise UserError(
                f"{self._corpus} has {len(pairs)} distinct pairs; {3 * DEV_PAIRS} are needed"
            )
        random.Random(1).shuffle(pairs)
        return pairs

    @cached_property
    def folder(self) -> Path:
        return WORK / xxh3_64_hexdigest(repr(self.pairs).encode())

    def segmented(self, size: int, words: int = 0) -> Path:
        """A folder with a vocabulary of exactly `size` entries, and train and dev text as ids.

        Where the text has too few pieces, unused entries make up the number: they cost the same.
        With `words`, pairs are strung together until the target has that many.
        """
        folder = self.folder / f"{size}-{words}"
        if (folder / "dev.txt").exists():
            return folder
        say(f"  segmenting at {size}")
        dev, train = self.pairs[:DEV_PAIRS], self.pairs[DEV_PAIRS:]
        counts = Counter(word for pair in train for side in pair for word in side.split())
        bpe = Bpe.learn(Segmentation(), counts, size)
        entries = list(Vocabulary.of(count_pieces(bpe, counts), limit=size).entries)
        entries += [f"<unused {number}>" for number in range(size - len(entries))]
        codec = Codec(bpe, Vocabulary(entries))
        codec.save(folder)
        for name, pairs in (("train", list(_strung(train, words))), ("dev", dev)):
            rows = [(pair, [codec.encode(side) for side in pair]) for pair in pairs]
            rows = [(pair, ids) for pair, ids in rows if max(map(len, ids)) <= MAX_PIECES]
            for side, ending in enumerate(("src", "tgt")):
                write_lines(
                    folder / f"{name}.{ending}", (" ".join(map(str, ids[side])) for _, ids in rows)
                )
            write_lines(folder / f"{name}.raw", (pair[0] for pair, _ in rows))
            write_lines(folder / f"{name}.txt", (pair[1] for pair, _ in rows))
        return folder


def _strung(pairs: list[Pair], words: int) -> Iterator[Pair]:
    source = target = ""
    for first, second in pairs:
        source, target = f"{source} {first}".strip(), f"{target} {second}".strip()
        if target.count(" ") + 1 >= words:
            yield source, target
            source = target = ""
