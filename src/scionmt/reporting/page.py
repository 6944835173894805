"""report.html: one page that needs no other file and no network."""

import base64
import textwrap
from pathlib import Path
from typing import Any

import jinja2

from scionmt.files import Row, read_json, write_text
from scionmt.reporting.data import Data, grouped, plain, shown
from scionmt.reporting.judgements import verdict
from scionmt.reporting.tables import make_table
from scionmt.settings.report import Table, View

# The page has these whether or not the study asks for them as files.
_OWN = {
    "gains": "What each system gains on the test set.",
    "halving": "Weak systems were stopped early.",
    "twins": "Templates inflate scores. The column without a twin says more about new text.",
    "cleaning": "Pairs dropped at each step.",
    "time": "",
}


def save_page(folder: Path) -> None:
    data = Data(folder)
    views, provenance = data.views(), read_json(folder / "provenance.json")
    verdicts = [verdict(row, folder.name) for row in data.rows("verdict", View())]
    paragraphs = ["\n".join([head, *map(_wrapped, lines)]) + "\n" for head, lines in verdicts]
    write_text(folder / "verdict.txt", "\n".join(paragraphs))
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("scionmt.reporting", "."), autoescape=True
    )
    page = templates.get_template("page.html").render(
        study=folder.name,
        verdicts=verdicts,
        maps=list(
            map(_heat_map, grouped(data.rows("gains", View()), lambda r: r["child"]).values())
        ),
        own={
            kind: make_table(
                data, Table.model_validate({"kind": kind, "caption": caption})
            ).for_page()
            for kind, caption in _OWN.items()
        },
        tables={
            name: read_json(folder / "tables" / f".{name}.json")
            for name, table in views.tables.items()
            if table.kind not in _OWN or table.where
        },
        figures={
            name: (
                figure.caption,
                base64.b64encode((folder / "figures" / f"{name}.png").read_bytes()).decode(),
            )
            for name, figure in views.figures.items()
        },
        samples=read_json(folder / "samples.json"),
        provenance=provenance,
        machines=dict.fromkeys(map(_machine, provenance["systems"].values())),
    )
    write_text(folder / "report.html", page)


def _machine(system: dict[str, Any]) -> str:
    if not (used := system["training"].get("environment")):
        return "Some models were trained by a release that did not record its machine."
    packages = ", ".join(
        f"{name} {used['packages'][name]}" for name in ("scionmt", "python", "torch")
    )
    return f"Trained on {used['gpu'] or used['processor']}, with {packages}."


def _wrapped(line: str) -> str:
    return textwrap.fill(
        line, 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
    )


def _heat_map(rows: list[Row]) -> dict[str, Any]:
    """One child's test scores. `rows` has its best on dev first."""
    scores = [float(row["test"]) * (-1 if row["metric"] == "ter" else 1) for row in rows]
    low, span = min(scores), max(3, max(scores) - min(scores))  # noise should not fill the scale
    sizes = sorted({row["vocabulary"] for row in rows}, key=int)
    lines: dict[str, dict[str, Any]] = {}
    for row, score in zip(rows, scores, strict=True):
        name = ", ".join(filter(None, [row["method"], row["variant"]]))
        lines.setdefault(name, {})[row["vocabulary"]] = {
            "score": f"{float(row['test']):.1f}",
            "heat": round((score - low) / span, 2),
            "best": row is rows[0],
        }
    return {
        "child": rows[0]["child"],
        "metric": shown(View(), "metric", rows[0]["metric"]),
        "sizes": [plain("vocabulary", size) for size in sizes],
        "lines": {name: [cells.get(size) for size in sizes] for name, cells in lines.items()},
    }
