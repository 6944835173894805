"""Put a study's verdict, tables and figures on one page."""

from pathlib import Path

from scionmt.reporting.page import save_page
from scionmt.study.jobs import study_folder
from scionmt.study.view_specs import Page


def run(spec: Page, folder: Path) -> None:
    save_page(study_folder(folder))
