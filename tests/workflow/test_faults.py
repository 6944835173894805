"""Each fault ends in a message, leaves earlier work intact, and lets the next run finish."""

import fcntl
import json
import os
import resource
import shutil
import subprocess
import sys
import time

import pytest

from scionmt.files import aside, read_json, remove_parts
from scionmt.study.workflow import Workflow
from tests.drill import drill
from tests.toys import pairs, planned, scionmt, write_study, write_tsv

BASELINE = {"grids": [{"vocabularies": 100, "parents": []}], "scoring": {"metrics": ["chrf"]}}


def test_the_drill(tmp_path):
    dealt, _ = drill(tmp_path, kills=5, seed=3)
    assert dealt.total() == 5


def test_failed_models_leave_the_others_and_say_why(tmp_path):
    variants = {
        "sound": {},
        "wild": {"training": {"rate": 1e30, "optimiser": "adam", "precision": "float32"}},
        "huge": {"model": {"feedforward": 10**13}},
    }
    grid = {"vocabularies": 100, "parents": [], "variants": list(variants)}
    write_study(tmp_path, BASELINE, {"variants": variants, "grids": [grid]})
    text = scionmt(tmp_path, "run", "scores", ok=False).text
    assert "is.scratch.wild.100.s1: the loss is not finite" in text
    assert "is.scratch.huge.100.s1: out of memory" in text
    missing = text.partition("Not trained yet: ")[2].splitlines()
    assert sorted(missing[0].split(", ")) == ["is.scratch.huge.100.s1", "is.scratch.wild.100.s1"]
    assert "scores.tsv" in missing[1]
    assert len(list(tmp_path.glob("results/store/train/*/model/model.safetensors"))) == 1
    assert planned(tmp_path, "scores")["train"] == 2


def can_mount():
    command = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/tmp"]
    return shutil.which("unshare") and not subprocess.run(command, capture_output=True).returncode


@pytest.mark.skipif(not can_mount(), reason="no private mount can be made here")
def test_a_full_disk(tmp_path):
    """A disk of 600 kB has room for the text, but not for a training's checkpoints."""
    write_study(tmp_path, BASELINE, {"defaults": {"training": {"steps": 30}}})
    script = """
    mkdir results && mount -t tmpfs -o size=600k none results
    "$0" -m scionmt run scores > first.txt 2>&1 && exit 1
    ls results/store/train/*/summary.json && exit 2
    mount -o remount,size=50m results
    "$0" -m scionmt run scores > second.txt 2>&1 && test -s results/toy/scores.tsv
    """
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script, sys.executable], cwd=tmp_path)
    first = (tmp_path / "first.txt").read_text()
    assert done.returncode == 0, first
    assert "results is full" in first
    assert "Traceback" not in first
    assert "prepare" not in (tmp_path / "second.txt").read_text()


def test_a_write_that_fails_or_is_killed_leaves_the_old_file(tmp_path):
    (path := tmp_path / "file.txt").write_text("old")
    code = "import sys, scionmt.files as f; f.write_text(f.Path(sys.argv[1]), 'x' * 9999)"
    done = subprocess.run(
        [sys.executable, "-B", "-c", code, path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    assert f"File too large: '{path}'" in done.stderr
    killed = aside(path)
    killed.__enter__().write_text("half")
    remove_parts(tmp_path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_an_input_edited_after_the_run_began(here):
    (job,) = Workflow([write_study(here, BASELINE)]).of_kind("prepare")
    job.write()
    write_tsv(here / "is.tsv", pairs("is", 301))
    command = [sys.executable, "-m", "scionmt.steps", job.folder]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "is.tsv has changed since this run began" in done.stderr
    assert not job.done
    scionmt(here, "run", "corpora")


def test_a_second_run_is_refused_and_takes_nothing_from_the_first(tmp_path):
    write_study(tmp_path, BASELINE)
    scionmt(tmp_path, "run", "design")
    before = (tmp_path / "results/.run/run.json").read_text()
    with (tmp_path / "results/.run/.lock").open("a") as live:
        fcntl.flock(live, fcntl.LOCK_EX)
        assert "another run is working in" in scionmt(tmp_path, "run", ok=False).text
        assert planned(tmp_path)["train"] == 1  # a dry run needs no lock
    assert (tmp_path / "results/.run/run.json").read_text() == before
    assert not list(tmp_path.glob("results/store/*/*/job.json"))


def test_work_that_an_orphan_finishes_is_not_done_again(here):
    (job,) = Workflow([write_study(here, BASELINE)]).of_kind("prepare")
    scionmt(here, "run", "corpora")
    shutil.rmtree(here / "results/toy")
    summary = job.folder / "summary.json"
    facts = read_json(summary) | {"by": "the orphan"}
    summary.unlink()
    with (job.folder / ".lock").open("a") as orphan:
        fcntl.flock(orphan, fcntl.LOCK_EX)
        run = subprocess.Popen([sys.executable, "-m", "scionmt", "run", "corpora"])
        while not (job.folder / "stop").exists():
            assert run.poll() is None
            time.sleep(0.05)
        summary.write_text(json.dumps(facts))
    assert run.wait() == 0
    assert read_json(summary)["by"] == "the orphan"


def test_a_queued_job_of_a_replaced_run_gives_way(here, monkeypatch):
    from scionmt.errors import UserError
    from scionmt.study.worker import Worker

    write_study(here, BASELINE)
    scionmt(here, "run", "design")
    monkeypatch.setitem(os.environ, "SCIONMT_RUN", read_json(here / "results/.run/run.json")["run"])
    assert Worker().environment in ("cpu", "cuda")
    scionmt(here, "run", "corpora")
    with pytest.raises(UserError, match="a later run has taken over"):
        Worker()
