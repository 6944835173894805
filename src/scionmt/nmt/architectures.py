"""From settings to a model."""

from scionmt.nmt.gru import Gru
from scionmt.nmt.model import TranslationModel
from scionmt.nmt.transformer import Transformer
from scionmt.settings import system


def build_model(settings: system.Model, sizes: tuple[int, int]) -> TranslationModel:
    """Random weights, from torch's global generator, for a source and a target vocabulary size."""
    if isinstance(settings, system.Gru):
        return Gru(settings, sizes)
    return Transformer(settings, sizes)
