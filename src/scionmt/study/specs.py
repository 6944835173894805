"""What each kind of job is told. A spec is the job's key: all that can change its result.

A keyed `Path` is the folder of another job, which this one waits for. Raise a kind's `revision`
whenever its step starts to write something else for the same spec.
"""

from pathlib import Path
from typing import Annotated, ClassVar

from scionmt.settings.base import Settings, Unkeyed
from scionmt.settings.corpus import Filters, Layout
from scionmt.settings.report import Scoring
from scionmt.settings.system import Method, Model, Search, Segmentation, Tags, Training
from scionmt.text import Pair

SUMMARY = "summary.json"
"""Every job writes this last, so a job that has it is whole."""
SPLITS = ("dev", "test")
KINDS: dict[str, type["Spec"]] = {}


class Spec(Settings):
    kind: ClassVar[str]
    """The name of its rule, of its module in `scionmt.steps` and of its folder in the store."""
    revision: ClassVar[int] = 1
    outputs: ClassVar[tuple[str, ...]] = ()
    """Besides the summary."""
    trains: ClassVar[bool] = False

    subject: Annotated[str, Unkeyed] = ""
    """What to call the job in messages."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        KINDS[cls.kind] = cls


class LocalFile(Settings):
    path: Annotated[Path, Unkeyed]
    suffix: str
    sha256: str


class Download(Spec):
    kind = "download"
    url: str | None = None
    sacrebleu: str | None = None
    wheel: str | None = None
    hub: str | None = None
    """An OPUS-MT model's name on Hugging Face."""
    checksum: str | None = None
    mirrors: Annotated[dict[str, str], Unkeyed] = {}


class Origin(Settings):
    files: tuple[LocalFile, ...] = ()
    downloads: tuple[Path, ...] = ()
    sacrebleu: str | None = None
    layout: Layout
    sample: int | None = None
    monolingual: bool = False
    """If so, each line stands on both sides of a pair."""


class Prepare(Spec):
    kind = "prepare"
    outputs = ("dev.tsv", "test.tsv", "pool.tsv", "held_out.npy", "pool_keys.npy", "pool_ranks.npy")
    languages: Pair
    origins: tuple[Origin, ...]
    draws: dict[str, tuple[int | None, tuple[int, ...]]]
    """By split: the size, and the origins to draw from."""
    filters: Filters
    seed: int


class Select(Spec):
    kind = "select"
    outputs = ("train.tsv", "seen.npy", "0.words", "1.words")
    corpus: Path
    guarded: tuple[Path, ...]
    size: int | None = None


class Unseen(Spec):
    kind = "unseen"
    outputs = ("dev.tsv", "test.tsv")
    corpus: Path
    texts: tuple[Path, ...]


class Part(Settings):
    """One side of a selected text."""

    text: Path
    side: int
    language: str
    weight: float


class Learn(Spec):
    kind = "learn"
    outputs = ("subwords.model",)
    segmentation: Segmentation
    parts: tuple[Part, ...]
    size: int
    temperature: float | None = None


class Count(Spec):
    kind = "vocabulary"
    outputs = ("subwords.model", "vocabulary.json")
    subwords: Learn
    learnt: Annotated[Path, Unkeyed]
    """A job that learnt at least `subwords.size` merges. Any such job gives the same result."""
    parts: tuple[Part, ...]
    tags: tuple[str, ...]
    min_count: int
    capped: bool


class Adopt(Spec):
    kind = "adopt"
    outputs = ("model/model.json", "model/model.safetensors", "seen.npy")
    files: dict[str, LocalFile]
    download: Path | None = None


class Borrow(Spec):
    kind = "borrow"
    outputs = Count.outputs
    lender: Path
    inside: str = ""
    """Where in the lender's folder the vocabulary is."""
    tags: tuple[str, ...] = ()
    lossless: bool = False
    grown_by: Path | None = None
    """A child's vocabulary, whose sub-word model then takes the place of the lender's."""


class Encode(Spec):
    kind = "encode"
    outputs = ("0.ids", "0.offsets", "1.ids", "1.offsets")
    text: Path
    vocabularies: tuple[Path, Path]
    """For each side."""


class Merge(Spec):
    kind = "merge"
    outputs = ("merged.tsv",)
    parent: Path
    child: Path


class Direction(Settings):
    """A corpus as one model reads it."""

    languages: Pair
    """Source and target."""
    source_side: int
    held_out: Path
    """The folder with dev.tsv and test.tsv."""


class Lesson(Direction):
    ids: Path
    weight: float


class BackTranslate(Spec):
    kind = "backtranslate"
    outputs = Encode.outputs
    model: Path
    text: Path
    side: int
    languages: Pair
    """That of the text, and the one to put it into. The ids have the new text on side 0."""


class Synthetic(Settings):
    """Back-translated pairs."""

    languages: Pair
    ids: Path
    weight: float


class Inheritance(Settings):
    parent: Path
    method: Method
    merged: tuple[Path, Path]
    """For the source and the target vocabulary."""
    pretrained: bool = False
    """If so, the architecture is the parent's, and only dropout is the child's own."""


class Train(Spec):
    kind = "train"
    trains = True
    outputs = ("model/model.json", "model/model.safetensors", "model/seen.npy", "curve.tsv")
    vocabularies: tuple[Path, Path]
    lessons: tuple[Lesson, ...]
    texts: tuple[Path, ...]
    """All that it or its sub-word models learn from."""
    inheritance: Inheritance | None = None
    tags: Tags
    model: Model
    training: Training
    seed: int
    synthetic: tuple[Synthetic, ...] = ()
    head_start: Annotated[Path | None, Unkeyed] = None
    """A trial to go on from. The result is the same without it."""


class Gate(Settings):
    """What has a gate is needed only if halving keeps that entrant."""

    choice: Path
    entrant: str


class Trial(Spec):
    kind = "trial"
    trains = True
    train: Train
    share: float
    """Of the budget."""
    directions: tuple[Direction, ...]


class Entrant(Settings):
    name: str
    trial: Path
    gate: Gate | None = None


class Choose(Spec):
    kind = "choose"
    entrants: tuple[Entrant, ...]
    keep: int


class Twins(Spec):
    kind = "twins"
    held_out: Path
    parts: tuple[tuple[Part, ...], tuple[Part, ...]]
    """For each side of the test set, the training text in its language."""


class Translate(Spec):
    kind = "translate"
    outputs = ("translations.json",)
    model: Path
    directions: tuple[Direction, ...]
    search: Search


class Score(Spec):
    kind = "score"
    outputs = ("statistics.npz",)
    translations: Path | None = None
    """Without any, the source is scored as its own translation."""
    directions: tuple[Direction, ...]
    scoring: Scoring
