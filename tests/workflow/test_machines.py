"""Teams of processes, GPUs of a job's own, what jobs ask of Slurm, and conda's environments."""

import os
import signal
import subprocess
import sys
import threading
import time
import tomllib

import pytest
import yaml

from scionmt.errors import UserError
from scionmt.files import read_json, read_tsv, shipped
from scionmt.nmt.architectures import build_model
from scionmt.settings.system import Gru, Transformer
from scionmt.steps import launch
from scionmt.study.resources import parameters
from scionmt.study.store import is_running
from scionmt.study.workflow import Workflow
from tests import drill
from tests.toys import ROOT, scionmt, write_study


def test_a_team_that_is_stopped_resumes_to_the_same_bytes(here):
    change = {
        "defaults": {"processes": 2, "training": {"steps": 60, "save_seconds": None}},
        "grids": [{"vocabularies": 100, "parents": []}],
        "machines": {"gpus": False},
    }
    (job,) = Workflow([write_study(here, drill.STUDY, change)]).of_kind("train")
    scionmt(here, "run", "--cores", "2", job.folder / "summary.json")
    unbroken = (job.folder / "model/model.safetensors").read_bytes()
    assert read_json(job.folder / "summary.json")["processes"] == 2
    losses = [float(row["dev_loss"]) for row in read_tsv(job.folder / "curve.tsv")]
    assert losses[-1] < losses[0] - 1

    subprocess.run(["rm", "-rf", "summary.json", "model", "resume"], cwd=job.folder, check=True)
    command = [sys.executable, "-m", "scionmt.steps", job.folder]
    stopped = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    while not (job.folder / "progress.json").exists():
        assert stopped.poll() is None
        time.sleep(0.01)
    stopped.send_signal(signal.SIGTERM)
    assert "The next run carries on from there" in stopped.communicate()[1]
    assert not is_running(job.folder)
    assert len(list(job.folder.glob("resume/*"))) == 1
    subprocess.run(command, check=True)
    assert read_json(job.folder / "summary.json")["resumed_at"] > 0
    assert (job.folder / "model/model.safetensors").read_bytes() == unbroken


def test_each_job_gets_gpus_of_its_own(here, monkeypatch):
    monkeypatch.setattr(launch, "visible_gpus", lambda: ["4", "GPU-b", "7"])
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    seen = []

    def job(count):
        with launch.own_gpus(count):
            seen.append(os.environ["CUDA_VISIBLE_DEVICES"])

    with launch.own_gpus(2):
        job(1)
        waiting = threading.Thread(target=job, args=[2])
        waiting.start()
        time.sleep(0.1)
        assert seen == ["7"]
    waiting.join()
    job(0)
    assert seen == ["7", "4,GPU-b", ""]
    with pytest.raises(UserError, match="4 need a GPU each, but there are 3"):
        job(4)


def test_requests_follow_the_size_of_the_job(here):
    def request(kind, *changes):
        workflow = Workflow([write_study(here, *changes)])
        return workflow.request(workflow.of_kind(kind)[0], 8)

    small = request("train")
    assert (small["gpu"], small["runtime"]) == (1, 10)
    large = {"defaults": {"model": {"width": 1024}, "training": {"steps": "1M"}}}
    assert request("train", large)["runtime"] == 720
    assert request("train", large)["mem_mb"] > small["mem_mb"]
    assert "gpu" not in request("train", {"machines": {"gpus": False}})
    assert "gpu" not in request("prepare")
    team = {"defaults": {"nodes": 2, "processes": 4}}
    assert {"gres": "gpu:4", "nodes": 2, "tasks": 2}.items() <= request("train", team).items()
    assert request("translate", team)["gpu"] == request("translate", team)["nodes"] == 1
    for language in ("de", "is"):
        os.truncate(here / f"{language}.tsv", 50_000_000)
    assert request("prepare")["mem_mb"] == 1050


@pytest.mark.parametrize("model", [Transformer(), Transformer(tying="none"), Gru()])
def test_the_estimate_of_a_models_size(model):
    real = sum(weight.numel() for weight in build_model(model, (900, 900)).parameters())
    assert parameters(model, 900) == pytest.approx(real, rel=0.1)


@pytest.mark.parametrize("name", ["cpu", "cuda"])
def test_conda_environments_have_what_steps_import(name):
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    *conda, pip = yaml.safe_load((shipped() / f"envs/{name}.yaml").read_text())["dependencies"]
    assert pip["pip"] == [
        each for each in needed if not each.startswith(("snakemake", "torch", "pip"))
    ]
    assert any(each.startswith("pytorch") for each in conda)


def test_snakemake_rests_while_jobs_run(here):
    write_study(here)
    said = scionmt(here, "run", "overlap", "--cores", "1", "--verbose").text
    assert 5 < said.count("Resources before job selection") <= said.count("Finished jobid") + 1
