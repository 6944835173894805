"""The jobs that learn a study's sub-word models and count its vocabularies.

`role` is 0 for the source side of a model and 1 for the target side.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from scionmt.settings.base import short
from scionmt.settings.study import Study
from scionmt.settings.system import Portion, Recipe, Segmentation
from scionmt.study import specs
from scionmt.study.compatibility import SOURCE_SIDES, directions
from scionmt.study.corpora import Add, CorpusJobs
from scionmt.study.systems import System
from scionmt.text import tags_for


class SubwordJobs:
    def __init__(
        self, study: Study, systems: Iterable[System], corpora: CorpusJobs, add: Add
    ) -> None:
        self._study, self._corpora, self._add = study, corpora, add
        self._largest: dict[specs.Learn, int] = defaultdict(int)
        for system in systems:
            for role in (0, 1):
                learn = self._learn(_owner(system), role)
                self._largest[_any_size(learn)] = max(learn.size, self._largest[_any_size(learn)])

    def texts(self, system: System) -> dict[Path, frozenset[str]]:
        """Each text that the system's sub-words and vocabulary come from, and its guard."""
        owner = _owner(system)
        subwords, guard = owner.recipe.subwords, _guard(owner)
        return {
            text: guard
            for mix in (subwords.text, subwords.counted)
            for text in self._corpora.texts_of(mix or owner.recipe.data, guard).values()
        }

    def tags(self, recipe: Recipe, corpora: Iterable[str]) -> tuple[str, ...]:
        pairs = directions(recipe, corpora, self._study)
        return tuple(sorted({tag for pair in pairs for tag in tags_for(recipe.tags, *pair)}))

    def vocabulary(self, system: System, role: int) -> Path:
        owner = _owner(system)
        recipe, subwords, learn = owner.recipe, owner.recipe.subwords, self._learn(owner, role)
        parts = self.parts(owner, subwords.counted, role)
        label = f"{languages_label(part.language for part in parts)}.{short(learn.size)}"
        tagged = subwords.joint or role == 0
        spec = specs.Count(
            subject=f"the vocabulary {label}",
            subwords=learn,
            learnt=self._learnt(learn),
            parts=parts,
            tags=self.tags(recipe, subwords.counted or recipe.data) if tagged else (),
            min_count=subwords.min_count,
            capped=subwords.capped,
        )
        return self._add(label, spec, [spec.learnt])

    def parts(self, owner: System, mix: Mapping[str, Portion], role: int) -> tuple[specs.Part, ...]:
        recipe, mix = owner.recipe, mix or owner.recipe.data
        sides = (
            (0, 1)
            if recipe.subwords.joint
            else sorted(s ^ role for s in SOURCE_SIDES[recipe.directions])
        )
        return tuple(
            specs.Part(
                text=text,
                side=side,
                language=self._study.corpora[name].languages[side],
                weight=mix[name].weight,
            )
            for name, text in self._corpora.texts_of(mix, _guard(owner)).items()
            for side in sides
        )

    def _learn(self, owner: System, role: int) -> specs.Learn:
        subwords = owner.recipe.subwords
        segmentation = Segmentation(
            scheme=subwords.scheme,
            split_punctuation=subwords.split_punctuation and subwords.scheme == "bpe",
            lossless=subwords.lossless,
        )
        return specs.Learn(
            segmentation=segmentation,
            parts=self.parts(owner, subwords.text, role),
            size=owner.cell.vocabulary,
            temperature=subwords.temperature,
        )

    def _learnt(self, wanted: specs.Learn) -> Path:
        """BPE is learnt once, at the largest size: its first merges are the smaller models."""
        size = (
            self._largest[_any_size(wanted)] if wanted.segmentation.scheme == "bpe" else wanted.size
        )
        languages = languages_label(part.language for part in wanted.parts)
        spec = wanted.model_copy(update={"size": size, "subject": f"the sub-words of {languages}"})
        return self._add(f"{languages}.{size}", spec)


def languages_label(languages: Iterable[str]) -> str:
    return "+".join(sorted(set(languages))[:8])


def _owner(system: System) -> System:
    """Whose sub-word model the system uses."""
    if system.parent and system.method and system.method.vocabulary in ("joint", "parent"):
        return system.parent
    return system


def _guard(system: System) -> frozenset[str]:
    subwords = system.recipe.subwords
    return system.guard.union(subwords.text, subwords.counted)


def _any_size(learn: specs.Learn) -> specs.Learn:
    return learn.model_copy(update={"size": 0})
