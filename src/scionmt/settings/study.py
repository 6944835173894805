"""A study: corpora, parents and children, and the grids that combine them."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from scionmt.settings.base import Count, Name, Settings, Share, Whole, listed, refusal
from scionmt.settings.corpus import Corpus, Monolingual
from scionmt.settings.report import Report, Scoring, Significance
from scionmt.settings.system import DEFAULT_METHOD, Recipe

Names = Annotated[tuple[Name, ...], BeforeValidator(listed)]
Sizes = Annotated[tuple[Count, ...], BeforeValidator(listed)]
Seeds = Annotated[tuple[Whole, ...], BeforeValidator(listed)]
# Part of a recipe. It is checked once it is laid over the others.
Layer = Annotated[dict[str, Any], BeforeValidator(lambda value: {} if value is None else value)]


class Parent(Recipe):
    """A recipe, and the settings that only a parent has."""

    pretrained: str | None = None
    """A model that exists already, and is never trained: the folder of one of ours, or the folder
    or Hugging Face name of an OPUS-MT model. Its children take its architecture."""
    guard: Names | None = None
    """The children whose dev and test sentences are kept from this parent; by default all.
    Pin the list and a new child leaves the parent as it is."""
    seed: Whole = 1
    """A grid's seeds vary children and baselines. All of them share this one parent."""


class Variant(Recipe):
    """A recipe, and the setting that only a variant has."""

    children_only: bool = False
    """Leave parents as they are, and vary only children and baselines."""


class Exclusion(Settings):
    """Matches the cells that have one of these values on every axis named."""

    parent: Names = ()
    child: Names = ()
    vocabulary: Sizes = ()
    variant: Names = ()
    transfer: Names = ()
    seed: Seeds = ()

    @model_validator(mode="after")
    def _names_an_axis(self) -> Self:
        if not any(value for _, value in self):
            raise ValueError("name at least one axis, or every cell would be excluded")
        return self


class Grid(Settings):
    """Every combination of its axes."""

    vocabularies: Annotated[Sizes, Field(min_length=1)]
    """Merges for BPE, pieces for SentencePiece."""
    parents: Names | None = None
    """By default all. An empty list leaves the baselines."""
    children: Names | None = None
    """By default all. An empty list leaves the parents."""
    variants: Names = ()
    transfers: Annotated[Names, Field(min_length=1)] = (DEFAULT_METHOD,)
    """A built-in method, a name from `methods`, or `joint`: one model on all data."""
    seeds: Annotated[Seeds, Field(min_length=1)] = (1,)
    baselines: bool = True
    """Also train each child from scratch."""
    exclude: tuple[Exclusion, ...] = ()


class Single(Settings):
    """One system: a parent alone, a child alone (a baseline), or a child of a parent."""

    vocabulary: Count
    parent: Name | None = None
    child: Name | None = None
    variant: Name | None = None
    transfer: Name | None = None
    """By default `graft`."""
    seed: Whole | None = None
    """By default 1."""

    @model_validator(mode="after")
    def _is_a_system(self) -> Self:
        if not (self.parent or self.child):
            raise ValueError("a system needs a parent, a child or both")
        if self.transfer and not (self.parent and self.child):
            raise refusal("transfer", "needs both a parent and a child")
        if self.seed is not None and not self.child:
            raise refusal("seed", f"a parent's seed is set at parents.{self.parent}.seed")
        return self


class Halving(Settings):
    """Successive halving on dev chrF. `halving: {}` turns it on as it is."""

    at: Annotated[tuple[Share, ...], BeforeValidator(listed), Field(min_length=1)] = (0.1, 0.3)
    """The shares of their budgets at which a child's systems are compared."""
    keep: Annotated[Share, Field(gt=0)] = 0.25
    """The share of them that goes on each time, rounded up."""

    @field_validator("at")
    @classmethod
    def _rising(cls, shares: tuple[float, ...]) -> tuple[float, ...]:
        if list(shares) != sorted(set(shares) - {0}):
            raise ValueError("should rise, from over 0")
        return shares


class Machines(Settings):
    """Where jobs run. Nothing here is in a job's key."""

    gpus: bool = True
    """Ask Slurm for GPUs, and use those that a machine has."""
    longest_job: Count = 720
    """Minutes. A training that needs more is resubmitted, and resumes."""


class Study(Settings):
    """The top level of a config. `extends: FILE` builds on another one."""

    version: Annotated[Count, Field(le=1)] = 1
    """Of the config format."""
    name: Name
    """Results go to `results/<name>`."""
    corpora: Annotated[dict[Name, Corpus], Field(min_length=1)]
    monolingual: dict[Name, Monolingual] = {}
    defaults: Layer = {}
    """The recipe that every system starts from."""
    parents: dict[Name, Layer] = {}
    """Recipes laid over `defaults`. Without `data`, the corpus of the same name is used."""
    children: dict[Name, Layer] = {}
    """Likewise. A child's recipe also serves its baseline."""
    variants: dict[Name, Layer] = {}
    """Recipes laid over parent and child alike, as an axis of a grid."""
    methods: dict[Name, Layer] = {}
    """More transfer methods, or changes to the built-in ones."""
    grids: tuple[Grid, ...] = ()
    systems: tuple[Single, ...] = ()
    baseline_budget: Count = 1
    """A baseline trains this many times as long as its child. From random weights a model needs
    about twice the steps, and one that is stopped early makes transfer look better than it is."""
    halving: Halving | None = None
    """Stop weak children early."""
    machines: Machines = Field(default_factory=Machines)
    scoring: Scoring = Field(default_factory=Scoring)
    significance: Significance = Field(default_factory=Significance)
    report: Report = Field(default_factory=Report)
    mirrors: dict[str, str] = {}
    """Beginnings of URLs, and what to download from instead."""

    @field_validator("name")
    @classmethod
    def _free_name(cls, name: str) -> str:
        if name.lower() in ("store", "published", "reference"):
            raise ValueError(f"results/{name} has another use; choose another name")
        return name

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.grids or self.systems):
            raise refusal("grids", "a study needs at least one grid or system")
        if both := set(self.corpora) & set(self.monolingual):
            raise refusal(f"monolingual.{min(both)}", "a corpus has this name too")
        if both := set(self.report.tables) & set(self.report.figures):
            raise refusal(f"report.figures.{min(both)}", "a table has this name too")
        return self
