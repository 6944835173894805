"""The jobs that write what a user opens in `results/<study>`.

Their files have fixed names. So each also has a keyed folder under `.jobs`, and removes that of its
predecessor: a changed key is then a missing output, whatever the files' times say.
"""

from collections.abc import Iterable

from scionmt.errors import UserError, nearest
from scionmt.settings.report import Figure, Table, Where
from scionmt.settings.system import BUILT_IN_METHODS
from scionmt.study import specs, view_specs
from scionmt.study.entries import Entries
from scionmt.study.jobs import RESULTS, Job, local_file, make_job
from scionmt.study.plan import Plan
from scionmt.study.systems import COPY, JOINT, PARENT

# The job that writes the TSV files behind each kind of table and of figure.
_TABLE_SOURCES = {
    "scores": "scores",
    "gains": "verdict",
    "twins": "verdict",
    "halving": "verdict",
    "findings": "findings",
    "time": "provenance",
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
        self._entries, report = Entries(plan), plan.study.report
        files = {"published": report.published, "published_corpora": report.published_corpora}
        self._published = {
            kind: local_file(path, f"report.{key}")
            for kind, (key, path) in zip(("scores", "corpora"), files.items(), strict=True)
            if path
        }
        self._tabulate()
        tables = [self._draw(name, view) for name, view in report.tables.items()]
        figures = [self._draw(name, view) for name, view in report.figures.items()]
        design = (self.jobs["design"].folder,)
        drawn = [job.spec for job in tables + figures if isinstance(job.spec, view_specs.Draw)]
        redrawn = tuple(
            each.model_copy(update={"tables": design})
            for each in drawn
            if (view := each.table or each.figure) and view.kind in self._published
        )
        self._add("published", view_specs.Published(views=redrawn), ["published/README.md"])
        read = [self.jobs[name] for name in ("design", "verdict", "provenance", "corpora")]
        page = view_specs.Page(drawn=tuple(job.folder for job in (*tables, *figures, *read)))
        self._add("report", page, ["report.html", "verdict.txt"])

        views: dict[str, Table | Figure] = {**report.tables, **report.figures}

        def drawing(*kinds: str) -> list[Job]:
            chosen = (name for name, view in views.items() if view.kind in kinds)
            return [self.jobs["vocabularies"], *(self.jobs[f"draw_{name}"] for name in chosen)]

        self.targets = {
            "all": [job for name, job in self.jobs.items() if name not in ("published", "advice")],
            "tables": tables,
            "figures": figures,
            "overlap": drawing("overlap"),
            "pieces": drawing("piece_usage", "piece_lengths"),
            "fetch": [job for job in plan.jobs.values() if job.spec.kind == "download"],
        }
        self.shown = {
            f"draw_{name}": f"tables/{name}.md"
            for name, table in report.tables.items()
            if table.kind in ("scores", "gains", "findings")
        } | {"advice": "advice.md", "report": "verdict.txt"}
        """By rule, the file to print when it has run."""

    def _tabulate(self) -> None:
        """The jobs that write the TSV files."""
        entries, study, report = self._entries, self._study, self._study.report
        design = view_specs.Design(
            systems=tuple(entries.labels.values()),
            tables=report.tables,
            figures=report.figures,
            published=self._published,
        )
        copies = (f"published_{kind}.tsv" for kind in self._published)
        self._add("design", design, ["systems.tsv", "views.json", *copies])
        self._add("corpora", entries.corpora(), ["corpora.tsv", "cleaning.tsv"])
        pieces = ["vocabularies.tsv", "overlap.tsv", "piece_usage.tsv", "piece_lengths.tsv"]
        self._add("vocabularies", entries.vocabularies(), pieces)
        self._add("advice", view_specs.Advise(fits=entries.fits()), ["advice.md"])
        scored = entries.scores()
        self._add(
            "scores",
            view_specs.Collect(entries=scored, significance=study.significance),
            ["scores.tsv", "summary.tsv", "curves.tsv", "tables.json"],
        )
        self._check_where(report.reference, "report.reference")
        judge = view_specs.Judge(
            entries=scored,
            test_sets=entries.test_sets(),
            contestants=entries.contestants(),
            reference=report.reference,
        )
        files = ["verdict.tsv", "gains.tsv", "twins.tsv", "halving.tsv", "samples.json"]
        self._add("verdict", judge, files)
        if report.claims:
            findings = view_specs.Findings(
                entries=scored,
                claims=report.claims,
                tables=(self.jobs["design"].folder, self.jobs["vocabularies"].folder),
            )
            self._add("findings", findings, ["findings.tsv"])
        provenance = entries.provenance()
        self._add("provenance", provenance, ["provenance.json", "times.tsv"], ["verdict"])

    def _add(
        self, name: str, spec: specs.Spec, files: Iterable[str], after: Iterable[str] = ()
    ) -> Job:
        spec = spec.model_copy(update={"subject": spec.subject or name})
        self.jobs[name] = make_job(
            self.folder / ".jobs" / name,
            "key",
            spec,
            also_needs=[self.jobs[each].folder for each in after],
            products=[self.folder / file for file in files],
        )
        return self.jobs[name]

    def _draw(self, name: str, view: Table | Figure) -> Job:
        table, figure = (view, None) if isinstance(view, Table) else (None, view)
        group, endings = ("tables", ("md", "tex", "tsv")) if table else ("figures", ("png", "pdf"))
        self._check(view, f"report.{group}.{name}")
        source = (_TABLE_SOURCES if table else _FIGURE_SOURCES)[view.kind]
        spec = view_specs.Draw(
            subject=f"report.{group}.{name}",
            name=name,
            table=table,
            figure=figure,
            tables=(self.jobs["design"].folder, self.jobs[source].folder),
        )
        return self._add(f"draw_{name}", spec, [f"{group}/{name}.{ending}" for ending in endings])

    def _check(self, view: Table | Figure, key: str) -> None:
        self._check_where(view.where, f"{key}.where")
        if view.kind == "findings" and "findings" not in self.jobs:
            raise UserError(f"{key}: a table of findings needs report.claims")
        metric = view.metric if isinstance(view, Figure) and view.kind == "scores" else None
        if metric and metric not in self._study.scoring.metrics:
            raise UserError(f"{key}.metric: {metric} is not among scoring.metrics")

    def _check_where(self, where: Where, key: str) -> None:
        study = self._study
        valid = {
            "parent": [*study.parents, ""],
            "child": [*study.children, ""],
            "variant": [
                "",
                *study.variants,
                *(str(each["variant"]) for each in self._entries.labels.values()),
            ],
            "transfer": [PARENT, "scratch", JOINT, COPY, *BUILT_IN_METHODS, *study.methods],
            "split": ["dev", "test"],
            "metric": ["bleu", "chrf", "ter", "meteor", "length"],
        }
        for column, values in where.items():
            for value in values:
                if value not in valid.get(column, values):
                    cause = f"there is no '{value}'. {nearest(value, valid[column])}"
                    raise UserError(f"{key}.{column}: {cause}")
