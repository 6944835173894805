"""List a study's systems."""

from pathlib import Path

from scionmt.files import write_tsv
from scionmt.study.jobs import study_folder
from scionmt.study.specs import Design


def run(spec: Design, folder: Path) -> None:
    write_tsv(study_folder(folder) / "systems.tsv", list(spec.systems[0]), spec.systems)
