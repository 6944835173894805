"""The look that all figures share."""

import math
from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scionmt.settings.base import short

K = TypeVar("K", bound=Hashable)

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = "osD^vP*X"
SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a user's label is a dollar sign
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


def looks(keys: Iterable[K]) -> dict[K, dict[str, Any]]:
    """A colour and a marker for each key."""
    return {
        key: {
            "color": COLOURS[i % len(COLOURS)],
            "marker": MARKERS[(i + i // len(COLOURS)) % len(MARKERS)],
        }
        for i, key in enumerate(dict.fromkeys(keys))
    }


def panels(
    figure: Figure, count: int, across: int = 4, size: tuple[float, float] = (3.2, 2.9)
) -> list[Axes]:
    across = min(count, across)
    down = math.ceil(count / across)
    figure.set_size_inches(max(5.5, size[0] * across), size[1] * down + 0.5)
    return [figure.add_subplot(down, across, i + 1) for i in range(count)]


def size_axis(axes: Axes, sizes: Iterable[int]) -> None:
    ticks = sorted(set(sizes))
    axes.set_xscale("log")
    axes.set_xticks(ticks, [short(size) for size in ticks])
    axes.minorticks_off()
    axes.set_xlim(ticks[0] / 1.25, ticks[-1] * 1.25)
    axes.set_xlabel("Vocabulary size")


def legend(figure: Figure) -> None:
    """One for all panels, below them."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    longest = max(map(len, entries), default=1)
    across = max(1, int(figure.get_figwidth() / (0.07 * longest + 0.6)))
    figure.set_figheight(figure.get_figheight() + 0.2 * (math.ceil(len(entries) / across) - 1))
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=across)
