"""Refusing, before any job runs, settings that are each valid but can't work together."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from scionmt.errors import UserError
from scionmt.settings.study import Study
from scionmt.settings.system import Recipe
from scionmt.text import Pair

if TYPE_CHECKING:
    from scionmt.study.systems import System

SOURCE_SIDES = {"forward": (0,), "reverse": (1,), "both": (0, 1)}
"""For each value of `directions`, the sides of a corpus that are translated from."""


def directions(recipe: Recipe, corpora: Iterable[str], study: Study) -> list[Pair]:
    pairs = [study.corpora[name].languages for name in corpora]
    return sorted(
        {(pair[side], pair[1 - side]) for pair in pairs for side in SOURCE_SIDES[recipe.directions]}
    )


def back_translations(recipe: Recipe, text: str, study: Study) -> list[tuple[int, Pair]]:
    """Each side of the text that the system can translate, and in which direction."""
    monolingual = study.monolingual.get(text)
    languages = [monolingual.language] if monolingual else study.corpora[text].languages
    trained = directions(recipe, recipe.data, study)
    return [
        (side, pair)
        for side, language in enumerate(languages)
        for pair in trained
        if pair[0] == language and pair[::-1] in trained
    ]


def check_recipe(system: "System", study: Study) -> None:
    recipe = system.recipe

    def refuse(key: str, cause: str) -> UserError:
        return UserError(f"{key}, for the system {system.name}: {cause}")

    if not recipe.data:
        raise refuse("data", "names no corpus")
    trained = directions(recipe, recipe.data, study)
    sources, targets = (sorted(set(side)) for side in zip(*trained, strict=True))
    if recipe.model.tying == "all" and not recipe.subwords.joint:
        raise refuse("model.tying", "'all' needs `subwords.joint: true`. Use 'target' or 'none'.")
    if recipe.search.decoder == "ctranslate2" and recipe.model.architecture != "transformer":
        raise refuse("search.decoder", "CTranslate2 runs only Transformers")
    if recipe.tags == "none" and any(
        len({t for s, t in trained if s == each}) > 1 for each in sources
    ):
        raise refuse("tags", f"without tags it can't tell which of {', '.join(targets)} to write")
    for source, target in directions(recipe, system.scored_on, study):
        if source not in sources or target not in targets:
            raise refuse("scored_on", f"its data does not teach it {source}-{target}")
    if all(study.corpora[name].dev.size == 0 for name in recipe.data):
        raise refuse("data", "none of its corpora has a dev set, which training needs")
    for name in system.scored_on:
        if study.corpora[name].dev.size == study.corpora[name].test.size == 0:
            raise refuse("scored_on", f"the corpus {name} has neither a dev nor a test set")
    for name in recipe.back_translation:
        if not back_translations(recipe, name, study):
            raise refuse(
                "back_translation",
                f"{name} must have a language that the system translates both from and into",
            )
    if recipe.subwords.counted:
        counted = directions(recipe, recipe.subwords.counted, study)
        if missing := set(trained) - set(counted):
            raise refuse("subwords.counted", f"has no corpus for {'-'.join(min(missing))}")


def check_lineage(child: "System") -> None:
    assert child.parent and child.method
    ours, theirs = child.recipe, child.parent.recipe
    fixed = {
        f"model.{name}": (value, getattr(theirs.model, name, None))
        for name, value in ours.model
        if not name.endswith(("dropout", "init"))
    }
    if child.method.vocabulary == "joint":
        fixed |= {
            "tags": (ours.tags, theirs.tags),
            "directions": (ours.directions, theirs.directions),
        }
    if child.method.optimiser == "inherit":
        fixed["training.optimiser"] = ours.training.optimiser, theirs.training.optimiser
    if child.method.vocabulary in ("parent", "grown"):
        fixed["subwords.joint"] = ours.subwords.joint, theirs.subwords.joint
    if child.method.vocabulary == "grown":
        fixed["subwords.scheme"] = ours.subwords.scheme, theirs.subwords.scheme
    for key, (value, parents) in fixed.items():
        if value != parents:
            raise UserError(
                f"children.{child.cell.child}.{key}: is {value}, but {parents} for the parent "
                f"{child.cell.parent}. They must agree for {child.cell.transfer} transfer."
            )
