"""Bring a parent that exists already into the store, in our own format."""

import shutil
from pathlib import Path
from typing import Any

from scionmt.corpus.fingerprints import key_set, save_keys
from scionmt.settings.card import Card
from scionmt.steps.download import downloaded
from scionmt.steps.prepare import check_unchanged
from scionmt.study.specs import Adopt


def run(spec: Adopt, folder: Path) -> dict[str, Any]:
    model = folder / "model"
    files = {name: file.path for name, file in spec.files.items()}
    if spec.download:
        files = {path.name.partition(".")[2]: path for path in downloaded(spec.download)}
    if "model.json" in files:
        for name, path in files.items():
            (model / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, model / name)
        data = "Test sentences that it has seen are left out."
    else:
        _convert(files, model)
        data = "Its training data is unknown, and may hold the test sentences."
    check_unchanged(spec.files.values())
    shutil.copyfile(model / "seen.npy", folder / "seen.npy")
    card = Card.load(model)
    serves = ", ".join("→".join(direction) for direction in card.directions)
    return {"schedule_steps": card.steps, "note": f"was trained elsewhere, for {serves}. {data}"}


def _convert(files: dict[str, Path], model: Path) -> None:
    from scionmt.nmt.checkpoints import save_tensors
    from scionmt.transfer.marian import Marian

    marian = Marian(files)
    save_tensors(model / "model.safetensors", marian.weights())
    marian.source.save(model / "source")
    marian.target.save(model / "target")
    save_keys(model / "seen.npy", key_set([]))
    unknown = {"pairs": 0, "steps": 0, "dev_loss": 0, "inherited": False, "longest_source": 500}
    card = {"model": marian.settings, "tags": "none", "directions": [marian.direction], **unknown}
    Card.model_validate(card).save(model)
