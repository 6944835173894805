"""What the trainer, the search and transfer need from any architecture."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal, Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from scionmt.nmt.packing import Packed

Side = Literal["source", "target"]

# The vocabulary-sized tensors, and the vocabulary that indexes each. Tied ones are stored under
# the first of their names.
VOCABULARY_TENSORS: dict[str, Side] = {
    "target_embedding": "target",
    "source_embedding": "source",
    "output_weight": "target",
    "output_bias": "target",
}


class Decoding(Protocol):
    """The decoder's state for B sentences with K hypotheses each."""

    def step(self, tokens: Tensor) -> Tensor:
        """Read one token for each hypothesis, (B, K); give the output layer's input, (B * K, d)."""

    def keep(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        """Go on with these rows of the B * K, and, if some are finished, these of the B."""


class TranslationModel(nn.Module, ABC):
    def __init__(
        self, sizes: tuple[int, int], width: int, tying: str, init: Callable[[Tensor], Tensor]
    ) -> None:
        super().__init__()

        def matrix(rows: int) -> nn.Parameter:
            return nn.Parameter(init(torch.empty(rows, width)))

        self.target_embedding = matrix(sizes[1])
        self.source_embedding = self.target_embedding if tying == "all" else matrix(sizes[0])
        self.output_weight = matrix(sizes[1]) if tying == "none" else self.target_embedding
        self.output_bias = nn.Parameter(torch.zeros(sizes[1]))

    @abstractmethod
    def forward(self, source: Packed, target: Packed) -> Tensor:
        """The output layer's input for each row of `target`, (N, d)."""

    @abstractmethod
    def start(self, source: Packed) -> Decoding:
        """Encode the source, ready for the first step with one hypothesis a sentence."""

    @property
    def device(self) -> torch.device:
        return self.output_bias.device

    def look_up(self, ids: Tensor, embedding: Tensor) -> Tensor:
        # A matrix that is also the output layer has a dense gradient already; adding a few rows to
        # it spares the CPU two more of that size.
        return F.embedding(ids, embedding, sparse=embedding is self.output_weight and ids.is_cpu)

    def weights(self) -> dict[str, Tensor]:
        """A copy of each weight on the CPU, tied ones once."""
        return {name: p.detach().to("cpu", copy=True) for name, p in self.named_parameters()}

    @torch.no_grad()
    def load_weights(self, weights: dict[str, Tensor]) -> None:
        shapes = {name: p.shape for name, p in self.named_parameters()}
        if shapes != {name: weight.shape for name, weight in weights.items()}:
            raise ValueError("the weights are those of another model")
        for name, parameter in self.named_parameters():
            parameter.copy_(weights[name])
