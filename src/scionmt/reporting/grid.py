"""A finished table, and its Markdown, LaTeX and TSV forms. Every cell stays text in each."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tabulate import LATEX_ESCAPE_RULES, tabulate

from scionmt.files import Row, write_json, write_text, write_tsv

_LATEX = LATEX_ESCAPE_RULES | {
    "→": r"$\rightarrow$",
    "⇒": r"$\Rightarrow$",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
}


@dataclass(frozen=True)
class Grid:
    caption: str
    header: list[str]
    rows: list[list[str]]
    labels: int
    """How many columns name a row. The others are set to the right."""
    notes: list[str] = field(default_factory=list)

    def save(self, folder: Path, name: str) -> None:
        write_text(folder / f"{name}.md", self.markdown())
        write_text(folder / f"{name}.tex", self._latex())
        header = [_inert(cell) for cell in self.header]
        write_tsv(
            folder / f"{name}.tsv",
            header,
            (dict(zip(header, map(_inert, row), strict=True)) for row in self.rows),
        )
        write_json(folder / f".{name}.json", self.for_page())

    def for_page(self) -> dict[str, Any]:
        return asdict(self) | {"rows": self._sparse()}

    def _sparse(self) -> list[list[str]]:
        """The rows, without the leading labels that repeat those of the row above."""
        return [
            [
                "" if i < self.labels - 1 and row[: i + 1] == above[: i + 1] else cell
                for i, cell in enumerate(row)
            ]
            for above, row in zip([[], *self.rows], self.rows, strict=False)
        ]

    def markdown(self) -> str:
        header, *rows = (
            [_unmarked(cell) for cell in row] for row in (self.header, *self._sparse())
        )
        sides = (
            ["left" if i < self.labels else "right" for i in range(len(header))] if rows else None
        )
        table = tabulate(rows, header, "pipe", disable_numparse=True, colalign=sides)
        return (
            "\n\n".join(filter(None, [_unmarked(self.caption), table, *map(_unmarked, self.notes)]))
            + "\n"
        )

    def _latex(self) -> str:
        header, *rows = (
            " & ".join(map(_escaped, row)) + r" \\" for row in (self.header, *self._sparse())
        )
        columns = "l" * self.labels + "r" * (len(self.header) - self.labels)
        lines = [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}\centering",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            rf"\caption{{{_escaped(' '.join([self.caption, *self.notes]))}}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


Columns = Mapping[str, Callable[[Row], str]]


def listing(
    caption: str, rows: Sequence[Row], labels: Columns, numbers: Columns, notes: Iterable[str] = ()
) -> Grid:
    """A line for each row. A column that would be empty is left out."""
    labels, numbers = (
        {name: cell for name, cell in columns.items() if not rows or any(map(cell, rows))}
        for columns in (labels, numbers)
    )
    cells = [[cell(row) for cell in (*labels.values(), *numbers.values())] for row in rows]
    return Grid(caption, [*labels, *numbers], cells, len(labels), list(notes))


def _escaped(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))


def _unmarked(text: str) -> str:
    return re.sub(
        r"[\\|<&*`$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])\(", r"\\\g<0>", " ".join(text.split())
    )


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if re.match(r"[=+@]|-\D", cell) else cell
