"""The jobs in the store that a study's systems need. Equal work gets one key, and so one job."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scionmt.settings.base import short
from scionmt.settings.study import Study
from scionmt.settings.system import Portion, Segmentation
from scionmt.study import specs
from scionmt.study.compatibility import SOURCE_SIDES, directions
from scionmt.study.corpora import CorpusJobs
from scionmt.study.jobs import STORE, Job, make_job
from scionmt.study.pretrained import adopt, is_ours
from scionmt.study.systems import System, expand
from scionmt.text import tags_for


@dataclass(frozen=True)
class Planned:
    """The folders of one system's jobs."""

    system: System
    vocabularies: tuple[Path, Path]
    merged: tuple[Path, Path] | None
    texts: dict[str, Path]
    """What it trains on, by corpus."""
    model: Path
    scores: Path
    directions: list[tuple[str, specs.Direction]]
    """What it is scored on, each with the corpus's name."""


class Plan:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.jobs: dict[Path, Job] = {}
        self.corpora = CorpusJobs(study, self.add)
        systems = expand(study)
        self._held_out = self._plan_held_out(systems)
        self._largest: dict[specs.Learn, int] = defaultdict(int)
        for system in systems:
            for role in (0, 1):
                learn = self._learn(system, role)
                self._largest[_any_size(learn)] = max(learn.size, self._largest[_any_size(learn)])
        self.systems: dict[str, Planned] = {}
        for system in systems:
            self.systems[system.name] = self._plan(system)

    def add(self, label: str, spec: specs.Spec, also_needs: Iterable[Path] = ()) -> Path:
        job = make_job(STORE / spec.kind, label, spec, also_needs)
        return self.jobs.setdefault(job.folder, job).folder

    def held_out(self, corpus: str) -> Path:
        return self._held_out.get(corpus) or self.corpora.prepared(corpus)

    def scores(self, translations: Path | None, directions: tuple[specs.Direction, ...]) -> Path:
        label = translations.name.rpartition("-")[0] if translations else "copy"
        spec = specs.Score(
            subject=label,
            translations=translations,
            directions=directions,
            scoring=self.study.scoring,
        )
        return self.add(label, spec)

    def adopted(self, system: System) -> Path:
        assert system.pretrained
        return adopt(system.cell.parent, system.pretrained, self.study, self.add)

    # Text, and the guard

    def _subword_guard(self, system: System) -> frozenset[str]:
        subwords = system.recipe.subwords
        return system.guard.union(subwords.text, subwords.counted)

    def _texts(self, mix: Mapping[str, Portion], guard: frozenset[str]) -> dict[str, Path]:
        """In an order that depends on no name, so that keys don't."""
        texts = {
            name: self.corpora.text(name, portion.size, guard) for name, portion in mix.items()
        }
        return dict(sorted(texts.items(), key=lambda item: item[1]))

    def _learnt_from(self, system: System) -> dict[Path, frozenset[str]]:
        """Each text that the system or its sub-word models learn from, and its guard."""
        recipe, owner = system.recipe, _vocabulary_owner(system)
        subwords, guard = owner.recipe.subwords, self._subword_guard(owner)
        mixes = [(mix or owner.recipe.data, guard) for mix in (subwords.text, subwords.counted)]
        return {
            text: guard
            for mix, guard in [*mixes, (recipe.data, system.guard)]
            for text in self._texts(mix, guard).values()
        }

    def _plan_held_out(self, systems: list[System]) -> dict[str, Path]:
        """Whatever one system has seen of a corpus's dev and test sets is dropped for all."""
        unguarded: dict[str, set[Path]] = defaultdict(set)
        for system in systems:
            if system.pretrained and is_ours(system.pretrained):
                for corpus in system.scored_on:
                    unguarded[corpus].add(self.adopted(system))
            for ancestor in filter(None, (system, system.parent)):
                for text, guard in self._learnt_from(ancestor).items():
                    for corpus in set(system.scored_on) - guard:
                        unguarded[corpus].add(text)
        return {corpus: self.corpora.unseen(corpus, texts) for corpus, texts in unguarded.items()}

    # Sub-words. `role` is 0 for the source side of a model and 1 for the target side.

    def _parts(
        self, owner: System, mix: Mapping[str, Portion], role: int
    ) -> tuple[specs.Part, ...]:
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
                language=self.study.corpora[name].languages[side],
                weight=mix[name].weight,
            )
            for name, text in self._texts(mix, self._subword_guard(owner)).items()
            for side in sides
        )

    def _learn(self, system: System, role: int) -> specs.Learn:
        owner = _vocabulary_owner(system)
        subwords = owner.recipe.subwords
        segmentation = Segmentation(
            scheme=subwords.scheme,
            split_punctuation=subwords.split_punctuation and subwords.scheme == "bpe",
            lossless=subwords.lossless,
        )
        parts = self._parts(owner, subwords.text, role)
        return specs.Learn(segmentation=segmentation, parts=parts, size=owner.cell.vocabulary)

    def _learnt(self, wanted: specs.Learn) -> Path:
        """BPE is learnt once, at the largest size: its first merges are the smaller models."""
        size = (
            self._largest[_any_size(wanted)] if wanted.segmentation.scheme == "bpe" else wanted.size
        )
        languages = _languages(part.language for part in wanted.parts)
        spec = wanted.model_copy(update={"size": size, "subject": f"the sub-words of {languages}"})
        return self.add(f"{languages}.{size}", spec)

    def _vocabulary(self, system: System, role: int) -> Path:
        recipe = _vocabulary_owner(system).recipe
        subwords, learn = recipe.subwords, self._learn(system, role)
        pairs = directions(recipe, subwords.counted or recipe.data, self.study)
        tags = {tag for pair in pairs for tag in tags_for(recipe.tags, *pair)}
        parts = self._parts(_vocabulary_owner(system), subwords.counted, role)
        label = f"{_languages(part.language for part in parts)}.{short(learn.size)}"
        spec = specs.Count(
            subject=f"the vocabulary {label}",
            subwords=learn,
            learnt=self._learnt(learn),
            parts=parts,
            tags=tuple(sorted(tags)) if subwords.joint or role == 0 else (),
            min_count=subwords.min_count,
            capped=subwords.capped,
        )
        return self.add(label, spec, [spec.learnt])

    def _parents_vocabularies(self, system: System, **added: Any) -> tuple[Path, Path]:
        """As they are, or with what a child that keeps them needs."""
        if system.parent:
            lenders = [(each, "") for each in self.systems[system.parent.name].vocabularies]
        else:
            lenders = [(self.adopted(system), f"model/{side}") for side in ("source", "target")]
        source, target = (
            self.add(
                "kept", specs.Borrow(subject=system.name, lender=lender, inside=inside, **added)
            )
            if inside or added
            else lender
            for lender, inside in lenders
        )
        return source, target

    def _vocabularies(self, system: System) -> tuple[Path, Path]:
        recipe = system.recipe
        if system.method and system.method.vocabulary == "parent":
            pairs = directions(recipe, recipe.data, self.study)
            tags = sorted({tag for pair in pairs for tag in tags_for(recipe.tags, *pair)})
            return self._parents_vocabularies(system, tags=tags, lossless=recipe.subwords.lossless)
        return self._vocabulary(system, 0), self._vocabulary(system, 1)

    # Models

    def _directions(self, system: System, corpus: str) -> list[specs.Direction]:
        pair = self.study.corpora[corpus].languages
        return [
            specs.Direction(
                languages=(pair[side], pair[1 - side]),
                source_side=side,
                held_out=self.held_out(corpus),
            )
            for side in SOURCE_SIDES[system.recipe.directions]
        ]

    def _lessons(
        self, system: System, texts: dict[str, Path], vocabularies: tuple[Path, Path]
    ) -> Iterable[specs.Lesson]:
        for corpus, text in texts.items():
            label = f"{'-'.join(self.study.corpora[corpus].languages)}.{_size(vocabularies)}"
            for direction in self._directions(system, corpus):
                side = direction.source_side
                by_side = vocabularies[side], vocabularies[1 - side]
                ids = self.add(label, specs.Encode(subject=label, text=text, vocabularies=by_side))
                yield specs.Lesson(
                    **dict(direction), ids=ids, weight=system.recipe.data[corpus].weight
                )

    def _inheritance(
        self, system: System, vocabularies: tuple[Path, Path]
    ) -> specs.Inheritance | None:
        if not system.method:
            return None
        parent = self.systems[system.parent.name].model if system.parent else self.adopted(system)
        source, target = (
            self.add(
                ours.name.rpartition("-")[0],
                specs.Merge(subject=system.name, parent=theirs, child=ours),
            )
            for theirs, ours in zip(self._parents_vocabularies(system), vocabularies, strict=True)
        )
        return specs.Inheritance(
            parent=parent,
            method=system.method,
            merged=(source, target),
            pretrained=not system.parent,
        )

    def _plan(self, system: System) -> Planned:
        recipe = system.recipe
        vocabularies = self._vocabularies(system)
        texts = self._texts(recipe.data, system.guard)
        train = specs.Train(
            subject=system.name,
            vocabularies=vocabularies,
            lessons=tuple(self._lessons(system, texts, vocabularies)),
            texts=tuple(sorted(self._learnt_from(system))),
            inheritance=self._inheritance(system, vocabularies),
            tags=recipe.tags,
            model=recipe.model,
            training=recipe.training,
            seed=system.cell.seed,
        )
        languages = _languages(each for lesson in train.lessons for each in lesson.languages)
        label = f"{languages}.{_size(vocabularies)}{'.child' * bool(system.method)}"
        model = self.add(label, train)
        scored = [
            (name, each) for name in system.scored_on for each in self._directions(system, name)
        ]
        scored.sort(key=lambda item: (item[1].held_out, item[1].source_side))
        exams = tuple(direction for _, direction in scored)
        translations = self.add(
            label,
            specs.Translate(
                subject=system.name, model=model, directions=exams, search=recipe.search
            ),
        )
        merged = train.inheritance.merged if train.inheritance else None
        return Planned(
            system, vocabularies, merged, texts, model, self.scores(translations, exams), scored
        )


def _vocabulary_owner(system: System) -> System:
    if system.parent and system.method and system.method.vocabulary != "child":
        return system.parent
    return system


def _any_size(learn: specs.Learn) -> specs.Learn:
    return learn.model_copy(update={"size": 0})


def _languages(languages: Iterable[str]) -> str:
    return "+".join(sorted(set(languages))[:8])


def _size(vocabularies: tuple[Path, Path]) -> str:
    """For a label: `4k`, or `kept`."""
    return vocabularies[0].name.rpartition("-")[0].rpartition("+")[2].partition(".")[2] or "kept"
