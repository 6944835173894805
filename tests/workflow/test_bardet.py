"""The paper's config: as it is in dry runs, and shrunk by an overlay through every rule."""

import hashlib
import json
from collections import Counter, defaultdict

import pytest
from sacrebleu.dataset import DATASETS
from safetensors.numpy import load_file

from scionmt.files import read_json, read_tsv
from scionmt.settings.load import load_study
from scionmt.study.workflow import Workflow
from tests.hosts import lines, serving, sgml, tgz
from tests.toys import ROOT, assert_pinned, pairs, planned, read_tsv_pairs, scionmt, write_study

CONFIG = ROOT / "workflow/studies/bardet.yaml"
TINY_GRU = {"architecture": "gru", "embedding": 8, "hidden": 12, "attention": 12}


def test_the_full_study(here):
    assert planned(here, "--configfile", CONFIG)["train"] == 89
    assert "train" not in planned(here, "pieces", "--configfile", CONFIG)
    workflow = Workflow([CONFIG])
    systems = workflow.plan.systems
    assert Counter(each.system.cell.transfer for each in systems.values()) == {
        "scratch": 14,
        "none": 25,
        "trivial": 50,
    }
    # Table 2's baselines have the very vocabularies that the children inherit.
    for language in ("de", "fi"):
        assert (
            systems[f"et-200k.scratch.{language}+et.16k.s1"].vocabularies
            == systems[f"parent.{language}-5M.{language}+et.16k"].vocabularies
        )
    assert_pinned(workflow, "et-200k.fi+de-45M.trivial.5-3-2.5.16k.s1")


def test_every_published_score_has_its_system_and_its_cell(here):
    scionmt(here, "run", "published", "--configfile", CONFIG)
    tables = [read_tsv(here / f"results/bardet/published/table{n}.tsv") for n in range(1, 6)]
    cells = [cell for table in tables for row in table for cell in list(row.values())[1:] if cell]
    assert sorted(cells) == sorted(
        row["score"] for row in read_tsv(ROOT / "results/published/bardet.tsv")
    )
    assert list(tables[1][1].items())[1:] == [
        ("DE+ET 2.5M", "11.55"),
        ("DE+ET 200k", "9.27"),
        ("FI+ET 2.5M", "15.08"),
        ("FI+ET 200k", "10.66"),
    ]
    assert tables[4][1] == {
        "Parent": "DE-EN",
        "45M": "",
        "40M": "11.12",
        "20M": "6.87",
        "10M": "6.99",
        "5M": "7.10",
        "2.5M": "6.96",
    }


def stock(host):
    """Toy text at every address in the config, laid out as WMT's archives are. Gives the checksums
    that replace sacreBLEU's."""
    archives, test_sets = defaultdict(dict), []
    for name, corpus in load_study([CONFIG]).corpora.items():
        for title, source in corpus.sources.items():
            rows = pairs(name, 12 if source.sacrebleu else 100, title)
            sides = list(zip(*rows, strict=True))
            if source.sacrebleu:
                dataset = DATASETS[source.sacrebleu]
                archives[dataset.data[0]] |= dict(
                    zip(dataset.langpairs[f"{name}-en"], map(sgml, sides), strict=True)
                )
                test_sets.append((name, title, dataset.data[0]))
            elif source.separator:
                archives[source.url][source.members[0]] = lines(map(" ||| ".join, rows))
            else:
                stem = source.url.rpartition("/")[2].removesuffix(".tgz")
                members = source.members or [f"{stem}.{language}" for language in corpus.languages]
                archives[source.url] |= dict(zip(members, map(lines, sides), strict=True))
    packed = {url: tgz(members) for url, members in archives.items()}
    host.files.update({url.partition(":/")[2]: archive for url, archive in packed.items()})
    checksums = defaultdict(lambda: {"sources": {}})
    for name, title, url in test_sets:
        checksums[name]["sources"][title] = {
            "checksum": f"md5:{hashlib.md5(packed[url]).hexdigest()}"
        }
    return checksums


@pytest.fixture(scope="module")
def shrunk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bardet")
    transfer = {"vocabularies": 70, "transfers": "trivial", "baselines": False}
    with serving() as host:
        overlay = {
            "extends": str(CONFIG),
            "corpora": stock(host),
            "mirrors": host.mirrors,
            "defaults": {"model": TINY_GRU, "training": {"steps": 4}, "search": {"max_pieces": 6}},
            "variants": {"10-0-0": {"subwords": {"text": {"de": 300}}}},
            "parents": {
                "fi-5M": {"data": {"fi": 900}},
                "fi+de-5M": {"data": {"de": 100, "fi": 100}},
            },
            "children": {"et-2.5M": {"data": {"et": 250}}, "et-200k": {"data": {"et": 50}}},
            "grids": [
                {
                    "parents": [],
                    "children": "et-200k",
                    "variants": ["et", "fi+et"],
                    "vocabularies": 70,
                },
                transfer | {"parents": "fi-5M", "variants": "fi+et"},
                transfer | {"parents": "fi+de-5M", "variants": "10-0-0", "children": "et-200k"},
            ],
            "significance": {"resamples": 100},
        }
        (folder / "config.yaml").write_text(json.dumps(overlay))
        scionmt(folder, "run")
    return folder / "results"


def test_reported_and_stopping_sets_differ(shrunk):
    (corpus,) = shrunk.glob("store/prepare/et-en-*")
    assert read_tsv_pairs(corpus / "test.tsv") == pairs("et", 12, "newsdev2018")
    assert read_tsv_pairs(corpus / "dev.tsv") == pairs("et", 12, "newstest2018")


def test_tables_show_the_size_really_used(shrunk):
    (row,) = read_tsv(shrunk / "bardet/tables/table3.tsv")
    assert row["Parent"] == "FI-EN"
    assert row["900"].endswith(" parent 400")
    assert [row["Parent"] for row in read_tsv(shrunk / "bardet/tables/table5.tsv")] == [
        "FI-EN",
        "FI+DE-EN 10-0-0",
    ]
    assert {row["direction"] for row in read_tsv(shrunk / "bardet/scores.tsv")} == {
        "et-en",
        "fi-en",
        "de-en",
    }


def test_a_german_model_still_gives_finnish_and_estonian_pieces(shrunk):
    usage = read_tsv(shrunk / "bardet/piece_usage.tsv")
    assert {"de", "fi", "et"} <= {
        row["languages"] for row in usage if (row["variant"], row["side"]) == ("10-0-0", "source")
    }
    assert all((shrunk / f"bardet/figures/figure{n}.png").stat().st_size > 10_000 for n in (1, 2))


def test_trivial_transfer_keeps_the_vocabulary(shrunk):
    models = shrunk / "bardet/models"
    for side in ("source", "target"):
        parent, child = (
            read_json(models / name / side / "vocabulary.json")
            for name in ("parent.fi-5M.fi+et.70", "et-200k.fi-5M.trivial.fi+et.70.s1")
        )
        assert parent == child


def test_the_papers_crossed(tmp_path):
    """A GRU with its own BPE vocabulary; a Transformer, trivial transfer and SentencePiece."""
    one = {"parent": "de", "child": "is", "vocabulary": 80}
    change = {
        "defaults": {"model": None, "training": {"steps": 60, "rate": 0.01}},
        # The child barely moves, so what it knows is what it inherited.
        "children": {"is": {"training": {"steps": 1, "rate": 1e-9}}},
        "variants": {
            "gru": {"model": TINY_GRU},
            "spm": {"model": {"width": 32, "feedforward": 32}, "subwords": {"scheme": "unigram"}},
        },
        "grids": [],
        "systems": [one | {"variant": "gru"}, one | {"variant": "spm", "transfer": "trivial"}],
    }
    write_study(tmp_path, change)
    scionmt(tmp_path, "run", "scores")
    models = tmp_path / "results/toy/models"
    for parent, child in {
        "parent.de.gru.80": "is.de.graft.gru.80.s1",
        "parent.de.spm.with-is.80": "is.de.trivial.spm.80.s1",
    }.items():
        old, new = (
            read_json(models / name / "target/vocabulary.json")["entries"]
            for name in (parent, child)
        )
        assert (old == new) == ("trivial" in child)
        theirs, ours = (
            load_file(models / name / "model.safetensors")["target_embedding"]
            for name in (parent, child)
        )
        for entry in set(old) & set(new):
            assert ours[new.index(entry)] == pytest.approx(theirs[old.index(entry)], abs=1e-6)
