import os
import subprocess
import sys
import zipfile

from tests.toys import ROOT, scionmt, write_study


def test_the_wheel_runs_a_study_away_from_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    where = [sys.executable, "-c", "from scionmt.files import shipped; print(shipped())"]
    assert subprocess.check_output(where, env=environment, text=True).strip() == str(
        tmp_path / "site/scionmt/shipped"
    )

    report = {"figures": {"curves": {"kind": "curves"}}, "tables": {"scores": {}}}
    write_study(tmp_path, {"grids": [{"vocabularies": 40, "parents": []}], "report": report})
    scionmt(tmp_path, "run", env=environment)
    assert "copied source" in (tmp_path / "results/toy/report.html").read_text()
