"""Learn a sub-word model."""

from collections.abc import Iterator
from pathlib import Path

from scionmt.corpus.pairs import stored_side
from scionmt.study.specs import Learn, Part
from scionmt.subwords.bpe import Bpe
from scionmt.subwords.counts import load_words
from scionmt.subwords.segmenter import Segmenter
from scionmt.subwords.unigram import Unigram


def run(spec: Learn, folder: Path) -> dict[str, int]:
    segmenter: Segmenter
    if spec.segmentation.scheme == "bpe":
        words = load_words((part.text / f"{part.side}.words", part.weight) for part in spec.parts)
        segmenter = Bpe.learn(spec.segmentation, words, spec.size)
    else:
        sentences = (sentence for part in spec.parts for sentence in _weighted(part))
        segmenter = Unigram.learn(spec.segmentation, sentences, spec.size)
    segmenter.save(folder / "subwords.model")
    return {"reached": segmenter.size}


def _weighted(part: Part) -> Iterator[str]:
    """Each sentence `weight` times, on average."""
    for number, sentence in enumerate(stored_side(part.text / "train.tsv", part.side)):
        yield from [sentence] * (int((number + 1) * part.weight) - int(number * part.weight))
