"""Record where every result came from, and the time that each kind of job took."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from scionmt.files import digest, read_json, write_json, write_tsv
from scionmt.reporting.data import FORMAT
from scionmt.study.jobs import STORE, passes, read_spec, study_folder
from scionmt.study.specs import SPLITS, SUMMARY, Prepare
from scionmt.study.view_specs import CorpusEntry, Lineage, Provenance


def run(spec: Provenance, folder: Path) -> None:
    out = study_folder(folder)
    record = {
        "format": FORMAT,
        "corpora": {each.name: _corpus(each) for each in spec.corpora},
        "systems": {each.name: _system(each) for each in spec.systems if passes(each.gate)},
    }
    write_json(out / "provenance.json", record)
    kinds = defaultdict(list)
    for job in spec.jobs:
        if (STORE / job / SUMMARY).exists():
            kinds[job.partition("/")[0]].append(read_json(STORE / job / SUMMARY))
    rows = [
        {
            "step": kind,
            "jobs": len(summaries),
            "seconds": round(sum(each["seconds"] for each in summaries), 1),
            "peak_mb": max(each["peak_mb"] for each in summaries),
        }
        for kind, summaries in kinds.items()
    ]
    write_tsv(out / "times.tsv", ["step", "jobs", "seconds", "peak_mb"], rows)


def _corpus(entry: CorpusEntry) -> dict[str, Any]:
    prepared = read_spec(entry.prepared)
    assert isinstance(prepared, Prepare)
    sources = {}
    for (name, _), origin in zip(entry.sources, prepared.origins, strict=True):
        sources[name] = {file.path.name: f"sha256:{file.sha256}" for file in origin.files}
        for download in origin.downloads:
            # Users may delete a download once it is read.
            if (download / SUMMARY).exists():
                sources[name] |= read_json(download / SUMMARY)["files"]
    files = {split: (entry.unseen or entry.prepared) / f"{split}.tsv" for split in SPLITS}
    files |= {f"train: {words}": text / "train.tsv" for words, text in entry.texts}
    return {
        "sources": sources,
        "texts": {name: f"sha256:{digest(path)}" for name, path in files.items()},
    }


def _system(system: Lineage) -> dict[str, Any]:
    return {
        "settings": system.settings,
        "jobs": {"train": system.model.name, "score": system.scores.name},
        "weights": f"sha256:{digest(system.model / 'model/model.safetensors')}",
        "training": read_json(system.model / SUMMARY),
        "scoring": read_json(system.scores / SUMMARY).get("environment"),
    }
