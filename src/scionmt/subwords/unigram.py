"""SentencePiece's unigram model (Kudo 2018)."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import sentencepiece

from scionmt.errors import UserError
from scionmt.files import aside
from scionmt.settings.system import Segmentation
from scionmt.subwords.segmenter import ESCAPE, Segmenter

_SPACE = "▁"
# The pieces learnt depend on this number, so it does not follow the machine's cores.
_THREADS = 8


class Unigram(Segmenter):
    def __init__(self, settings: Segmentation, model: bytes) -> None:
        super().__init__(settings)
        self._model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)

    @classmethod
    def learn(cls, settings: Segmentation, sentences: Iterable[str], size: int) -> "Unigram":
        lossless: dict[str, Any] = {
            "normalization_rule_name": "identity",
            "max_sentence_length": 1 << 16,
        }
        model = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=(_escaped(settings, sentence) for sentence in sentences),
                model_writer=model,
                vocab_size=size,
                hard_vocab_limit=False,
                num_threads=_THREADS,
                minloglevel=2,
                **(lossless if settings.lossless else {}),
            )
        except RuntimeError as error:
            cause = str(error).rpartition("] ")[2]
            raise UserError(f"SentencePiece can't learn {size} pieces here: {cause}") from None
        return cls(settings, model.getvalue())

    @classmethod
    def load(cls, settings: Segmentation, path: Path, size: int | None = None) -> "Unigram":
        return cls(settings, path.read_bytes())

    def save(self, path: Path) -> None:
        with aside(path) as part:
            part.write_bytes(self._model)

    @property
    def size(self) -> int:
        return self._processor.get_piece_size()

    def segment(self, word: str) -> list[str]:
        # As strings, characters that the model lacks keep their text; as ids they would not.
        pieces = self._processor.encode(_escaped(self.settings, word), out_type=str)
        return [piece.replace(_SPACE, " ") for piece in pieces]

    def restore(self, joined: str) -> str:
        return joined.replace(ESCAPE, _SPACE)


def _escaped(settings: Segmentation, text: str) -> str:
    return text.replace(_SPACE, ESCAPE) if settings.lossless else text
