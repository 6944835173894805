"""Figures of measurements."""

from collections.abc import Iterable
from typing import Any

from matplotlib.figure import Figure as Canvas

from scionmt.files import Row
from scionmt.reporting.data import Data, grouped, plain, shown
from scionmt.reporting.style import COLOURS, MARKERS, legend, looks, panels, size_axis
from scionmt.reporting.tables import owner
from scionmt.settings.report import Figure


def _joined(parts: Iterable[str]) -> str:
    return ", ".join(filter(None, parts))


def _series(figure: Figure, row: Row) -> str:
    variant = shown(figure, "variant", row["variant"]) if row["variant"] else ""
    return _joined([shown(figure, "method", row["method"]), variant])


def _by_size(rows: list[Row]) -> tuple[list[int], list[Row]]:
    rows = sorted(rows, key=lambda row: int(row["vocabulary"]))
    return [int(row["vocabulary"]) for row in rows], rows


def scores(canvas: Canvas, data: Data, figure: Figure) -> None:
    rows = data.scores(figure)
    if "transfer" not in figure.where and any(row["child"] for row in rows):
        rows = [row for row in rows if row["child"]]
    metric = str(figure.metric or (rows[0]["metric"] if rows else ""))
    rows = [row for row in rows if row["metric"] == metric]
    trained = [row for row in rows if row["transfer"] != "copy"]
    if not trained:
        return
    styles = looks(_series(figure, row) for row in trained)

    def panel(row: Row) -> tuple[str, ...]:
        return row["child"] or row["parent"], row.get("corpus", ""), row["direction"], row["split"]

    groups = grouped(trained, panel)
    directions = [key[2] for key in groups]
    for axes, (key, group) in zip(panels(canvas, len(groups)), groups.items(), strict=True):
        for name, series in grouped(group, lambda row: _series(figure, row)).items():
            sizes, series = _by_size(series)
            errors = [float(row.get("s_sel") or 0) for row in series]
            axes.errorbar(
                sizes,
                [float(row["score"]) for row in series],
                errors,
                label=name,
                capsize=2,
                **styles[name],
            )
            if published := [
                (int(row["vocabulary"]), float(row["published"]))
                for row in series
                if row.get("published")
            ]:
                axes.plot(
                    *zip(*published, strict=True),
                    ":",
                    fillstyle="none",
                    label=f"{name}, published",
                    **styles[name],
                )
        for row in rows:
            if row["transfer"] == "copy" and panel(row) == key:
                axes.axhline(
                    float(row["score"]),
                    color="grey",
                    linestyle="--",
                    linewidth=1,
                    label=row["method"],
                )
        size_axis(axes, (int(row["vocabulary"]) for row in group))
        axes.set_title(
            _joined([shown(figure, "direction", key[2]), key[0] * (directions.count(key[2]) > 1)])
        )
        axes.set_ylabel(
            f"{shown(figure, 'metric', metric)}, {'published' if data.only_published else key[3]}"
        )
    legend(canvas)


def overlap(canvas: Canvas, data: Data, figure: Figure) -> None:
    if not (rows := data.rows("overlap", figure)):
        return
    groups = grouped(
        rows,
        lambda row: _joined(
            [row["child"], _series(figure, row), row["side"].removeprefix("joint")]
        ),
    )
    styles = looks(groups)
    count, share = panels(canvas, 2)
    for name, series in groups.items():
        sizes, series = _by_size(series)
        count.plot(sizes, [int(row["shared"]) for row in series], label=name, **styles[name])
        share.plot(
            sizes,
            [100 * int(row["shared"]) / int(row["child_pieces"]) for row in series],
            **styles[name],
        )
    for axes, label in (
        (count, "Pieces shared with the parent"),
        (share, "% of the child's pieces"),
    ):
        size_axis(axes, (int(row["vocabulary"]) for row in rows))
        axes.set_ylabel(label)
        axes.set_ylim(0, 1.1 * axes.dataLim.y1 or 1)
    legend(canvas)


def curves(canvas: Canvas, data: Data, figure: Figure) -> None:
    if not (rows := data.rows("curves", figure)):
        return
    styles = looks(_series(figure, row) for row in sorted(rows, key=lambda row: not row["child"]))
    # Loss a token compares only between models with the same vocabulary size.
    groups = grouped(rows, lambda row: (row["child"] or "parents", int(row["vocabulary"])))
    across = max(
        len({size for _, size in groups}), 3 if len({size for _, size in groups}) == 1 else 1
    )
    keys = sorted(groups, key=lambda key: (key[0] == "parents", key))
    for axes, key in zip(panels(canvas, len(keys), min(across, 4), (3.2, 2.4)), keys, strict=True):
        for curve in grouped(groups[key], lambda row: row["system"]).values():
            name = _series(figure, curve[0])
            points = [(int(row["step"]), float(row["dev_loss"])) for row in curve]
            axes.plot(*zip(*points, strict=True), label=name, markersize=3, **styles[name])
        axes.set(
            title=f"{key[0]}, {plain('vocabulary', str(key[1]))}",
            xlabel="Step",
            ylabel="Dev loss, nats a token",
        )
    legend(canvas)


def _source_vocabularies(data: Data, name: str, figure: Figure) -> dict[str, list[Row]]:
    """Each distinct source vocabulary's rows, under a title."""
    rows = [row for row in data.rows(name, figure) if row["side"] != "target"]
    titled = {}
    for group in grouped(rows, lambda row: row["key"]).values():
        first = group[0]
        who = shown(figure, "variant", first["variant"]) if first["variant"] else ""
        size = plain("vocabulary", first["vocabulary"])
        title = _joined([who or owner(first), size])
        title = _joined([owner(first), who, size]) if title in titled else title
        titled[title] = list(
            {row.get("languages") or row["language"]: row for row in group}.values()
        )
    return titled


def piece_usage(canvas: Canvas, data: Data, figure: Figure) -> None:
    if not (groups := _source_vocabularies(data, "piece_usage", figure)):
        return
    height = max(2.6, 0.2 * max(map(len, groups.values())) + 0.8)
    most = max(int(row["pieces"]) for rows in groups.values() for row in rows)
    for axes, (title, rows) in zip(
        panels(canvas, len(groups), 3, (3.4, height)), groups.items(), strict=True
    ):
        rows.sort(key=lambda row: (row["languages"].count("+"), row["languages"]), reverse=True)
        names = [row["languages"] + " only" * ("+" not in row["languages"]) for row in rows]
        colours = [COLOURS[row["languages"].count("+") % len(COLOURS)] for row in rows]
        axes.bar_label(
            axes.barh(names, [int(row["pieces"]) for row in rows], color=colours),
            fmt="{:,.0f}",
            padding=2,
        )
        axes.set(title=title, xlabel="Pieces of the vocabulary", xlim=(0, 1.25 * most))


def piece_lengths(canvas: Canvas, data: Data, figure: Figure) -> None:
    if not (groups := _source_vocabularies(data, "piece_lengths", figure)):
        return
    (axes,) = panels(canvas, 1, size=(6.0, 4.0))
    styles = looks(sorted(row["language"] for rows in groups.values() for row in rows))
    for language, style in styles.items():
        axes.plot([], [], linewidth=6, color=style["color"], label=language)
    for number, (title, rows) in enumerate(groups.items()):
        marker: dict[str, Any] = {
            "marker": MARKERS[number % len(MARKERS)],
            "fillstyle": ("full", "none")[number // len(MARKERS) % 2],
        }
        axes.plot([], [], linestyle="", color="grey", label=title, **marker)
        for row in rows:
            axes.plot(
                float(row["pieces"]), float(row["characters"]), **styles[row["language"]] | marker
            )
    axes.set(xlabel="Pieces a sentence", ylabel="Characters a piece")
    legend(canvas)
