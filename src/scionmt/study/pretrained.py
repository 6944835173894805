"""Parents that exist already: one of our models, or an OPUS-MT model by folder or by name."""

import re
from pathlib import Path

from scionmt.errors import UserError
from scionmt.settings.card import Card
from scionmt.settings.study import Study
from scionmt.study import specs
from scionmt.study.corpora import Add
from scionmt.study.jobs import local_file

_CODECS = [f"{side}/{name}" for side in ("source", "target") for name in specs.Count.outputs]
_OURS = ("model.json", "model.safetensors", "seen.npy", *_CODECS)
# Of each group the first that exists is used. A group with an empty name may be missing.
MARIAN = (
    ("config.json",),
    ("vocab.json",),
    ("source.spm",),
    ("target.spm",),
    ("model.safetensors", "pytorch_model.bin"),
    ("tokenizer_config.json", ""),
    ("target_vocab.json", ""),
)


def is_ours(model: str) -> bool:
    return Path(model, "model.json").exists()


def model_files(model: str, key: str) -> list[str]:
    """The files to take from a model's folder; none for a name on Hugging Face."""
    folder = Path(model)
    if not folder.is_dir():
        if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model):
            return []
        raise UserError(
            f"{key}: '{model}' is no folder, and no name like Helsinki-NLP/opus-mt-de-en"
        )
    if is_ours(model):
        if Card.load(folder).exported:
            raise UserError(f"{key}: {model} is an export. Name the model that it was made from.")
        return list(_OURS)
    found = [next((name for name in group if (folder / name).exists()), None) for group in MARIAN]
    if None in found:
        raise UserError(
            f"{key}: {model} has no model.json of ours, and no "
            f"{MARIAN[found.index(None)][0]} of MarianMT's"
        )
    return list(filter(None, found))


def adopt(parent: str, model: str, study: Study, add: Add) -> Path:
    key = f"parents.{parent}.pretrained"
    files = {name: local_file(Path(model, name), key) for name in model_files(model, key)}
    fetch = specs.Download(subject=key, hub=model, mirrors=study.mirrors)
    download = None if files else add(model.replace("/", "_"), fetch)
    return add("parent", specs.Adopt(subject=key, files=files, download=download))
