"""The specs of the jobs that write what a user opens, in the study's folder."""

from pathlib import Path
from typing import Any, Literal

from scionmt.settings.base import Settings
from scionmt.settings.report import Claim, Figure, Significance, Table, Where
from scionmt.study.specs import Gate, LocalFile, Part, Spec
from scionmt.text import Pair

Labels = dict[str, str | int]
"""The columns that say which system a row is about."""


class Design(Spec):
    kind = "design"
    systems: tuple[Labels, ...]
    tables: dict[str, Table]
    figures: dict[str, Figure]
    published: dict[str, LocalFile]
    """By the kind of view that shows its numbers."""


class CorpusEntry(Settings):
    name: str
    languages: Pair
    prepared: Path
    sources: tuple[tuple[str, str], ...]
    """Name and note."""
    texts: tuple[tuple[str, Path], ...]
    """What systems take of it, each with a description."""
    unseen: Path | None = None


class Corpora(Spec):
    kind = "corpora"
    corpora: tuple[CorpusEntry, ...]


class VocabularyEntry(Settings):
    labels: Labels
    side: Literal["joint", "source", "target"]
    vocabulary: Path
    merged: Path | None = None


class Vocabularies(Spec):
    kind = "vocabularies"
    entries: tuple[VocabularyEntry, ...]


class ScoreEntry(Settings):
    labels: Labels
    model: Path | None = None
    scores: Path
    directions: tuple[tuple[str, str], ...]
    """Corpus and direction, in the order of the score job's."""
    parent_texts: tuple[Path, ...] = ()
    child_texts: tuple[Path, ...] = ()
    adopted: Path | None = None
    translations: Path | None = None
    preparation: tuple[Path, ...] = ()
    back_translated: tuple[str, ...] = ()
    """The names of the texts."""
    gate: Gate | None = None


class Collect(Spec):
    kind = "scores"
    revision = 2
    entries: tuple[ScoreEntry, ...]
    significance: Significance


class TestSet(Settings):
    languages: Pair
    held_out: Path
    twins: Path


class Contestant(Settings):
    labels: Labels
    entrant: str
    choices: tuple[tuple[float, Path], ...]


class Judge(Spec):
    kind = "verdict"
    entries: tuple[ScoreEntry, ...]
    test_sets: dict[str, dict[str, TestSet]]
    """By child and corpus."""
    contestants: tuple[Contestant, ...]
    reference: Where


class Findings(Spec):
    kind = "findings"
    entries: tuple[ScoreEntry, ...]
    claims: tuple[Claim, ...]
    tables: tuple[Path, ...]
    """The jobs that write the TSV files it reads."""


class Fit(Settings):
    """A vocabulary, on a child's text."""

    labels: Labels
    vocabulary: Path
    parts: tuple[Part, ...]
    parent: Path | None = None
    """The parent's vocabulary."""


class Advise(Spec):
    kind = "advice"
    fits: tuple[Fit, ...]


class Lineage(Settings):
    name: str
    settings: dict[str, Any]
    model: Path
    scores: Path
    gate: Gate | None = None


class Provenance(Spec):
    kind = "provenance"
    systems: tuple[Lineage, ...]
    corpora: tuple[CorpusEntry, ...]
    jobs: tuple[str, ...]
    """All of the study's in the store. It waits for none of them on that account."""


class Draw(Spec):
    kind = "draw"
    revision = 2
    name: str
    table: Table | None = None
    figure: Figure | None = None
    tables: tuple[Path, ...]
    """The jobs that write the TSV files it reads."""


class Published(Spec):
    kind = "published"
    views: tuple[Draw, ...]


class Page(Spec):
    kind = "report"
    revision = 2
    drawn: tuple[Path, ...]
