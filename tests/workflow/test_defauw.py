"""The paper's config: as it is in dry runs, and shrunk by an overlay through every rule."""

import json
import os
from collections import Counter

import pytest

from scionmt.files import read_tsv
from scionmt.settings.load import load_study
from scionmt.study.workflow import Workflow
from tests.evaluation.test_score_command import has_meteor
from tests.hosts import opus_zip, serving, tsv_xz
from tests.toys import (
    ROOT,
    TINY_MODEL,
    assert_pinned,
    pairs,
    planned,
    read_tsv_pairs,
    scionmt,
    write_tsv,
)

CONFIG = ROOT / "workflow/studies/defauw.yaml"
NO_METEOR = os.environ | {"SCIONMT_METEOR": "absent.jar"}


def test_the_full_study(here, monkeypatch):
    monkeypatch.setenv("SCIONMT_METEOR", "absent.jar")
    jobs = planned(here, "--configfile", CONFIG)
    assert (jobs["train"], jobs["learn"]) == (18, 4)
    assert "train" not in planned(here, "overlap", "--configfile", CONFIG)
    workflow = Workflow([CONFIG])
    kinds = Counter(each.system.cell.transfer for each in workflow.plan.systems.values())
    assert kinds == {"none": 3, "scratch": 6, "dynamic": 6, "joint": 3}
    assert_pinned(workflow, "is.de+nl+sv.dynamic.64k.s1")


def test_published_numbers_are_redrawn_without_any_corpus(here):
    scionmt(here, "run", "published", "--configfile", CONFIG, env=NO_METEOR)
    assert not list(here.glob("results/store/download/*"))
    out = here / "results/defauw/published"
    table = read_tsv(out / "table2.tsv")
    assert len(table) == 27
    assert list(table[15].values()) == [
        "M-NMT ⇒ B-NMT",
        "64k",
        "BLEU",
        "24.9 (0.6/0.1)",
        "20.8 (0.6/0.1)",
    ]
    assert read_tsv(out / "table3.tsv")[0]["ga→en"] == "58.0 (0.5/0.1)"
    assert len(read_tsv(out / "table1.tsv")) == 26
    assert {path.stem for path in out.glob("*.png")} == {"figure4", "figure5"}


def stock(host):
    """Toy text at every address in the config, laid out as OPUS and the DCEP mirror have it."""
    for corpus in load_study([CONFIG]).corpora.values():
        first, second = corpus.languages
        for source in corpus.sources.values():
            for name in source.opus:
                rows = pairs(first, 40, name + source.version, second)
                pair = "-".join(sorted(corpus.languages))
                path = f"/object.pouta.csc.fi/OPUS-{name}/{source.version}/moses/{pair}.txt.zip"
                host.files[path] = opus_zip(
                    name, dict(zip(corpus.languages, zip(*rows, strict=True), strict=True))
                )
            if source.url:
                rows = pairs(first, 40, "DCEP")
                host.files[source.url.removeprefix("http:/")] = tsv_xz(
                    row[::-1] if "/EN-" in source.url else row for row in rows
                )


@pytest.fixture(scope="module")
def shrunk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("defauw")
    held_out = {"dev": {"size": 6}, "test": {"size": 8}}
    overlay = {
        "extends": str(CONFIG),
        "corpora": {
            "de": {"dev": 6},
            "nl": {"dev": 6},
            "sv": held_out,
            "is": dict(held_out),
            "ga": held_out,
            "sv-de": {"test": 8},
        },
        "defaults": {
            "model": TINY_MODEL,
            "training": {"epochs": 6, "batch_tokens": 1024, "accumulate": 2, "warmup": 3},
            "search": {"max_pieces": 8},
        },
        "grids": [
            {
                "vocabularies": [150],
                "transfers": ["dynamic", "joint"],
                "exclude": [{"child": "ga", "transfer": "joint"}],
            }
        ],
        "significance": {"resamples": 200},
    }
    overlay["corpora"]["is"]["sources"] = {"JW300": {"sample": 30}}
    with serving() as host:
        stock(host)
        overlay["mirrors"] = host.mirrors
        (folder / "config.yaml").write_text(json.dumps(overlay))
        refusal = scionmt(folder, "run", env=NO_METEOR, ok=False).text
        assert "scionmt install-meteor" in refusal
        assert not host.requests

        gone = "/object.pouta.csc.fi/OPUS-TildeMODEL/v2018/moses/en-is.txt.zip"
        del host.files[gone]
        host.faults["/data.statmt.org/DCEP/DE-EN.tsv.xz"] = ["cut", 429, 500]
        failure = scionmt(folder, "run", "fetch", ok=False).text
        assert "corpora.is.sources.TildeModel" in failure
        assert "answered 404" in failure
        assert not any(host.faults.values())

        write_tsv(folder / "tilde.tsv", pairs("is", 55, "local"))
        overlay["corpora"]["is"]["sources"]["TildeModel"] = {"files": "tilde.tsv"}
        overlay["scoring"] = {} if has_meteor() else {"metrics": ["bleu", "ter"]}
        (folder / "config.yaml").write_text(json.dumps(overlay))
        host.requests.clear()
        scionmt(folder, "run")
        assert not host.requests
    return folder / "results"


def test_table_1(shrunk):
    rows = {
        (row["Corpus"], row["Source"]): row for row in read_tsv(shrunk / "defauw/tables/table1.tsv")
    }
    assert len(rows) == 26
    assert rows["IS-EN", "JW300"]["Unique pairs"] == "30 [451,000]"
    assert rows["IS-EN", "TildeModel"]["Unique pairs"] == "55 [363,000]"
    assert rows["NL-EN", "Total"]["Unique pairs"] == "120 [3,684,000]"
    assert all(
        "Substitute" in rows[key]["Note"] for key in [("IS-EN", "JW300"), ("GA-EN", "Crawl")]
    )


def test_test_sets_come_from_the_named_sources(shrunk):
    (test,) = shrunk.glob("store/prepare/ga-en-*/test.tsv")
    assert set(read_tsv_pairs(test)) < {*pairs("ga", 40, "DGTv4"), *pairs("ga", 40, "DCEP")}


def test_cells_are_means_of_five_epochs(shrunk):
    summary = read_tsv(shrunk / "defauw/summary.tsv")
    trained = [row for row in summary if row["transfer"] != "copy"]
    assert {row["runs"] for row in trained} == {"5"}
    assert all(bool(row["p"]) == (row["transfer"] in ("dynamic", "joint")) for row in trained)
    assert all("case:lc" in row["signature"] for row in summary)
    assert all("tok:13a" in row["signature"] for row in summary if row["metric"] != "chrf")
    assert {row["direction"] for row in summary if row["transfer"] == "none"} == {
        "sv-en",
        "en-sv",
        "sv-de",
        "de-sv",
    }
    meteor = {row["direction"] for row in summary if row["metric"] == "meteor"}
    assert meteor == ({"sv-en", "is-en", "ga-en"} if has_meteor() else set())
    table = read_tsv(shrunk / "defauw/tables/table2.tsv")
    assert list(table[0]) == ["Model", "Vocabulary", "Metric", "is→en", "en→is"]
    assert list(dict.fromkeys(row["Model"] for row in table)) == [
        "B-NMT",
        "M-NMT ⇒ B-NMT",
        "M-NMT + IS",
    ]


def test_vocabularies_are_capped_and_figures_drawn(shrunk):
    assert all(
        int(row["entries"]) <= int(row["vocabulary"])
        for row in read_tsv(shrunk / "defauw/vocabularies.tsv")
    )
    assert all(
        0 < int(row["shared"]) < int(row["child_pieces"])
        for row in read_tsv(shrunk / "defauw/overlap.tsv")
    )
    assert all(
        (shrunk / f"defauw/figures/figure{n}.png").stat().st_size > 10_000 for n in range(1, 7)
    )


def test_claims_take_their_published_effect_from_the_published_tables(shrunk):
    def bleu(transfer):
        rows = read_tsv(ROOT / "results/published/defauw.tsv")
        wanted = ("is", transfer, "bleu")
        return [
            float(r["score"]) for r in rows if (r["child"], r["transfer"], r["metric"]) == wanted
        ]

    findings = {row["claim"]: row for row in read_tsv(shrunk / "defauw/findings.tsv")}
    row = findings["Transfer beats joint multilingual training"]
    assert row["published"] == f"{(sum(bleu('dynamic')) - sum(bleu('joint'))) / 6:+.2f}"
    assert row["finding"] == "undecided"  # these models have learnt nothing
    # With one vocabulary size, the smallest is the largest.
    assert findings["Larger vocabularies help the parent"]["finding"] == "not tested"
