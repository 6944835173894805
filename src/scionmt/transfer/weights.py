"""Carrying weights and optimiser moments over to another vocabulary (Defauw et al., 2.3.3)."""

from collections.abc import Mapping

import torch
from torch import Tensor

from scionmt.nmt.checkpoints import Tensors
from scionmt.nmt.model import VOCABULARY_TENSORS, Side
from scionmt.settings.system import Method
from scionmt.transfer.merged import Origins


def inherit_weights(
    parent: Tensors, fresh: Tensors, origins: Mapping[Side, Origins], method: Method
) -> Tensors:
    """`fresh` is the child as it would start from scratch; its rows serve the new pieces."""
    child = dict(parent)
    for name, side in VOCABULARY_TENSORS.items():
        if name in parent:
            new = fresh[name].clone() if method.new_rows == "random" else fresh[name] * 0
            child[name] = _inherit_rows(parent[name], new, origins[side])
    return child


def inherit_moments(parent: Tensors, origins: Mapping[Side, Origins]) -> Tensors:
    """`parent` is an optimiser's state, with names such as `output_bias/exp_avg`."""
    child = dict(parent)
    for key, moment in parent.items():
        if (side := VOCABULARY_TENSORS.get(key.split("/")[0])) and moment.ndim:
            zeros = moment.new_zeros(len(origins[side]), *moment.shape[1:])
            child[key] = _inherit_rows(moment, zeros, origins[side])
    return child


def _inherit_rows(parent: Tensor, child: Tensor, origins: Origins) -> Tensor:
    shared = [(row, old) for row, old in enumerate(origins) if old is not None]
    rows, old_rows = torch.tensor(shared, dtype=torch.long).view(-1, 2).T
    child[rows] = parent[old_rows]
    return child
