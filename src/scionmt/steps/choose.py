"""Keep the entrants with the best dev chrF."""

from pathlib import Path
from typing import Any

from scionmt.files import read_json
from scionmt.study.jobs import passes
from scionmt.study.specs import SUMMARY, Choose


def run(spec: Choose, folder: Path) -> dict[str, Any]:
    scores = {
        each.name: read_json(each.trial / SUMMARY)["chrf"]
        for each in spec.entrants
        if passes(each.gate)
    }
    return {"chrf": scores, "kept": sorted(scores, key=lambda name: -scores[name])[: spec.keep]}
