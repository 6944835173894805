"""Translating with our own beam search, in PyTorch."""

import sys
from collections.abc import Sequence
from pathlib import Path

from scionmt.errors import UserError
from scionmt.nmt.architectures import build_model
from scionmt.nmt.checkpoints import load_tensors
from scionmt.nmt.hardware import best_device, keep_freed_memory
from scionmt.nmt.model import TranslationModel
from scionmt.nmt.search import search
from scionmt.settings.card import Card
from scionmt.settings.system import Search
from scionmt.subwords.vocabulary import Vocabulary

Vocabularies = tuple[Vocabulary, Vocabulary]


def load_model(
    folder: Path, card: Card, vocabularies: Vocabularies, weights: Path | None
) -> TranslationModel:
    model = build_model(card.model, (len(vocabularies[0]), len(vocabularies[1])))
    weights = weights or folder / "model.safetensors"
    try:
        model.load_weights(load_tensors(weights))
    except ValueError as error:
        raise UserError(f"{weights}: {error}") from None
    return model.eval()


class Native:
    longest = sys.maxsize

    def __init__(
        self, folder: Path, card: Card, vocabularies: Vocabularies, weights: Path | None
    ) -> None:
        keep_freed_memory()
        self._model = load_model(folder, card, vocabularies, weights).to(best_device())
        self._banned = vocabularies[1].unspoken()

    def search(self, sources: Sequence[Sequence[int]], settings: Search) -> list[list[int]]:
        return [best.ids for best in search(self._model, sources, settings, self._banned)]
