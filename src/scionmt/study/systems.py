"""Expanding a study's grids into systems, each with its whole recipe."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, TypeVar

from scionmt.errors import UserError, nearest
from scionmt.settings.base import short
from scionmt.settings.load import check, merge
from scionmt.settings.study import Exclusion, Grid, Parent, Study, Variant
from scionmt.settings.system import (
    BUILT_IN_METHODS,
    DEFAULT_METHOD,
    DEFAULT_STEPS,
    FINE_TUNING,
    Method,
    Portion,
    Recipe,
)
from scionmt.study.compatibility import check_lineage, check_recipe
from scionmt.study.pretrained import is_ours

R = TypeVar("R", bound=Recipe)
# Values of `transfer` that name no method.
PARENT, SCRATCH, JOINT, COPY = "none", "scratch", "joint", "copy"


@dataclass(frozen=True)
class Cell:
    """A place in the grid. An axis that does not apply is empty."""

    parent: str
    child: str
    vocabulary: int
    variant: str
    transfer: str
    seed: int = 0

    @property
    def name(self) -> str:
        size = short(self.vocabulary)
        if self.transfer == PARENT:
            parts = ["parent", self.parent, self.variant, size]
        else:
            parts = [self.child, self.parent, self.transfer, self.variant, size, f"s{self.seed}"]
        return ".".join(filter(None, parts))

    def matches(self, exclusion: Exclusion) -> bool:
        return all(getattr(self, axis) in values for axis, values in exclusion if values)


@dataclass(frozen=True)
class System:
    cell: Cell
    recipe: Recipe
    guard: frozenset[str]
    """The corpora whose dev and test sentences it must not learn."""
    parent: "System | None" = None
    method: Method | None = None
    pretrained: str | None = None
    """In place of `parent`, a model that exists already."""
    child_data: tuple[str, ...] = ()
    """Of a joint model's corpora, the child's."""

    @property
    def name(self) -> str:
        return self.cell.name

    @property
    def scored_on(self) -> tuple[str, ...]:
        return self.recipe.scored_on or tuple(self.recipe.data)


def expand(study: Study) -> list[System]:
    """Every system once, parents before their children."""
    expansion = _Expansion(study)
    systems: dict[str, System] = {}
    for cell in expansion.cells():
        system = expansion.system(cell)
        for each in filter(None, (system.parent, system)):
            if systems.setdefault(each.name, each) != each:
                raise UserError(
                    f"two systems would be named {each.name}; rename one of their parts"
                )
    if not systems:
        raise UserError("grids: no system is left. A grid needs a parent or a child, not excluded.")
    return list(systems.values())


def _known(names: Iterable[str | None], valid: Collection[str], key: str) -> None:
    for name in names:
        if name and name not in valid:
            raise UserError(f"{key}: '{name}' is not defined. {nearest(name, valid)}")


class _Expansion:
    def __init__(self, study: Study) -> None:
        self.study = study
        for name in {PARENT, SCRATCH, JOINT, COPY} & set(study.methods):
            raise UserError(f"methods.{name}: this name is taken; choose another")
        layers = merge(BUILT_IN_METHODS, study.methods)
        self.methods = {
            name: check(Method, layer, f"methods.{name}") for name, layer in layers.items()
        }
        self._recipes: dict[tuple[str, str, str], Any] = {}
        # Whatever is defined is checked, whether or not a grid uses it.
        self._checked(Recipe, study.defaults, "defaults")
        self.children = {name: self.child(name, "") for name in study.children}
        for name in study.parents:
            _known(self.parent(name, "").guard or (), study.children, f"parents.{name}.guard")
        self._for_children = {
            name
            for name, layer in study.variants.items()
            if self._checked(
                Variant, merge(study.defaults, layer), f"variants.{name}"
            ).children_only
        }

    def parent(self, name: str, variant: str) -> Parent:
        parent = self._recipe(Parent, "parents", name, variant and self._parents_variant(variant))
        return parent.model_copy(update={"back_translation": {}})

    def _parents_variant(self, variant: str) -> str:
        return "" if variant in self._for_children else variant

    def child(self, name: str, variant: str) -> Recipe:
        return self._recipe(Recipe, "children", name, variant)

    def _recipe(self, kind: type[R], group: str, name: str, variant: str) -> R:
        if (group, name, variant) not in self._recipes:
            tree, key = (
                merge(self.study.defaults, getattr(self.study, group)[name]),
                f"{group}.{name}",
            )
            if not tree.get("pretrained"):
                tree["data"] = tree.get("data") or [name]
            if variant:
                tree, key = merge(tree, self.study.variants[variant]), f"variants.{variant}"
                tree.pop("children_only", None)
            self._recipes[group, name, variant] = self._checked(kind, tree, key)
        return self._recipes[group, name, variant]

    def _checked(self, kind: type[R], tree: dict[str, Any], key: str) -> R:
        recipe = check(kind, tree, key)
        for setting, names in {
            "data": recipe.data,
            "scored_on": recipe.scored_on,
            "subwords.text": recipe.subwords.text,
            "subwords.counted": recipe.subwords.counted,
        }.items():
            _known(names, self.study.corpora, f"{key}.{setting}")
        texts = [*self.study.monolingual, *self.study.corpora]
        _known(recipe.back_translation, texts, f"{key}.back_translation")
        return recipe

    def cells(self) -> Iterator[Cell]:
        for number, grid in enumerate(self.study.grids):
            key = f"grids[{number}]"
            self._axes(key, parents=grid.parents or (), children=grid.children or (),
                       variants=grid.variants, transfers=grid.transfers)  # fmt: skip
            cells = list(self._grid(grid))
            for place, exclusion in enumerate(grid.exclude):
                for axis, values in exclusion:
                    present = dict.fromkeys(str(getattr(cell, axis)) for cell in cells)
                    _known(
                        map(str, values),
                        list(filter(None, present)),
                        f"{key}.exclude[{place}].{axis}",
                    )
            yield from (cell for cell in cells if not any(map(cell.matches, grid.exclude)))
        for number, one in enumerate(self.study.systems):
            self._axes(f"systems[{number}]", parent=[one.parent], child=[one.child],
                       variant=[one.variant], transfer=[one.transfer])  # fmt: skip
            transfer = one.transfer or (DEFAULT_METHOD if one.parent else SCRATCH)
            yield Cell(
                parent=one.parent or "",
                child=one.child or "",
                vocabulary=one.vocabulary,
                variant=one.variant or "",
                transfer=transfer if one.child else PARENT,
                seed=1 if one.seed is None else one.seed,
            )

    def _axes(self, key: str, **axes: Iterable[str | None]) -> None:
        study = self.study
        defined = study.parents, study.children, study.variants, [*self.methods, JOINT]
        for (axis, names), valid in zip(axes.items(), defined, strict=True):
            _known(names, valid, f"{key}.{axis}")

    def _grid(self, grid: Grid) -> Iterator[Cell]:
        parents = self.study.parents if grid.parents is None else grid.parents
        children = self.study.children if grid.children is None else grid.children
        for variant, size in product(grid.variants or [""], grid.vocabularies):
            if not children:
                yield from (Cell(parent, "", size, variant, PARENT) for parent in parents)
            for child, seed in product(children, grid.seeds):
                if grid.baselines:
                    yield Cell("", child, size, variant, SCRATCH, seed)
                for parent, transfer in product(parents, grid.transfers):
                    yield Cell(parent, child, size, variant, transfer, seed)

    def system(self, cell: Cell) -> System:
        if cell.transfer == PARENT:
            cell = replace(cell, variant=self._parents_variant(cell.variant))
            return self._parent_system(cell, self.parent(cell.parent, cell.variant))
        child = self.child(cell.child, cell.variant)
        system = System(cell, child, _corpora(child))
        if cell.parent and (model := self.parent(cell.parent, cell.variant).pretrained):
            system = self._adopted(system, model)
        elif cell.transfer == JOINT:
            parent = self.parent(cell.parent, cell.variant)
            both = parent.model_copy(
                update={"data": parent.data | child.data, "scored_on": system.scored_on}
            )
            system = System(
                cell, both, self._guard(parent) | system.guard, child_data=tuple(child.data)
            )
        elif cell.transfer == SCRATCH:
            system = replace(system, recipe=_lengthened(child, self.study.baseline_budget))
        else:
            system = self._descendant(system, self.parent(cell.parent, cell.variant))
            check_lineage(system)
        system = _at_its_rate(system)
        check_recipe(system, self.study)
        return system

    def _adopted(self, child: System, model: str) -> System:
        cell, recipe, method = child.cell, child.recipe, self.methods.get(child.cell.transfer)
        key = f"parents.{cell.parent}.pretrained"
        if not method or method.vocabulary == "joint" or method.optimiser == "inherit":
            raise UserError(f"{key}: {cell.transfer} transfer needs a parent that is trained here")
        if method.vocabulary != "parent" and not recipe.subwords.joint:
            raise UserError(f"{key}: the child {cell.child} needs `subwords.joint: true`")
        if not is_ours(model) and "optimiser" not in recipe.training.model_fields_set:
            recipe = recipe.model_copy(
                update={"training": recipe.training.model_copy(update=FINE_TUNING)}
            )
        return replace(child, recipe=recipe, method=method, pretrained=model)

    def _descendant(self, child: System, parent: Parent) -> System:
        method = self.methods[child.cell.transfer]
        cell = replace(child.cell, variant=self._parents_variant(child.cell.variant))
        if method.vocabulary != "joint":
            return replace(child, parent=self._parent_system(cell, parent), method=method)
        # Unless told otherwise, the vocabulary is made from both corpora. The child's is taken
        # whole, so that children who differ only in their sample share the parent.
        both = dict.fromkeys(child.recipe.data, Portion()) | parent.data
        if unset := [key for key in ("text", "counted") if not getattr(parent.subwords, key)]:
            subwords = parent.subwords.model_copy(update=dict.fromkeys(unset, both))
            parent = parent.model_copy(update={"subwords": subwords})
            suffix = "with-" + "+".join(child.recipe.data)
            cell = replace(cell, variant=".".join(filter(None, [cell.variant, suffix])))
        recipe = child.recipe.model_copy(update={"subwords": parent.subwords})
        return replace(
            child, recipe=recipe, parent=self._parent_system(cell, parent), method=method
        )

    def _parent_system(self, cell: Cell, parent: Parent) -> System:
        if parent.pretrained:
            raise UserError(
                f"parents.{cell.parent}.pretrained: it is not trained, so it needs a child"
            )
        cell = replace(cell, child="", transfer=PARENT, seed=parent.seed)
        system = System(cell, parent, self._guard(parent))
        check_recipe(system, self.study)
        return system

    def _guard(self, parent: Parent) -> frozenset[str]:
        children = self.children if parent.guard is None else parent.guard
        return _corpora(parent).union(*(_corpora(self.children[name]) for name in children))


def _at_its_rate(system: System) -> System:
    """An OPUS-MT model's child has a rate for fine-tuning already."""
    foreign = system.pretrained and not is_ours(system.pretrained)
    if foreign or not (system.method and system.method.rate):
        return system
    training = system.recipe.training
    rate = round(training.peak_rate * system.method.rate, 12)
    training = training.model_copy(update={"rate": rate})
    return replace(system, recipe=system.recipe.model_copy(update={"training": training}))


def _lengthened(recipe: Recipe, times: int) -> Recipe:
    if times == 1:
        return recipe
    limits = recipe.training.model_dump(include={"steps", "tokens", "epochs"}, exclude_none=True)
    longer = {key: times * limit for key, limit in (limits or {"steps": DEFAULT_STEPS}).items()}
    return recipe.model_copy(update={"training": recipe.training.model_copy(update=longer)})


def _corpora(recipe: Recipe) -> frozenset[str]:
    return frozenset([*recipe.data, *recipe.scored_on])
