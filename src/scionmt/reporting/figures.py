"""Drawing any kind of figure into its PNG and PDF files."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure as Canvas

from scionmt.files import aside
from scionmt.reporting import diagrams, plots
from scionmt.reporting.data import Data
from scionmt.reporting.style import SETTINGS
from scionmt.settings.report import Figure

_KINDS = {
    "scores": plots.scores,
    "overlap": plots.overlap,
    "curves": plots.curves,
    "piece_usage": plots.piece_usage,
    "piece_lengths": plots.piece_lengths,
    "systems": diagrams.systems,
    "vocabularies": diagrams.vocabularies,
}


def save_figure(data: Data, figure: Figure, folder: Path, name: str) -> None:
    with matplotlib.rc_context(SETTINGS):
        canvas = Canvas(figsize=(5.5, 0.6), layout="constrained")
        _KINDS[figure.kind](canvas, data, figure)
        if not canvas.axes:
            canvas.text(0.5, 0.5, "No system belongs in this figure.", ha="center", va="center")
        for ending, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
            with aside(folder / f"{name}.{ending}") as part:
                canvas.savefig(part, dpi=160, metadata=metadata)
