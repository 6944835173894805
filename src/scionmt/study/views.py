"""The jobs that write what a user opens in `results/<study>`.

Their files have fixed names. So each also has a keyed folder under `.jobs`, and removes that of its
predecessor: a changed key is then a missing output, whatever the files' times say.
"""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from scionmt.errors import UserError, nearest
from scionmt.settings.report import Figure, Table
from scionmt.settings.system import BUILT_IN_METHODS
from scionmt.study import specs
from scionmt.study.jobs import RESULTS, Job, local_file, make_job
from scionmt.study.plan import Plan, Planned
from scionmt.study.systems import COPY, JOINT, PARENT, System
from scionmt.text import Pair

# The job that writes the TSV files behind each kind of table and of figure.
_TABLE_SOURCES = {
    "scores": "scores",
    "corpora": "corpora",
    "cleaning": "corpora",
    "vocabularies": "vocabularies",
    "overlap": "vocabularies",
}
_FIGURE_SOURCES = {
    "scores": "scores",
    "curves": "scores",
    "systems": "design",
    "vocabularies": "design",
    "overlap": "vocabularies",
    "piece_usage": "vocabularies",
    "piece_lengths": "vocabularies",
}


class Views:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._study = plan, plan.study
        self.folder = RESULTS / plan.study.name
        self.jobs: dict[str, Job] = {}
        """By the name of their rule."""
        self._labels = {name: self._label(each.system) for name, each in plan.systems.items()}
        self._add("design", specs.Design(systems=tuple(self._labels.values())), ["systems.tsv"])
        self._add("corpora", self._corpora(), ["corpora.tsv", "cleaning.tsv"])
        pieces = ["vocabularies.tsv", "overlap.tsv", "piece_usage.tsv", "piece_lengths.tsv"]
        self._add("vocabularies", self._vocabularies(), pieces)
        self._add(
            "scores", self._scores(), ["scores.tsv", "summary.tsv", "curves.tsv", "tables.json"]
        )

        report = plan.study.report
        self.tables = [self._draw(name, view) for name, view in report.tables.items()]
        self.figures = [self._draw(name, view) for name, view in report.figures.items()]
        views: dict[str, Table | Figure] = {**report.tables, **report.figures}
        design = (self.jobs["design"].folder,)
        drawn = [job.spec for job in self.tables + self.figures if isinstance(job.spec, specs.Draw)]
        redrawn = tuple(
            each.model_copy(update={"tables": design}) for each in drawn if each.published
        )
        self.published = self._add(
            "published", specs.Published(views=redrawn), ["published/README.md"]
        )
        self.overlap = [
            self.jobs[f"draw_{name}"] for name, view in views.items() if view.kind == "overlap"
        ]
        self.pieces = [
            self.jobs[f"draw_{name}"]
            for name, view in views.items()
            if view.kind.startswith("piece")
        ]
        page = specs.Page(
            tables=tuple(report.tables),
            figures=tuple((name, figure.caption) for name, figure in report.figures.items()),
            drawn=tuple(job.folder for job in self.tables + self.figures),
        )
        self._add("report", page, ["report.html"])

    def _add(self, name: str, spec: specs.Spec, files: Iterable[str]) -> Job:
        spec = spec.model_copy(update={"subject": spec.subject or name})
        products = [self.folder / file for file in files]
        self.jobs[name] = make_job(self.folder / ".jobs" / name, "key", spec, products=products)
        return self.jobs[name]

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

    def _label(self, system: System) -> specs.Labels:
        labels: specs.Labels = {"system": system.name, **asdict(system.cell)}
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

    def _corpora(self) -> specs.Corpora:
        plan, entries = self._plan, []
        scored = {name for each in plan.systems.values() for name, _ in each.directions}
        for name, corpus in self._study.corpora.items():
            if name in scored or name in plan.corpora.texts:
                prepared = plan.corpora.prepared(name)
                entry = specs.CorpusEntry(
                    name=name,
                    languages=corpus.languages,
                    prepared=prepared,
                    sources=tuple((each, source.note) for each, source in corpus.sources.items()),
                    texts=tuple(
                        (words, text) for text, words in plan.corpora.texts.get(name, {}).items()
                    ),
                    unseen=None if plan.held_out(name) == prepared else plan.held_out(name),
                )
                entries.append(entry)
        return specs.Corpora(corpora=tuple(entries))

    def _vocabularies(self) -> specs.Vocabularies:
        entries = []
        for name, each in self._plan.systems.items():
            labels = {
                key: value
                for key, value in self._labels[name].items()
                if key not in ("system", "seed")
            }
            joint = each.vocabularies[0] == each.vocabularies[1]
            for role, side in enumerate(["joint"] if joint else ["source", "target"]):
                merged = each.merged[role] if each.merged else None
                entry = specs.VocabularyEntry(
                    labels=labels, side=side, vocabulary=each.vocabularies[role], merged=merged
                )
                if entry not in entries:
                    entries.append(entry)
        return specs.Vocabularies(entries=tuple(entries))

    def _scores(self) -> specs.Collect:
        entries = []
        copies: dict[tuple[str, tuple[Pair, ...]], tuple[dict[str, str], Planned]] = {}
        for name, each in self._plan.systems.items():
            cell, sides = each.system.cell, self._sides(each.system)
            parent = self._plan.systems[each.system.parent.name] if each.system.parent else each
            entries.append(
                specs.ScoreEntry(
                    labels=self._labels[name],
                    model=each.model,
                    scores=each.scores,
                    directions=_named(each),
                    parent_texts=tuple(parent.texts[corpus] for corpus in sides["parent"]),
                    child_texts=tuple(each.texts[corpus] for corpus in sides["child"]),
                    adopted=self._plan.adopted(each.system) if each.system.pretrained else None,
                )
            )
            owner = {"child": cell.child} if cell.child else {"parent": cell.parent}
            copy = ".".join([COPY, *(["parent", cell.parent] if not cell.child else [cell.child])])
            copies.setdefault((copy, _named(each)), (owner, each))
        for (copy, directions), (owner, each) in copies.items():
            scores = self._plan.scores(None, tuple(direction for _, direction in each.directions))
            labels: specs.Labels = {"system": copy, "transfer": COPY, **owner}
            entries.append(
                specs.ScoreEntry(labels=labels, model=None, scores=scores, directions=directions)
            )
        return specs.Collect(entries=tuple(entries), significance=self._study.significance)

    def _published(self, view: Table | Figure) -> specs.LocalFile | None:
        key = {"scores": "published", "corpora": "published_corpora"}.get(view.kind)
        path: Path | None = getattr(self._study.report, key) if key else None
        return local_file(path, f"report.{key}") if path else None

    def _draw(self, name: str, view: Table | Figure) -> Job:
        table, figure = (view, None) if isinstance(view, Table) else (None, view)
        group, endings = ("tables", ("md", "tex", "tsv")) if table else ("figures", ("png", "pdf"))
        self._check(view, f"report.{group}.{name}")
        source = (_TABLE_SOURCES if table else _FIGURE_SOURCES)[view.kind]
        spec = specs.Draw(
            subject=f"report.{group}.{name}",
            name=name,
            table=table,
            figure=figure,
            tables=(self.jobs["design"].folder, self.jobs[source].folder),
            published=self._published(view),
        )
        return self._add(f"draw_{name}", spec, [f"{group}/{name}.{ending}" for ending in endings])

    def _check(self, view: Table | Figure, key: str) -> None:
        study = self._study
        metrics = study.scoring.metrics
        valid = {
            "parent": [*study.parents, ""],
            "child": [*study.children, ""],
            "variant": [
                "",
                *study.variants,
                *(str(each["variant"]) for each in self._labels.values()),
            ],
            "transfer": [PARENT, "scratch", JOINT, COPY, *BUILT_IN_METHODS, *study.methods],
            "split": ["dev", "test"],
            "metric": ["bleu", "chrf", "ter", "meteor", "length"],
        }
        for column, values in view.where.items():
            for value in values:
                if value not in valid.get(column, values):
                    cause = f"there is no '{value}'. {nearest(value, valid[column])}"
                    raise UserError(f"{key}.where.{column}: {cause}")
        if (
            isinstance(view, Figure)
            and view.kind == "scores"
            and view.metric
            and view.metric not in metrics
        ):
            raise UserError(f"{key}.metric: {view.metric} is not among scoring.metrics")


def _named(planned: Planned) -> tuple[tuple[str, str], ...]:
    return tuple(
        (corpus, "-".join(direction.languages)) for corpus, direction in planned.directions
    )
