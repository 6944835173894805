"""Figures of a study's design, drawn from its list of systems."""

from itertools import pairwise
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from scionmt.files import Row
from scionmt.reporting.data import Data, grouped, plain, values
from scionmt.settings.report import Figure

Place = tuple[float, float]
_ALONE = {"scratch": "Baseline", "joint": "Joint model"}
_FILL = {"parent": "#CFE5F3", "child": "#FBE0CC", "other": "#EDEDED"}


def _board(canvas: Canvas, columns: int, rows: float) -> Axes:
    canvas.set_size_inches(2.3 * columns, 0.85 * rows + 0.2)
    axes = canvas.add_subplot(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
    axes.set_axis_off()
    return axes


def _box(axes: Axes, place: Place, text: str, role: str) -> Any:
    frame = {"boxstyle": "round,pad=0.5", "facecolor": _FILL[role], "edgecolor": "#555555"}
    return axes.text(*place, text, ha="center", va="center", bbox=frame)


def _arrow(axes: Axes, start: Any, end: Any, words: str = "") -> None:
    (x0, y0), (x1, y1) = start.get_position(), end.get_position()
    style = {
        "arrowstyle": "-|>",
        "color": "#555555",
        "patchA": start.get_bbox_patch(),
        "patchB": end.get_bbox_patch(),
    }
    axes.annotate("", (x1, y1), (x0, y0), arrowprops=style, zorder=4)
    if words:
        frame = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.text(
            (x0 + x1) / 2,
            (y0 + y1) / 2,
            words,
            ha="center",
            va="center",
            fontsize=8,
            bbox=frame,
            zorder=5,
        )


def _languages(row: Row, *sides: str) -> str:
    codes = [code for side in sides for code in row[f"{side}_languages"].split()]
    return ", ".join(reversed(dict.fromkeys(reversed(codes))))


def _sizes(rows: list[Row]) -> str:
    return ", ".join(
        plain("vocabulary", size) for size in sorted({row["vocabulary"] for row in rows}, key=int)
    )


def systems(canvas: Canvas, data: Data, figure: Figure) -> None:
    """Parents on the left, their children on the right, and lone models below."""
    rows = data.rows("systems", figure)
    families = grouped(
        (row for row in rows if row["inherits"] or row["transfer"] == "none"),
        lambda row: _languages(row, "parent"),
    )
    children = {
        parent: grouped(
            (row for row in group if row["inherits"]),
            lambda row: (_languages(row, "child"), row["transfer"]),
        )
        for parent, group in families.items()
    }
    alone = grouped(
        (row for row in rows if row["transfer"] in _ALONE),
        lambda row: _ALONE[row["transfer"]] + "\n" + _languages(row, "parent", "child"),
    )
    if not rows:
        return
    axes = _board(
        canvas, 3, sum(max(1, len(each)) for each in children.values()) + (len(alone) + 2) // 3
    )
    line = 0
    for parent, group in families.items():
        lines = max(1, len(children[parent]))
        start = _box(
            axes, (0, line + (lines - 1) / 2), f"Parent\n{parent}\n{_sizes(group)}", "parent"
        )
        for number, ((child, transfer), each) in enumerate(children[parent].items()):
            end = _box(axes, (2, line + number), f"Child\n{child}\n{_sizes(each)}", "child")
            _arrow(axes, start, end, f"{transfer} transfer")
        line += lines
    for number, (title, group) in enumerate(alone.items()):
        _box(axes, (number % 3, line + number // 3), f"{title}\n{_sizes(group)}", "other")


def vocabularies(canvas: Canvas, data: Data, figure: Figure) -> None:
    """For each kind of transfer, the way from text to sub-word model, vocabulary and model."""
    rows = [row for row in data.rows("systems", figure) if row["inherits"]]
    groups = grouped(
        rows, lambda row: values(row, ("parent_languages", "child_languages", "inherits", "scheme"))
    )
    if not groups:
        return
    axes = _board(canvas, 4, 2.6 * len(groups))
    for number, group in enumerate(groups.values()):
        row, top = group[0], 2.6 * number
        scheme = (
            f"BPE\n{_sizes(group)} merges"
            if row["scheme"] == "bpe"
            else f"SentencePiece\n{_sizes(group)} pieces"
        )
        if row["inherits"] == "child":
            ends = [
                _chain(
                    axes,
                    top + line,
                    side,
                    [
                        f"{side.capitalize()}'s text\n{_languages(row, side)}",
                        scheme,
                        f"Vocabulary V{side[0]}",
                        f"{side.capitalize()} model",
                    ],
                )
                for side, line in (("parent", 0), ("child", 1.5))
            ]
            _arrow(
                axes,
                ends[0][-2],
                ends[1][-2],
                "in both: row inherited\nonly in Vc: new row\nonly in Vp: dropped",
            )
            _arrow(axes, ends[0][-1], ends[1][-1], "all other weights")
        else:
            both = f"Text\n{_languages(row, 'parent', 'child')}"
            boxes = _chain(axes, top, "parent", [both, scheme, "One vocabulary", "Parent model"])
            child = _box(axes, (3, top + 1.5), "Child model", "child")
            _arrow(axes, boxes[-2], child)
            _arrow(axes, boxes[-1], child, "all weights")


def _chain(axes: Axes, line: float, role: str, texts: list[str]) -> list[Any]:
    boxes = [_box(axes, (column, line), text, role) for column, text in enumerate(texts)]
    for start, end in pairwise(boxes):
        _arrow(axes, start, end)
    return boxes
