"""Weights on disk, as safetensors."""

from collections.abc import Sequence
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from scionmt.errors import UserError
from scionmt.files import aside

Tensors = dict[str, Tensor]


def save_tensors(path: Path, tensors: Tensors, notes: dict[str, str] | None = None) -> None:
    with aside(path) as part:
        part.write_bytes(save(tensors, notes))


def load_tensors(path: Path) -> Tensors:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise UserError(f"{path}: damaged weights: {error}") from None


def average(paths: Sequence[Path]) -> Tensors:
    total = {name: tensor.clone() for name, tensor in load_tensors(paths[0]).items()}
    for path in paths[1:]:
        for name, tensor in load_tensors(path).items():
            total[name] += tensor
    return {name: tensor.div_(len(paths)) for name, tensor in total.items()}
