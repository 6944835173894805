"""List a study's systems, and the tables and figures that show them."""

from pathlib import Path

from scionmt.files import write_json, write_tsv
from scionmt.reporting.data import FORMAT
from scionmt.study.jobs import study_folder
from scionmt.study.view_specs import Design


def run(spec: Design, folder: Path) -> None:
    out = study_folder(folder)
    write_tsv(out / "systems.tsv", list(spec.systems[0]), spec.systems)
    views = spec.model_dump(mode="json", include={"tables", "figures"})
    write_json(out / "views.json", {"format": FORMAT, **views})
