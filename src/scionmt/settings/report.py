"""How translations are scored, and which tables and figures show the scores."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from scionmt.settings.base import Count, Name, Real, Settings, Whole, listed

MetricName = Literal["bleu", "chrf", "ter", "meteor", "length"]
Column = Literal[
    "parent",
    "child",
    "vocabulary",
    "variant",
    "transfer",
    "method",
    "parent_size",
    "child_size",
    "direction",
    "metric",
    "split",
]
Columns = Annotated[tuple[Column, ...], BeforeValidator(listed)]
Values = Annotated[tuple[str, ...], BeforeValidator(listed)]
Where = dict[Column, Values]


class Scoring(Settings):
    metrics: Annotated[tuple[MetricName, ...], BeforeValidator(listed), Field(min_length=1)] = (
        "bleu",
        "chrf",
        "ter",
    )
    """METEOR is given for translations into English, and needs `scionmt install-meteor`."""
    tokenize: Literal["13a", "none", "intl", "zh", "char"] | None = None
    """One sacreBLEU tokeniser for every metric but chrF. By default BLEU uses 13a and the
    others split on spaces, as in sacreBLEU; into a language without spaces, all use zh or char."""
    lowercase: bool = False
    """Ignore case in BLEU, chrF and METEOR. TER always does."""


class Significance(Settings):
    resamples: Annotated[Count, Field(ge=2)] = 10_000
    """Bootstrap samples for s_sel, and shuffles for p."""
    seed: Whole = 1


class View(Settings):
    caption: str = ""
    where: Where = {}
    """Show only rows with one of these values in each column named, in this order."""
    labels: dict[str, str] = {}
    """Words to show in place of a value or a column's name."""


class Table(View):
    kind: Literal[
        "scores",
        "gains",
        "twins",
        "halving",
        "findings",
        "corpora",
        "cleaning",
        "vocabularies",
        "overlap",
        "time",
    ] = "scores"
    """Scores; each system's gain, with its interval; scores with and without a near twin in
    training; dev chrF at each rung of halving; the `claims`; the size of each source; what cleaning
    dropped; the vocabulary sizes reached; the pieces that parents and children share; or the time
    that each step took."""
    rows: Columns = ("direction", "method", "variant", "vocabulary")
    """What tells the rows of a score table apart."""
    columns: Columns = ("metric",)
    """What tells its columns apart."""
    spread: Annotated[tuple[Literal["s_sel", "s_opt", "p"], ...], BeforeValidator(listed)] = ()
    """Shown in brackets after each score."""
    decimals: Whole = 1


class Figure(View):
    kind: Literal[
        "scores", "overlap", "curves", "systems", "vocabularies", "piece_usage", "piece_lengths"
    ] = "scores"
    """A metric against vocabulary size; pieces shared with the parent; dev loss in training; a
    diagram of the systems; one of their vocabularies; the pieces that each combination of
    languages uses; or piece length against sentence length."""
    metric: MetricName | None = None
    """By default the first of `scoring.metrics`."""


class Claim(Settings):
    """That the test scores in `more` sum to more than those in `less`. Each item is a `where`, and
    stands for the mean of the scores that it matches. Its `vocabulary` may be `smallest`,
    `middle` or `largest`, so that one claim serves a study and its smaller copy."""

    text: str
    metric: Literal["bleu", "chrf", "ter", "meteor", "shared", "share"] = "bleu"
    """`shared` and `share` are the pieces that a child inherits, and their percentage."""
    more: Annotated[tuple[Where, ...], BeforeValidator(listed), Field(min_length=1)]
    less: Annotated[tuple[Where, ...], BeforeValidator(listed), Field(min_length=1)]
    under: Real | None = None
    """Claim instead that the difference is under this."""
    published: str = ""
    """The published effect in words, where `report.published` has no numbers for it."""


def _default_tables() -> dict[str, Table]:
    return {
        "scores": Table(caption="Test scores."),
        "gains": Table(kind="gains", caption="What each system gains on the test set."),
        "cleaning": Table(kind="cleaning", caption="Pairs dropped at each step."),
        "vocabularies": Table(kind="vocabularies", caption="Vocabulary sizes asked and reached."),
    }


def _default_figures() -> dict[str, Figure]:
    return {
        "bleu": Figure(caption="Test scores against vocabulary size."),
        "overlap": Figure(kind="overlap", caption="Pieces that a child shares with its parent."),
        "curves": Figure(kind="curves", caption="Dev loss during training."),
    }


class Report(Settings):
    tables: dict[Name, Table] = Field(default_factory=_default_tables)
    """By file name. By default: scores, gains, cleaning, vocabularies."""
    figures: dict[Name, Figure] = Field(default_factory=_default_figures)
    """By file name. By default: bleu, overlap, curves."""
    reference: Where = {}
    """Also give gains over the system that is best on dev among those that this matches."""
    claims: tuple[Claim, ...] = ()
    """To be found supported, contradicted or undecided."""
    published: Path | None = None
    """A TSV of published scores to show beside ours."""
    published_corpora: Path | None = None
    """A TSV of published corpus sizes to show beside ours."""
