"""Draw again, from the published numbers alone, each table and figure that has any."""

from pathlib import Path

from scionmt.errors import UserError
from scionmt.files import write_lines
from scionmt.reporting.data import Data
from scionmt.steps.draw import draw
from scionmt.study.jobs import study_folder
from scionmt.study.view_specs import Published


def run(spec: Published, folder: Path) -> None:
    out, drawn = study_folder(folder), []
    data = Data(out, only_published=True)
    for each in spec.views:
        view = each.table or each.figure
        assert view
        # A table that shows p alone has nothing to show here.
        if view.kind == "corpora" or (data.scores(view) and getattr(view, "spread", ()) != ("p",)):
            draw(each, data, out / "published")
            drawn.append(f"- {each.name}")
    if not drawn:
        raise UserError("report.published gives no number for any table or figure of this study")
    write_lines(
        out / "published/README.md", ["Drawn from published numbers, not ours:", "", *drawn]
    )
