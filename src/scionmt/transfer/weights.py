"""Carrying weights and optimiser moments over to another vocabulary (Defauw et al., 2.3.3)."""

from collections.abc import Mapping

import torch
from scipy.sparse import csr_array
from torch import Tensor

from scionmt.nmt.checkpoints import Tensors
from scionmt.nmt.model import VOCABULARY_TENSORS, Side

Blends = Mapping[Side, csr_array]


def inherit_weights(parent: Tensors, fresh: Tensors, blends: Blends) -> Tensors:
    """`fresh` has the values for the rows that a blend leaves empty."""
    child = dict(parent)
    for name, side in VOCABULARY_TENSORS.items():
        if name in parent:
            child[name] = _blended(parent[name], fresh[name].clone(), blends[side])
    return child


def inherit_moments(parent: Tensors, blends: Blends) -> Tensors:
    """`parent` is an optimiser's state, with names such as `output_bias/exp_avg`."""
    child = dict(parent)
    for key, moment in parent.items():
        if (side := VOCABULARY_TENSORS.get(key.split("/")[0])) and moment.ndim:
            zeros = moment.new_zeros(blends[side].shape[0], *moment.shape[1:])
            child[key] = _blended(moment, zeros, blends[side])
    return child


def _blended(parent: Tensor, child: Tensor, blend: csr_array) -> Tensor:
    filled = torch.from_numpy(blend.sum(1) > 0)
    child[filled] = torch.from_numpy(blend @ parent.numpy()).to(child.dtype)[filled]
    return child
