"""The results that come with scionmt belong to today's configs, and agree with each other."""

import shutil
from collections import defaultdict
from statistics import mean

import pytest

from scionmt.files import read_json, read_tsv
from scionmt.reporting.data import CELL, values
from scionmt.study.workflow import Workflow
from tests.toys import ROOT, scionmt

REFERENCE = ROOT / "results/reference"
PAPERS = ["defauw-small", "bardet-small"]
EXAM = (*CELL, "direction", "split", "metric")


@pytest.mark.parametrize("name", PAPERS)
def test_its_jobs_are_those_of_the_config(name):
    systems = Workflow([ROOT / f"workflow/studies/{name}.yaml"]).plan.systems
    recorded = read_json(REFERENCE / name / "provenance.json")["systems"]
    assert {system: each["jobs"] for system, each in recorded.items()} == {
        system: {"train": each.model.name, "score": each.scores.name}
        for system, each in systems.items()
    }


@pytest.mark.parametrize("name", PAPERS)
def test_every_vocabulary_size_is_reached(name):
    rows = read_tsv(REFERENCE / name / "vocabularies.tsv")
    assert len({row["vocabulary"] for row in rows}) == 3
    assert all(row["reached"] == row["vocabulary"] for row in rows)


@pytest.mark.parametrize("name", [*PAPERS, "ablation"])
def test_its_tables_follow_from_its_scores(name, tmp_path):
    kept, runs = REFERENCE / name, defaultdict(list)
    for row in read_tsv(kept / "scores.tsv"):
        runs[values(row, EXAM)].append(float(row["score"]))
    summary = {values(row, EXAM): float(row["score"]) for row in read_tsv(kept / "summary.tsv")}
    assert summary == pytest.approx({key: mean(each) for key, each in runs.items()}, abs=1e-3)

    def drawn(folder):
        tables = {path.name: path.read_text() for path in folder.glob("tables/[!.]*")}
        return tables, sorted(path.name for path in folder.glob("figures/*"))

    shutil.copytree(kept, tmp_path / name, ignore=shutil.ignore_patterns("tables", "figures"))
    scionmt(tmp_path, "redraw", name)
    assert drawn(kept)[0]
    assert drawn(tmp_path / name) == drawn(kept)


@pytest.mark.parametrize(
    ("name", "claim", "more", "less"),
    [
        ("defauw-small", "Transfer beats joint", {"transfer": "dynamic"}, {"transfer": "joint"}),
        ("bardet-small", "The closer parent", {"parent": "fi-5M"}, {"parent": "de-5M"}),
    ],
)
def test_a_finding_follows_from_the_scores(name, claim, more, less):
    def bleu(where):
        where = where | {"metric": "bleu", "split": "test"}
        return mean(
            float(row["score"])
            for row in read_tsv(REFERENCE / name / "scores.tsv")
            if where.items() <= row.items() and row["child"] not in ("", "ga")
        )

    rows = read_tsv(REFERENCE / name / "findings.tsv")
    (finding,) = (row for row in rows if row["claim"].startswith(claim))
    assert float(finding["effect"]) == pytest.approx(bleu(more) - bleu(less), abs=1e-3)
