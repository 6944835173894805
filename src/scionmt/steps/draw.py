"""Make one table or figure."""

from pathlib import Path

from scionmt.reporting.data import Data
from scionmt.study.jobs import study_folder
from scionmt.study.view_specs import Draw


def run(spec: Draw, folder: Path) -> None:
    out = study_folder(folder)
    draw(spec, Data(out), out / ("tables" if spec.table else "figures"))


def draw(spec: Draw, data: Data, folder: Path) -> None:
    # A table need not wait for matplotlib to load.
    if spec.table:
        from scionmt.reporting.tables import make_table

        make_table(data, spec.table).save(folder, spec.name)
    elif spec.figure:
        from scionmt.reporting.figures import save_figure

        save_figure(data, spec.figure, folder, spec.name)
