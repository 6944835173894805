"""The jobs in the store that a study's systems need. Equal work gets one key, and so one job."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from scionmt.settings.study import Study
from scionmt.study import specs
from scionmt.study.compatibility import SOURCE_SIDES, back_translations
from scionmt.study.corpora import CorpusJobs
from scionmt.study.halving import plan_halving
from scionmt.study.jobs import STORE, Job, make_job
from scionmt.study.pretrained import adopt, is_ours
from scionmt.study.subwords import SubwordJobs, languages_label
from scionmt.study.systems import System, expand


@dataclass(frozen=True)
class Planned:
    """The folders of one system's jobs."""

    system: System
    vocabularies: tuple[Path, Path]
    merged: tuple[Path, Path] | None
    texts: dict[str, Path]
    """What it trains on, by corpus."""
    model: Path
    preparation: tuple[Path, ...]
    """For back-translation: the model that translates, and its work."""
    translations: Path
    scores: Path
    directions: list[tuple[str, specs.Direction]]
    """What it is scored on, each with the corpus's name."""


class Plan:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.jobs: dict[Path, Job] = {}
        self.corpora = CorpusJobs(study, self.add)
        systems = expand(study)
        self.subwords = SubwordJobs(study, systems, self.corpora, self.add)
        self._held_out = self._plan_held_out(systems)
        self.systems: dict[str, Planned] = {}
        for system in systems:
            self.systems[system.name] = self._plan(system)
        self.contests = (
            plan_halving(study.halving, self.systems.values(), self.jobs, self.add)
            if study.halving
            else {}
        )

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

    def learnt_from(self, system: System) -> dict[Path, frozenset[str]]:
        """Each text that the system or its sub-word models learn from, and its guard."""
        return self.subwords.texts(system) | {
            text: system.guard
            for mix in (system.recipe.data, system.recipe.back_translation)
            for text in self.corpora.texts_of(mix, system.guard).values()
        }

    def _plan_held_out(self, systems: list[System]) -> dict[str, Path]:
        """Whatever one system has seen of a corpus's dev and test sets is dropped for all."""
        unguarded: dict[str, set[Path]] = defaultdict(set)
        for system in systems:
            if system.pretrained and is_ours(system.pretrained):
                for corpus in system.scored_on:
                    unguarded[corpus].add(self.adopted(system))
            for ancestor in filter(None, (system, system.parent)):
                for text, guard in self.learnt_from(ancestor).items():
                    for corpus in set(system.scored_on) - guard:
                        unguarded[corpus].add(text)
        return {corpus: self.corpora.unseen(corpus, texts) for corpus, texts in unguarded.items()}

    # Vocabularies

    def _lenders(self, system: System) -> list[specs.Borrow]:
        """Where the parent's source and target vocabularies are."""
        if system.parent:
            vocabularies = self.systems[system.parent.name].vocabularies
            return [specs.Borrow(subject=system.name, lender=each) for each in vocabularies]
        return [
            specs.Borrow(subject=system.name, lender=self.adopted(system), inside=f"model/{side}")
            for side in ("source", "target")
        ]

    def parents_vocabularies(self, system: System) -> list[Path]:
        return [
            self.add("kept", each) if each.inside else each.lender for each in self._lenders(system)
        ]

    def _vocabulary(self, system: System, role: int) -> Path:
        def borrowed(label: str, **changes: object) -> Path:
            return self.add(label, self._lenders(system)[role].model_copy(update=changes))

        recipe, kind = system.recipe, system.method and system.method.vocabulary
        if kind == "parent":
            tags = self.subwords.tags(recipe, recipe.data)
            return borrowed("kept", tags=tags, lossless=recipe.subwords.lossless)
        own = self.subwords.vocabulary(system, role)
        return borrowed("grown", grown_by=own) if kind == "grown" else own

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
            for theirs, ours in zip(self.parents_vocabularies(system), vocabularies, strict=True)
        )
        return specs.Inheritance(
            parent=parent,
            method=system.method,
            merged=(source, target),
            pretrained=not system.parent,
        )

    def _train(self, system: System, synthetic: tuple[specs.Synthetic, ...] = ()) -> Path:
        recipe = system.recipe
        vocabularies = self._vocabulary(system, 0), self._vocabulary(system, 1)
        texts = self.corpora.texts_of(recipe.data, system.guard)
        train = specs.Train(
            subject=system.name,
            vocabularies=vocabularies,
            lessons=tuple(self._lessons(system, texts, vocabularies)),
            texts=tuple(sorted(self.learnt_from(system))),
            inheritance=self._inheritance(system, vocabularies),
            tags=recipe.tags,
            model=recipe.model,
            training=recipe.training,
            seed=system.cell.seed,
            synthetic=synthetic,
        )
        languages = languages_label(each for lesson in train.lessons for each in lesson.languages)
        return self.add(f"{languages}.{_size(vocabularies)}{'.child' * bool(system.method)}", train)

    def _back_translated(self, system: System) -> tuple[Path, tuple[Path, ...]]:
        """The model, and the jobs that make its synthetic pairs."""
        recipe, synthetic = system.recipe, []
        teacher = self._train(
            replace(system, recipe=recipe.model_copy(update={"back_translation": {}}))
        )
        for name, text in self.corpora.texts_of(recipe.back_translation, system.guard).items():
            for side, pair in back_translations(recipe, name, self.study):
                spec = specs.BackTranslate(
                    subject=system.name, model=teacher, text=text, side=side, languages=pair
                )
                ids, weight = self.add("-".join(pair), spec), recipe.back_translation[name].weight
                synthetic.append(specs.Synthetic(languages=pair[::-1], ids=ids, weight=weight))
        return self._train(system, tuple(synthetic)), (teacher, *(each.ids for each in synthetic))

    def _plan(self, system: System) -> Planned:
        recipe = system.recipe
        model, preparation = (
            self._back_translated(system) if recipe.back_translation else (self._train(system), ())
        )
        train, label = self.jobs[model].spec, model.name.rpartition("-")[0]
        assert isinstance(train, specs.Train)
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
        return Planned(
            system=system,
            vocabularies=train.vocabularies,
            merged=train.inheritance.merged if train.inheritance else None,
            texts=self.corpora.texts_of(recipe.data, system.guard),
            model=model,
            preparation=preparation,
            translations=translations,
            scores=self.scores(translations, exams),
            directions=scored,
        )


def _size(vocabularies: tuple[Path, Path]) -> str:
    """For a label: `4k`, `kept` or `grown`."""
    label = vocabularies[0].name.rpartition("-")[0]
    return label.rpartition("+")[2].partition(".")[2] or label
