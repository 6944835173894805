"""report.html: one page that needs no other file and no network."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from scionmt.files import read_json, write_text


def save_page(folder: Path, tables: Sequence[str], figures: Mapping[str, str]) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("scionmt.reporting", "."), autoescape=True
    )
    page = templates.get_template("page.html").render(
        study=folder.name,
        tables={name: read_json(folder / "tables" / f".{name}.json") for name in tables},
        figures={
            name: (
                caption,
                base64.b64encode((folder / "figures" / f"{name}.png").read_bytes()).decode(),
            )
            for name, caption in figures.items()
        },
    )
    write_text(folder / "report.html", page)
