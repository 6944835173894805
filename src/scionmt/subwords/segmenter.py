"""What BPE and SentencePiece have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from scionmt.settings.system import Segmentation

ESCAPE = "\x1f"
"""Stands in for a character that a scheme uses as a marker. It is white space to `normalise`, so
no text holds it."""


class Segmenter(ABC):
    def __init__(self, settings: Segmentation) -> None:
        self.settings = settings

    @property
    @abstractmethod
    def size(self) -> int:
        """The merges or pieces that it really has."""

    @abstractmethod
    def segment(self, word: str) -> Sequence[str]:
        """The pieces of a run of characters between spaces."""

    @abstractmethod
    def restore(self, joined: str) -> str:
        """Undo on pieces laid end to end whatever `segment` did besides cutting."""

    @abstractmethod
    def save(self, path: Path) -> None: ...
