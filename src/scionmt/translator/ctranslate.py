"""Translating with CTranslate2, on the CPU."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ctranslate2

from scionmt.errors import UserError
from scionmt.files import usable_cores
from scionmt.settings.card import Card
from scionmt.settings.system import Search
from scionmt.subwords.vocabulary import Vocabulary

POSITIONS = 1024
"""In an export's table, for source and translation alike."""
_BATCH_TOKENS = 512


class Compiled:
    longest = (POSITIONS - 20) // 2

    def __init__(self, folder: Path, vocabularies: tuple[Vocabulary, Vocabulary]) -> None:
        self._source, self._target = vocabularies
        # A worker for each core is up to twice as fast as one worker with all the threads.
        workers = int(os.environ.get("OMP_NUM_THREADS") or usable_cores())
        try:
            self.translator = ctranslate2.Translator(
                str(folder), inter_threads=workers, intra_threads=1
            )
        except (RuntimeError, ValueError, MemoryError) as error:
            raise UserError(f"{folder}: damaged export: {error}") from None

    @classmethod
    def open(
        cls,
        folder: Path,
        card: Card,
        vocabularies: tuple[Vocabulary, Vocabulary],
        precision: str,
        weights: Path | None,
    ) -> "Compiled":
        """An export as it is, or a model by way of a temporary one."""
        if card.exported:
            return cls(folder, vocabularies)
        from scionmt.translator.export import export

        with TemporaryDirectory() as scratch:
            export(folder, Path(scratch, "export"), precision, weights)
            return cls(Path(scratch, "export"), vocabularies)

    def search(self, sources: Sequence[Sequence[int]], settings: Search) -> list[list[int]]:
        banned = [[self._target.entries[number]] for number in self._target.unspoken()]
        order = sorted(range(len(sources)), key=lambda row: -len(sources[row]))
        pending: dict[int, Any] = {}
        while len(pending) < len(order):
            longest = len(sources[order[len(pending)]])
            rows = order[len(pending) : len(pending) + max(1, _BATCH_TOKENS // longest)]
            results = self.translator.translate_batch(
                [[self._source.entries[number] for number in sources[row]] for row in rows],
                asynchronous=True,
                beam_size=settings.beam,
                length_penalty=settings.length_penalty,
                max_input_length=0,
                max_decoding_length=min(POSITIONS, settings.max_pieces or 2 * longest + 10),
                suppress_sequences=banned,
            )
            pending.update(zip(rows, results, strict=True))
        ids = self._target.ids
        return [
            [ids[piece] for piece in pending[row].result().hypotheses[0]]
            for row in range(len(sources))
        ]
