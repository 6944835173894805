"""A bidirectional GRU encoder and a conditional GRU decoder with attention, as in nmtpytorch.

Sentences are sorted by length and laid out time by time, so each step works on just those that
have not ended. Whatever does not depend on the previous state is computed for all steps at once.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from scionmt.nmt.dropout import Dropout
from scionmt.nmt.hardware import compute_dtype
from scionmt.nmt.model import TranslationModel
from scionmt.nmt.packing import Ints, Packed, to_device
from scionmt.nmt.recurrent import Projection, Recurrent
from scionmt.settings import system


class _Timeline:
    """The rows of a packed batch in the order that a recurrence reads them."""

    def __init__(self, lengths: Ints, device: torch.device, backwards: bool = False) -> None:
        longest_first = np.argsort(-lengths, kind="stable")
        starts, lengths = (np.cumsum(lengths) - lengths)[longest_first], lengths[longest_first]
        times = np.arange(lengths[0])[:, None]
        running = times < lengths
        rows = (starts + (lengths - 1 - times if backwards else times))[running]
        self.sizes: list[int] = running.sum(1).tolist()
        self.sentences = to_device(longest_first, device)
        self._rows, self._back = to_device(rows, device), to_device(np.argsort(rows), device)

    def split(self, packed: Tensor) -> tuple[Tensor, ...]:
        return packed.index_select(0, self._rows).split(self.sizes)

    def join(self, steps: list[Tensor], rows: int) -> Tensor:
        real = torch.cat(steps).index_select(0, self._back)
        return F.pad(real, (0, 0, 0, rows - len(real)))


class _Cell(nn.Module):
    """torch's GRUCell, with its two products apart."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.input, self.state = Recurrent(inputs, 3 * hidden), Recurrent(hidden, 3 * hidden)
        for layer in (self.input, self.state):
            nn.init.uniform_(layer.bias, -(hidden**-0.5), hidden**-0.5)


def _gate(from_input: Tensor, from_state: Tensor, state: Tensor) -> Tensor:
    """The next state, from the two products of a cell."""
    if state.is_cuda:
        return torch.ops.aten._thnn_fused_gru_cell(from_input, from_state, state)[0]
    size = state.shape[1]
    input_gates, input_new = from_input.split([2 * size, size], 1)
    state_gates, state_new = from_state.split([2 * size, size], 1)
    reset, update = (input_gates + state_gates).sigmoid_().chunk(2, 1)
    return torch.lerp(torch.addcmul(input_new, reset, state_new).tanh_(), state, update)


@dataclass(frozen=True)
class _Memory:
    annotations: Tensor  # (B, S, 2H)
    keys: Tensor  # (B, S, A)
    blocked: Tensor  # (B, S), minus infinity on padding

    def __getitem__(self, rows: Tensor | slice) -> "_Memory":
        return _Memory(self.annotations[rows], self.keys[rows], self.blocked[rows])


class Gru(TranslationModel):
    def __init__(self, settings: system.Gru, sizes: tuple[int, int]) -> None:
        super().__init__(sizes, settings.embedding, settings.tying, nn.init.kaiming_normal_)
        embedding, hidden = settings.embedding, settings.hidden
        attention = settings.attention or 2 * hidden
        self.dropout = Dropout(settings.dropout)
        inputs = [embedding] + [2 * hidden] * (settings.encoder_layers - 1)
        self.encoder_cells = [(_Cell(size, hidden), _Cell(size, hidden)) for size in inputs]
        self.encoder = nn.ModuleList(nn.ModuleList(cells) for cells in self.encoder_cells)
        self.first_state = nn.Linear(2 * hidden, hidden)
        self.first_cell, self.second_cell = _Cell(embedding, hidden), _Cell(hidden, hidden)
        self.key = nn.Linear(2 * hidden, attention, bias=False)
        self.query = Recurrent(hidden, attention, bias=False)
        self.energy = nn.Linear(attention, 1, bias=False)
        self.context = Recurrent(2 * hidden, hidden, bias=False)
        self.bottleneck = nn.Linear(hidden, embedding)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.kaiming_normal_(layer.weight)
        nn.init.zeros_(self.bottleneck.bias)
        nn.init.uniform_(self.output_bias, -(embedding**-0.5), embedding**-0.5)

    def encode(self, source: Packed) -> tuple[_Memory, Tensor]:
        """What attention reads, and the decoder's first state."""
        states = self.look_up(source.ids, self.source_embedding)
        states = self.dropout(states.to(compute_dtype(states)))
        timelines = [
            _Timeline(source.lengths, self.device, backwards) for backwards in (False, True)
        ]
        for cells in self.encoder_cells:
            states = torch.cat(
                [_run(*each, states) for each in zip(cells, timelines, strict=True)], 1
            )
        states = self.dropout(states)
        annotations = source.pad(states).flatten(0, 2)
        keys = source.pad(self.key(states)).flatten(0, 2)
        blocked = torch.zeros_like(source.padding, dtype=keys.dtype).masked_fill_(
            source.padding, -math.inf
        )
        mean = annotations.sum(1) / (~source.padding).sum(1, keepdim=True)
        return _Memory(annotations, keys, blocked), self.first_state(mean).tanh()

    def forward(self, source: Packed, target: Packed) -> Tensor:
        memory, state = self.encode(source)
        timeline = _Timeline(target.lengths, self.device)
        memory, state = memory[timeline.sentences], state[timeline.sentences]
        transition, states = _Transition(self), []
        for previous in timeline.split(self.read(target.ids)):
            if len(previous) < len(state):
                memory, state = memory[: len(previous)], state[: len(previous)]
            state = transition(previous, state, memory)
            states.append(state)
        return self.write(timeline.join(states, len(target.ids)))

    def read(self, ids: Tensor) -> Tensor:
        return self.first_cell.input(self.look_up(ids, self.target_embedding))

    def write(self, states: Tensor) -> Tensor:
        return self.dropout(self.bottleneck(states).tanh())

    def start(self, source: Packed) -> "_Decoding":
        return _Decoding(self, *self.encode(source))


def _run(cell: _Cell, timeline: _Timeline, inputs: Tensor) -> Tensor:
    steps, recur = timeline.split(cell.input(inputs)), cell.state.unrolled()
    state, states = steps[0].new_zeros(len(steps[0]), cell.state.in_features), []
    for step in steps:
        if len(step) < len(state):
            state = state[: len(step)]
        state = _gate(step, recur(state), state)
        states.append(state)
    return timeline.join(states, len(inputs))


class _Transition:
    """One step of the decoder: a GRU, attention, and a second GRU that reads the context."""

    def __init__(self, model: Gru) -> None:
        self.first: Projection = model.first_cell.state.unrolled()
        self.query, self.context = model.query.unrolled(), model.context.unrolled()
        self.second_input = model.second_cell.input.unrolled()
        self.second_state = model.second_cell.state.unrolled()
        self.energy = model.energy.weight[0].to(compute_dtype(model.energy.weight))

    def __call__(self, previous: Tensor, state: Tensor, memory: _Memory) -> Tensor:
        # previous (B * K, 3H) and state (B * K, H), with K = 1 in training
        state = _gate(previous, self.first(state), state)
        sentences, _, size = memory.keys.shape
        mixed = (memory.keys[:, None] + self.query(state).view(sentences, -1, 1, size)).tanh_()
        weights = (mixed @ self.energy + memory.blocked[:, None]).softmax(2)  # (B, K, S)
        context = self.context((weights @ memory.annotations).flatten(0, 1))
        return _gate(self.second_input(context), self.second_state(state), state)


class _Decoding:
    def __init__(self, model: Gru, memory: _Memory, state: Tensor) -> None:
        self.model, self.memory, self.state = model, memory, state
        self.transition = _Transition(model)

    def step(self, tokens: Tensor) -> Tensor:
        self.state = self.transition(self.model.read(tokens.flatten()), self.state, self.memory)
        return self.model.write(self.state)

    def keep(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        self.state = self.state[hypotheses]
        if sentences is not None:
            self.memory = self.memory[sentences]
