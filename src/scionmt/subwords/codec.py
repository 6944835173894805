"""Text to ids and back: a segmenter with its vocabulary, and the folder that holds both."""

from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from scionmt.files import read_versioned, write_json
from scionmt.settings.system import Segmentation
from scionmt.subwords.bpe import Bpe
from scionmt.subwords.segmenter import Segmenter
from scionmt.subwords.unigram import Unigram
from scionmt.subwords.vocabulary import Vocabulary
from scionmt.text import normalise

FORMAT = 1
_CACHED_WORDS = 2_000_000


def load_segmenter(settings: Segmentation, path: Path, size: int | None = None) -> Segmenter:
    """`size` takes the first merges of a larger BPE model."""
    return (Bpe if settings.scheme == "bpe" else Unigram).load(settings, path, size)


class Codec(dict[str, bytes]):
    """As a mapping, each word's ids as machine integers. A word is segmented when first seen."""

    def __init__(self, segmenter: Segmenter, vocabulary: Vocabulary) -> None:
        self.segmenter, self.vocabulary = segmenter, vocabulary
        self.scheme = segmenter.settings.scheme
        self.typecode = "H" if len(vocabulary) <= 1 << 16 else "I"

    def __missing__(self, word: str) -> bytes:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        spell = self.vocabulary.spell
        ids = [number for piece in self.segmenter.segment(word) for number in spell(piece)]
        self[word] = packed = array(self.typecode, ids).tobytes()
        return packed

    def packed(self, sentence: str) -> bytes:
        return b"".join(map(self.__getitem__, sentence.split()))

    def encode(self, sentence: str) -> list[int]:
        """The ids of a normalised sentence."""
        return array(self.typecode, self.packed(sentence)).tolist()

    def decode(self, ids: Iterable[int]) -> str:
        return normalise(self.segmenter.restore(self.vocabulary.text(ids)))

    def save(self, folder: Path) -> None:
        self.segmenter.save(folder / "subwords.model")
        settings = self.segmenter.settings.model_dump()
        description = {
            "format": FORMAT,
            "segmentation": settings,
            "entries": self.vocabulary.entries,
        }
        write_json(folder / "vocabulary.json", description)

    @classmethod
    def load(cls, folder: Path) -> Self:
        description = read_versioned(folder / "vocabulary.json", FORMAT)
        settings = Segmentation.model_validate(description["segmentation"])
        segmenter = load_segmenter(settings, folder / "subwords.model")
        return cls(segmenter, Vocabulary(description["entries"]))


def load_codecs(model: Path) -> tuple[Codec, Codec]:
    """A model's own, for its source and its target."""
    return Codec.load(model / "source"), Codec.load(model / "target")
