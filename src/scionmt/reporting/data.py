"""A study's TSV files as a table or a figure asks for them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from scionmt.files import Row, read_tsv, read_versioned
from scionmt.settings.base import short
from scionmt.settings.load import check
from scionmt.settings.report import Report, View

K = TypeVar("K")
FORMAT = 1
"""Of a study's TSV and JSON files. The TSV files stay plain, so it stands in tables.json."""
CELL = ("parent", "child", "vocabulary", "variant", "transfer")
_SIZES = ("vocabulary", "parent_size", "child_size")
_WORDS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "meteor": "METEOR", "length": "Length"}


@dataclass(frozen=True)
class Data:
    folder: Path
    only_published: bool = False

    def views(self) -> Report:
        path = self.folder / "views.json"
        stored = read_versioned(path, FORMAT)
        return check(Report, {key: stored.get(key) for key in ("tables", "figures")}, str(path))

    def rows(self, name: str, view: View) -> list[Row]:
        return select(map(described, read_tsv(self.folder / f"{name}.tsv")), view)

    def published(self, kind: str) -> list[Row]:
        """The published `scores` or `corpora`, if the study has any."""
        path = self.folder / f"published_{kind}.tsv"
        return read_tsv(path) if path.exists() else []

    def scores(self, view: View) -> list[Row]:
        """Test scores unless the view says otherwise, with any published one as `published`."""
        systems = {values(row, CELL): row for row in read_tsv(self.folder / "systems.tsv")}
        published = [{"split": "test"} | row for row in self.published("scores")]
        identity = (*CELL, "direction", "split", "metric")
        if self.only_published:
            rows = [row for row in published if values(row, CELL) in systems]
        else:
            theirs = {values(row, identity): row["score"] for row in published}
            ours = read_tsv(self.folder / "summary.tsv")
            rows = [row | {"published": theirs.get(values(row, identity), "")} for row in ours]
        rows.sort(key=lambda row: bool(row["child"]))  # parents first, so that children end a table
        rows = [described(systems.get(values(row, CELL), {}) | row) for row in rows]
        return select(
            (row for row in rows if "split" in view.where or row["split"] == "test"), view
        )


def values(row: Row, columns: Iterable[str]) -> tuple[str, ...]:
    return tuple(row.get(column, "") for column in columns)


def grouped(rows: Iterable[Row], key: Callable[[Row], K]) -> dict[K, list[Row]]:
    groups: dict[K, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def select(rows: Iterable[Row], view: View) -> list[Row]:
    """The rows that the view's `where` lets through. It ignores columns that they lack."""
    return [
        row
        for row in rows
        if all(
            column not in row or row[column] in allowed or plain(column, row[column]) in allowed
            for column, allowed in view.where.items()
        )
    ]


def plain(column: str, value: str) -> str:
    return short(int(value)) if column in _SIZES and value else value


def shown(view: View, column: str, value: str) -> str:
    """A value as the reader sees it."""
    value = plain(column, value)
    if column == "direction":
        return view.labels.get(value, value.replace("-", "→"))
    return view.labels.get(value, _WORDS.get(value, value) if column == "metric" else value)


def heading(view: View, column: str) -> str:
    return view.labels.get(column, column.replace("_", " ").capitalize())


def described(row: Row) -> Row:
    """With the column `method`, if the row is about a system."""
    if "transfer" not in row:
        return row
    parent, transfer = row["parent"], row["transfer"]
    method = {
        "none": f"parent {parent}",
        "scratch": "scratch",
        "joint": f"joint with {parent}",
        "copy": "copied source",
    }.get(transfer, f"{transfer} from {parent}")
    return {"parent_size": "", "child_size": ""} | row | {"method": method}
