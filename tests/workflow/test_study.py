"""One toy study through the whole DAG, as a user runs it, and what later changes rerun."""

import json
import os
import shutil

import numpy as np
import pytest
import sacrebleu

from scionmt.corpus.fingerprints import fingerprints
from scionmt.files import read_tsv
from scionmt.study.store import working_in
from tests.toys import pairs, planned, read_tsv_pairs, scionmt, write_study, write_tsv

STUDY = {
    "defaults": {
        "model": {"width": 48, "feedforward": 96},
        "training": {"steps": 300, "batch_tokens": 512, "rate": 0.01},
    },
    "parents": {"de": {"guard": ["is"]}},
    "grids": [{"vocabularies": [200]}],
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a stúdy's folder")
    # The parent has every English sentence of `is`, and half of those of `no`, in disguise.
    english = [en for _, en in pairs("is", 900) + pairs("no", 900)[::2]]
    planted = [
        (de, f"{en.upper()} 1 %s")
        for (de, _), en in zip(pairs("de", 1350, 1), english, strict=True)
    ]
    write_tsv(folder / "planted.tsv", planted)
    write_study(folder, STUDY, PLANTED, count=900)
    (folder / "output.txt").write_text(scionmt(folder, "run", "--cores", "2").text)
    return folder


PLANTED = {
    "corpora": {
        "de": {
            "sources": {"planted": "planted.tsv"},
            "dev": {"size": 20, "from": "toy"},
            "test": {"size": 20, "from": "toy"},
        }
    }
}


@pytest.fixture
def copy(finished, tmp_path):
    """Elsewhere, and without Snakemake's own records."""
    shutil.copytree(
        finished, tmp_path / "copy", symlinks=True, ignore=shutil.ignore_patterns(".snakemake")
    )
    return tmp_path / "copy"


def stored(folder, pattern):
    (path,) = (folder / "results/store").glob(pattern)
    return path


def test_what_a_user_opens(finished):
    out = finished / "results/toy"
    for name in ("tables/scores.md", "tables/scores.tex", "tables/scores.tsv", "report.html"):
        assert (out / name).stat().st_size > 100
    for name in ("bleu", "overlap", "curves"):
        assert (out / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (out / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    output = (finished / "output.txt").read_text()
    assert (out / "tables/scores.md").read_text() in output
    assert f"Results are in {out}" in output


def test_scores_and_best_model(finished):
    rows = read_tsv(finished / "results/toy/scores.tsv")
    assert len(rows) == (3 + 2) * 2 * 2 * 3  # models and copies, directions, splits, metrics
    assert {row["transfer"] for row in rows} == {"none", "scratch", "graft", "copy"}
    chrf = {
        (r["system"], r["direction"], r["split"]): float(r["score"])
        for r in rows
        if r["metric"] == "chrf"
    }
    systems = ("is.scratch.200.s1", "is.de.graft.200.s1")
    for system in systems:
        for direction in ("is-en", "en-is"):
            assert chrf[system, direction, "test"] > chrf["copy.is", direction, "test"] + 40
    best = max(
        systems, key=lambda system: chrf[system, "is-en", "dev"] + chrf[system, "en-is", "dev"]
    )
    assert (finished / "results/toy/best/is").resolve() == (
        finished / "results/toy/models" / best
    ).resolve()


def test_a_models_folder_alone_gives_the_reported_scores(finished, tmp_path):
    shutil.copytree(finished / "results/toy/models/is.de.graft.200.s1", tmp_path / "model")
    sources, references = zip(
        *read_tsv_pairs(stored(finished, "prepare/is-en-*/test.tsv")), strict=True
    )
    done = scionmt(
        tmp_path, "translate", "model", "--from", "is", "--to", "en", input="\n\n".join(sources)
    )
    lines = done.stdout.split("\n")[:-1]
    assert lines[1::2] == [""] * (len(sources) - 1)
    for row in read_tsv(finished / "results/toy/scores.tsv"):
        if (row["transfer"], row["direction"], row["split"]) == ("graft", "is-en", "test"):
            score = getattr(sacrebleu, f"corpus_{row['metric']}")(lines[::2], [references]).score
            assert float(row["score"]) == pytest.approx(score, abs=1e-3)
    refusal = scionmt(
        tmp_path, "translate", "model", "--from", "de", "--to", "en", input="", ok=False
    )
    assert "it knows is-en, en-is" in refusal.stderr


def test_translate_finds_the_only_model_and_takes_files(copy):
    (source, reference), *_ = pairs("is", 900)
    (copy / "in.txt").write_text(f"{source}\n")
    scionmt(
        copy, "translate", "--from", "is", "--to", "en", "-i", "in.txt", "in.txt", "-o", "out.txt"
    )
    lines = (copy / "out.txt").read_text().splitlines()
    assert len(lines) == 2
    assert sacrebleu.sentence_chrf(lines[1], [reference]).score > 50


def test_planted_leaks_reach_no_model(finished):
    held_out = [
        pair
        for split in ("dev", "test")
        for pair in read_tsv_pairs(stored(finished, f"prepare/is-en-*/{split}.tsv"))
    ]
    for text in (finished / "results/store").glob("select/*/train.tsv"):
        learnt = {
            side.lower().removesuffix(" 1 %s") for pair in read_tsv_pairs(text) for side in pair
        }
        assert not learnt & {side for pair in held_out for side in pair}
    assert json.loads(stored(finished, "select/de-en*/summary.json").read_text())["guarded"] >= 40

    seen = set(np.load(finished / "results/toy/models/is.de.graft.200.s1/seen.npy").tolist())
    assert not seen & set(fingerprints([side for pair in held_out for side in pair]).tolist())
    for text in (finished / "results/store").glob("select/*/train.tsv"):
        assert seen > set(fingerprints([first for first, _ in read_tsv_pairs(text)]).tolist())


def test_a_second_run_does_nothing(copy):
    os.utime(copy / "is.tsv")
    assert "Nothing to be done" in scionmt(copy, "run").text


def test_a_larger_size_leaves_the_old_models(copy):
    write_study(copy, STUDY, PLANTED, {"grids": [{"vocabularies": [50, 200, 400]}]})
    jobs = planned(copy)
    assert (jobs["train"], jobs["learn"], jobs["vocabulary"]) == (6, 2, 4)


def test_an_edited_corpus_is_noticed(copy):
    write_tsv(copy / "de.tsv", pairs("de", 901))
    assert planned(copy)["train"] == 2


def test_tables_follow_the_config_there_and_back(copy):
    table = copy / "results/toy/tables/scores.md"
    before = table.read_text()
    write_study(copy, STUDY, PLANTED, {"grids": [{"vocabularies": [200], "baselines": False}]})
    assert "train" not in planned(copy)
    scionmt(copy, "run", "tables")
    assert "scratch" in before
    assert "scratch" not in table.read_text()
    assert not list(copy.glob("results/toy/models/*scratch*"))
    write_study(copy, STUDY, PLANTED)
    scionmt(copy, "run", "tables")
    assert table.read_text() == before
    table.unlink()
    assert planned(copy, "tables") == {"draw_scores": 1, "tables": 1}


def test_a_child_added_under_a_pinned_guard(copy):
    models = {
        path: path.stat().st_mtime_ns
        for path in copy.glob("results/store/train/*/model/model.safetensors")
    }
    write_study(copy, STUDY, PLANTED, {"children": {"no": {"training": {"steps": 5}}}})
    assert planned(copy)["train"] == 2
    scionmt(copy, "run", "scores", "corpora")
    assert all(path.stat().st_mtime_ns == time for path, time in models.items())

    parents = {
        en.lower().removesuffix(" 1 %s")
        for _, en in read_tsv_pairs(stored(copy, "select/de-en*/train.tsv"))
    }
    counted = {
        row["step"]: row["pairs"]
        for row in read_tsv(copy / "results/toy/cleaning.tsv")
        if row["corpus"] == "no"
    }
    scores = [row for row in read_tsv(copy / "results/toy/scores.tsv") if row["child"] == "no"]
    assert {row["transfer"] for row in scores} == {"scratch", "graft", "copy"}
    for split in ("dev", "test"):
        seen = sum(
            en in parents for _, en in read_tsv_pairs(stored(copy, f"prepare/no-en-*/{split}.tsv"))
        )
        assert 0 < seen == int(counted[f"{split} seen by a parent"])
        assert {int(row["sentences"]) for row in scores if row["split"] == split} == {20 - seen}


def test_config_on_the_command_line(tmp_path):
    write_study(tmp_path).rename(tmp_path / "mine.yaml")
    jobs = planned(tmp_path, "--configfile", "mine.yaml")
    assert (jobs["train"], "download" in jobs) == (6, False)  # nothing of the demo's
    assert (
        planned(tmp_path, "--configfile", "mine.yaml", "--config", "grids=[{vocabularies: 9}]")[
            "train"
        ]
        == 3
    )
    assert planned(tmp_path)["train"] == 16  # the demo
    assert [rule for rule in jobs if rule.startswith("train")] == ["train"]


def test_bad_input_ends_in_a_message(tmp_path):
    write_study(tmp_path, {"gird": 1})
    assert "gird: unknown key. Did you mean 'grids'?" in scionmt(tmp_path, "run", ok=False).text
    assert not (tmp_path / "results").exists()
    write_study(tmp_path)
    with (tmp_path / "is.tsv").open("a") as corpus:
        corpus.write("a\tb\tc\n")
    text = scionmt(tmp_path, "run", ok=False).text
    assert "error: corpora.is: " in text
    assert "is.tsv, line 301: 3 columns" in text


def test_a_model_from_an_earlier_study_is_a_parent(finished, tmp_path):
    earlier = finished / "results/toy/models/parent.de.200"
    change = {
        "parents": {"de": {"pretrained": str(earlier)}},
        "children": {"is": None, "no": {}},
        "grids": [{"vocabularies": 100}],
    }
    write_study(tmp_path, change, count=900)
    assert planned(tmp_path)["train"] == 2
    scionmt(tmp_path, "run", "tables")
    out = tmp_path / "results/toy"
    assert (
        json.loads((out / "models/no.de.graft.100.s1/model.json").read_text())["model"]["width"]
        == 48
    )
    (seen,) = (
        int(row["pairs"])
        for row in read_tsv(out / "cleaning.tsv")
        if row["step"] == "test seen by a parent"
    )
    assert seen > 3
    assert {
        int(row["sentences"]) for row in read_tsv(out / "scores.tsv") if row["split"] == "test"
    } == {20 - seen}
    assert set(np.load(earlier / "seen.npy").tolist()) < set(
        np.load(out / "models/no.de.graft.100.s1/seen.npy").tolist()
    )


def test_status_and_clean(copy):
    def models():
        return sorted(path.name for path in copy.glob("results/store/train/*"))

    before = models()
    write_study(copy, STUDY, PLANTED, {"grids": [{"vocabularies": [200], "seeds": [1, 2]}]})
    status = " ".join(scionmt(copy, "status").stdout.split())
    assert "train 3 0 2" in status
    assert "is.scratch.200.s2 left" in status
    # Dropped from the config, but the results that the user has still come from it.
    write_study(copy, STUDY, PLANTED, {"grids": [{"vocabularies": [200], "baselines": False}]})
    assert scionmt(copy, "clean").stdout.startswith("0 jobs")

    scionmt(copy, "run")
    assert "3 jobs" in scionmt(copy, "clean").stdout
    assert models() == before
    (baseline,) = copy.glob("results/store/train/en+is.200-*")
    with working_in(baseline):
        scionmt(copy, "clean", "--remove")
        assert models() == before
    scionmt(copy, "clean", "--remove")
    assert set(before) - set(models()) == {baseline.name}
    assert "Nothing to be done" in scionmt(copy, "run").text


def test_file_times_and_deleted_inputs_retrain_nothing(copy):
    for path in copy.glob("results/store/select/*/*"):
        os.utime(path)
    assert "train" not in planned(copy)
    shutil.rmtree(copy / "results/store/encode")
    write_study(copy, STUDY, PLANTED, {"grids": [{"vocabularies": [200], "seeds": [1, 2]}]})
    jobs = planned(copy)
    assert (jobs["train"], jobs["encode"]) == (2, 1)
    assert planned(copy, "--forcerun", "select")["train"] == 5
