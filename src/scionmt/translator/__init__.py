"""A trained model as users meet it: a folder that turns text into text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from scionmt.errors import UserError
from scionmt.settings.card import Card
from scionmt.settings.system import Search
from scionmt.subwords.codec import load_codecs
from scionmt.subwords.vocabulary import END
from scionmt.text import normalise, tags_for
from scionmt.translator.long_lines import cut
from scionmt.translator.verbatim import restored, without_urls


class Engine(Protocol):
    longest: int
    """The most pieces that a source may have."""

    def search(self, sources: Sequence[Sequence[int]], settings: Search) -> list[list[int]]: ...


class Translator:
    def __init__(
        self, folder: str | Path, search: Search | None = None, weights: Path | None = None
    ) -> None:
        """`folder` is a model or an export. `weights` is a checkpoint to use instead of its own."""
        folder = Path(folder)
        self.card, self._search = Card.load(folder), search or Search(verbatim=True)
        self._source, self._target = self.codecs = load_codecs(folder)
        vocabularies = self._source.vocabulary, self._target.vocabulary
        # Each engine's library takes a second to import.
        self._engine: Engine
        if self.card.exported or self._search.decoder == "ctranslate2":
            from scionmt.translator.ctranslate import Compiled

            self._engine = Compiled.open(
                folder, self.card, vocabularies, self._search.precision, weights
            )
        else:
            from scionmt.translator.native import Native

            self._engine = Native(folder, self.card, vocabularies, weights)

    def translate(self, lines: Sequence[str], source: str, target: str) -> list[str]:
        """One translation a line, in order. An empty line stays empty."""
        if isinstance(lines, str):
            raise TypeError("give a list of lines, not one string")
        tags = self._tags(source, target)
        longest = min(
            self._engine.longest,
            self.card.longest_source if self._search.split_long else self._engine.longest,
        )
        lines, verbatim = list(map(normalise, lines)), self._search.verbatim
        parts = [
            cut(without_urls(line) if verbatim else line, self._source, longest) for line in lines
        ]
        distinct = list(dict.fromkeys(part for line in parts for part in line))
        found = self._engine.search(
            [[*tags, *self._source.encode(part), END] for part in distinct], self._search
        )
        translations = dict(zip(distinct, map(self._target.decode, found), strict=True))
        joined = (" ".join(filter(None, map(translations.__getitem__, line))) for line in parts)
        return list(map(restored, lines, joined) if verbatim else joined)

    def _tags(self, source: str, target: str) -> list[int]:
        sources, targets = zip(*self.card.directions, strict=True)
        if source not in sources or target not in targets or source == target:
            known = ", ".join("-".join(direction) for direction in self.card.directions)
            raise UserError(f"this model can't translate {source}-{target}; it knows {known}")
        return [
            self._source.vocabulary.ids[tag] for tag in tags_for(self.card.tags, source, target)
        ]
