"""Tabulate the vocabularies: their sizes, their overlap and their use by each language."""

from pathlib import Path
from typing import Any

from scionmt.files import read_json, write_tsv
from scionmt.study.jobs import study_folder
from scionmt.study.specs import SUMMARY
from scionmt.study.view_specs import Vocabularies

_COLUMNS = {
    "vocabularies": ["reached", "entries", "pieces", "left_out"],
    "overlap": ["parent_pieces", "child_pieces", "shared"],
    "piece_usage": ["languages", "pieces"],
    "piece_lengths": ["language", "characters", "pieces"],
}


def run(spec: Vocabularies, folder: Path) -> None:
    tables: dict[str, list[dict[str, Any]]] = {name: [] for name in _COLUMNS}
    for entry in spec.entries:
        labels = {**entry.labels, "side": entry.side, "key": entry.vocabulary.name}
        summary = read_json(entry.vocabulary / SUMMARY)
        tables["vocabularies"].append(labels | summary)
        if entry.merged:
            tables["overlap"].append(labels | read_json(entry.merged / SUMMARY))
        for languages, pieces in summary["usage"].items():
            tables["piece_usage"].append(labels | {"languages": languages, "pieces": pieces})
        for language, lengths in summary["lengths"].items():
            tables["piece_lengths"].append(labels | {"language": language} | lengths)
    for name, rows in tables.items():
        columns = [*spec.entries[0].labels, "side", "key", *_COLUMNS[name]]
        write_tsv(study_folder(folder) / f"{name}.tsv", columns, rows)
