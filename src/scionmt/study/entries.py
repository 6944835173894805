"""A study's systems and corpora, as the jobs that tabulate them are told of them."""

from dataclasses import asdict
from pathlib import Path

from scionmt.study import specs, view_specs
from scionmt.study.jobs import STORE
from scionmt.study.plan import Plan, Planned
from scionmt.study.systems import COPY, JOINT, PARENT, System
from scionmt.text import Pair

_FIT = ("child", "parent", "vocabulary", "inherits")


class Entries:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._study = plan, plan.study
        self.labels = {name: self._label(each.system) for name, each in plan.systems.items()}

    def _gate(self, name: str) -> specs.Gate | None:
        return self._plan.contests[name].gate if name in self._plan.contests else None

    def _sides(self, system: System) -> dict[str, dict[str, int | None]]:
        """The corpora, with their sizes, on the parent's side of a system and on the child's."""
        sizes = {name: portion.size for name, portion in system.recipe.data.items()}
        if system.cell.transfer == PARENT:
            return {"parent": sizes, "child": {}}
        if system.cell.transfer == JOINT:
            child = {name: sizes.pop(name) for name in system.child_data}
            return {"parent": sizes, "child": child}
        return {
            "parent": self._sides(system.parent)["parent"] if system.parent else {},
            "child": sizes,
        }

    def _label(self, system: System) -> view_specs.Labels:
        labels: view_specs.Labels = {"system": system.name, **asdict(system.cell)}
        for side, sizes in self._sides(system).items():
            pairs = [self._study.corpora[name].languages for name in sizes]
            labels[f"{side}_size"] = (
                sum(filter(None, sizes.values())) if sizes and all(sizes.values()) else ""
            )
            labels[f"{side}_languages"] = " ".join(
                dict.fromkeys(pair[i] for i in (0, 1) for pair in pairs)
            )
        labels["scheme"] = system.recipe.subwords.scheme
        labels["inherits"] = system.method.vocabulary if system.method else ""
        return labels

    def corpora(self) -> view_specs.Corpora:
        plan, entries = self._plan, []
        scored = {name for each in plan.systems.values() for name, _ in each.directions}
        for name in [*self._study.corpora, *self._study.monolingual]:
            if name in scored or name in plan.corpora.texts:
                prepared = plan.corpora.prepared(name)
                if corpus := self._study.corpora.get(name):
                    sources = [(each, source.note) for each, source in corpus.sources.items()]
                else:
                    sources = [(file.name, "") for file in self._study.monolingual[name].files]
                entry = view_specs.CorpusEntry(
                    name=name,
                    languages=plan.corpora.languages(name),
                    prepared=prepared,
                    sources=tuple(sources),
                    texts=tuple(
                        (words, text) for text, words in plan.corpora.texts.get(name, {}).items()
                    ),
                    unseen=None if plan.held_out(name) == prepared else plan.held_out(name),
                )
                entries.append(entry)
        return view_specs.Corpora(corpora=tuple(entries))

    def vocabularies(self) -> view_specs.Vocabularies:
        entries = []
        for name, each in self._plan.systems.items():
            labels = {
                key: value
                for key, value in self.labels[name].items()
                if key not in ("system", "seed")
            }
            joint = each.vocabularies[0] == each.vocabularies[1]
            for role, side in enumerate(["joint"] if joint else ["source", "target"]):
                merged = each.merged[role] if each.merged else None
                entry = view_specs.VocabularyEntry(
                    labels=labels, side=side, vocabulary=each.vocabularies[role], merged=merged
                )
                if entry not in entries:
                    entries.append(entry)
        return view_specs.Vocabularies(entries=tuple(entries))

    def scores(self) -> tuple[view_specs.ScoreEntry, ...]:
        entries = []
        copies: dict[tuple[str, tuple[Pair, ...]], tuple[dict[str, str], Planned]] = {}
        for name, each in self._plan.systems.items():
            cell, sides = each.system.cell, self._sides(each.system)
            parent = self._plan.systems[each.system.parent.name] if each.system.parent else each
            entries.append(
                view_specs.ScoreEntry(
                    labels=self.labels[name],
                    model=each.model,
                    scores=each.scores,
                    directions=_named(each),
                    parent_texts=tuple(parent.texts[corpus] for corpus in sides["parent"]),
                    child_texts=tuple(each.texts[corpus] for corpus in sides["child"]),
                    adopted=self._plan.adopted(each.system) if each.system.pretrained else None,
                    translations=each.translations,
                    preparation=each.preparation,
                    back_translated=tuple(sorted(each.system.recipe.back_translation)),
                    gate=self._gate(name),
                )
            )
            owner = {"child": cell.child} if cell.child else {"parent": cell.parent}
            copy = ".".join([COPY, *(["parent", cell.parent] if not cell.child else [cell.child])])
            copies.setdefault((copy, _named(each)), (owner, each))
        for (copy, directions), (owner, each) in copies.items():
            scores = self._plan.scores(None, tuple(direction for _, direction in each.directions))
            labels: view_specs.Labels = {"system": copy, "transfer": COPY, **owner}
            entries.append(
                view_specs.ScoreEntry(
                    labels=labels, model=None, scores=scores, directions=directions
                )
            )
        return tuple(entries)

    def contestants(self) -> tuple[view_specs.Contestant, ...]:
        return tuple(
            view_specs.Contestant(labels=self.labels[name], entrant=e.entrant, choices=e.choices)
            for name, e in self._plan.contests.items()
        )

    def test_sets(self) -> dict[str, dict[str, view_specs.TestSet]]:
        """Twins are sought in all that a child's systems and their parents train on."""
        plan = self._plan
        texts: dict[tuple[str, str], dict[Path, Pair]] = {}
        for each in plan.systems.values():
            if child := each.system.cell.child:
                learnt = {
                    text: plan.corpora.languages(name)
                    for system in filter(None, (each.system, each.system.parent))
                    for mix in (system.recipe.data, system.recipe.back_translation)
                    for name, text in plan.corpora.texts_of(mix, system.guard).items()
                }
                for corpus in each.system.scored_on:
                    texts.setdefault((child, corpus), {}).update(learnt)
        sets: dict[str, dict[str, view_specs.TestSet]] = {}
        for (child, corpus), learnt in texts.items():
            languages, held_out = plan.corpora.languages(corpus), plan.held_out(corpus)
            first, second = (
                tuple(
                    specs.Part(text=text, side=pair.index(language), language=language, weight=1)
                    for text, pair in sorted(learnt.items())
                    if language in pair
                )
                for language in languages
            )
            spec = specs.Twins(subject=corpus, held_out=held_out, parts=(first, second))
            sets.setdefault(child, {})[corpus] = view_specs.TestSet(
                languages=languages, held_out=held_out, twins=plan.add("-".join(languages), spec)
            )
        return sets

    def fits(self) -> tuple[view_specs.Fit, ...]:
        plan, fits = self._plan, {}
        for each in plan.systems.values():
            system, cell = each.system, each.system.cell
            if not cell.child or cell.transfer == JOINT:
                continue
            parents = plan.parents_vocabularies(system) if system.method else [None, None]
            for role, (ours, theirs) in enumerate(zip(each.vocabularies, parents, strict=True)):
                labels = {key: self.labels[cell.name][key] for key in _FIT}
                parts = plan.subwords.parts(system, {}, role)
                fit = view_specs.Fit(labels=labels, vocabulary=ours, parts=parts, parent=theirs)
                fits[cell.child, ours, theirs] = fit
        return tuple(fits.values())

    def provenance(self) -> view_specs.Provenance:
        systems = tuple(
            view_specs.Lineage(
                name=name,
                settings={
                    **asdict(each.system.cell),
                    "recipe": each.system.recipe.model_dump(mode="json", exclude={"pretrained"}),
                    "method": each.system.method and each.system.method.model_dump(mode="json"),
                },
                model=each.model,
                scores=each.scores,
                gate=self._gate(name),
            )
            for name, each in self._plan.systems.items()
        )
        jobs = tuple(sorted(str(folder.relative_to(STORE)) for folder in self._plan.jobs))
        return view_specs.Provenance(systems=systems, corpora=self.corpora().corpora, jobs=jobs)


def _named(planned: Planned) -> tuple[tuple[str, str], ...]:
    return tuple(
        (corpus, "-".join(direction.languages)) for corpus, direction in planned.directions
    )
