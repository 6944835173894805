"""Learn a sub-word model."""

from collections.abc import Iterator
from pathlib import Path

from scionmt.corpus.pairs import stored_side
from scionmt.files import read_json
from scionmt.study.specs import SUMMARY, Learn, Part
from scionmt.subwords.bpe import Bpe
from scionmt.subwords.counts import load_words
from scionmt.subwords.segmenter import Segmenter
from scionmt.subwords.unigram import Unigram
from scionmt.temperature import tempered


def run(spec: Learn, folder: Path) -> dict[str, int]:
    sizes = [(p.language, read_json(p.text / SUMMARY)["pairs"], p.weight) for p in spec.parts]
    parts = list(zip(spec.parts, tempered(sizes, spec.temperature), strict=True))
    segmenter: Segmenter
    if spec.segmentation.scheme == "bpe":
        words = load_words((part.text / f"{part.side}.words", weight) for part, weight in parts)
        segmenter = Bpe.learn(spec.segmentation, words, spec.size)
    else:
        sentences = (sentence for part in parts for sentence in _weighted(*part))
        segmenter = Unigram.learn(spec.segmentation, sentences, spec.size)
    segmenter.save(folder / "subwords.model")
    return {"reached": segmenter.size}


def _weighted(part: Part, weight: float) -> Iterator[str]:
    """Each sentence `weight` times, on average."""
    for number, sentence in enumerate(stored_side(part.text / "train.tsv", part.side)):
        yield from [sentence] * (int((number + 1) * weight) - int(number * weight))
