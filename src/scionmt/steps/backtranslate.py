"""Translate text greedily, and write it and its translation as a training's token ids."""

from collections.abc import Iterator
from pathlib import Path

from scionmt.corpus.pairs import blocks, stored_side
from scionmt.files import read_json, read_lines, write_lines
from scionmt.nmt.keeping import tidy
from scionmt.progress import Progress
from scionmt.settings.system import Search
from scionmt.study.specs import SUMMARY, BackTranslate
from scionmt.subwords.ids import write_ids
from scionmt.translator import Translator


def run(spec: BackTranslate, folder: Path) -> None:
    tidy(spec.model, read_json(spec.model / SUMMARY)["scored"])
    translator, progress = Translator(spec.model / "model", Search(beam=1)), Progress(folder)
    total = read_json(spec.text / SUMMARY)["pairs"]

    def originals() -> Iterator[list[str]]:
        return blocks(stored_side(spec.text / "train.tsv", spec.side))

    def translations() -> Iterator[list[str]]:
        """Each block is kept, so that a stop costs no more than one."""
        done = 0
        for number, block in enumerate(originals()):
            if not (kept := folder / "translations" / f"{number:06d}.txt").exists():
                progress(done / total, f"sentence {done:,} of {total:,}")
                write_lines(kept, translator.translate(block, *spec.languages))
            done += len(block)
            yield list(read_lines(kept))

    source, target = translator.codecs
    write_ids(source, translations(), folder / "0")
    write_ids(target, originals(), folder / "1")
