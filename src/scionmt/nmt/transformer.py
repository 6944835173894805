"""The Transformer (Vaswani et al. 2017), pre- or post-norm, on packed rows."""

import functools
import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from scionmt.nmt.dropout import Dropout
from scionmt.nmt.hardware import compute_dtype
from scionmt.nmt.linear import Linear
from scionmt.nmt.model import TranslationModel
from scionmt.nmt.packing import Packed
from scionmt.settings import system


@functools.cache
def _sinusoids(length: int, width: int, layout: str, device: torch.device) -> Tensor:
    first, steps = (1, width // 2 - 1) if layout == "opennmt" else (0, width // 2)
    frequencies = 10000 ** -(torch.arange(width // 2, dtype=torch.float64) / steps)
    angles = torch.arange(first, first + length)[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], 1).to(device, torch.float32)


def position_table(length: int, settings: system.Transformer, device: torch.device) -> Tensor:
    """At least `length` rows: sines, then cosines."""
    return _sinusoids(
        max(256, 1 << length.bit_length()), settings.width, settings.positions, device
    )


def _linear(inputs: int, outputs: int, parts: int = 1) -> Linear:
    """`parts` Glorot-initialised projections, stacked so that they cost one product."""
    layer = Linear(inputs, parts * outputs)
    for part in layer.weight.data.chunk(parts):
        nn.init.xavier_uniform_(part)
    nn.init.zeros_(layer.bias)
    return layer


def _blocked(where: Tensor, like: Tensor) -> Tensor:
    """What to add to attention scores so that `where` gets no attention."""
    return torch.zeros_like(where, dtype=compute_dtype(like)).masked_fill_(where, -math.inf)


class _Block(nn.Module):
    """A sub-layer with its norm, dropout and residual connection."""

    def __init__(self, settings: system.Transformer) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(settings.width, settings.norm_epsilon)
        self.dropout = Dropout(settings.dropout)
        self.pre_norm = settings.norm == "pre"

    def residual(self, states: Tensor, sublayer: Callable[[Tensor], Tensor]) -> Tensor:
        if self.pre_norm:
            return self.dropout(sublayer(self.norm(states)), onto=states)
        return self.norm(self.dropout(sublayer(states), onto=states))


class _FeedForward(_Block):
    def __init__(self, settings: system.Transformer) -> None:
        super().__init__(settings)
        self.inner = _linear(settings.width, settings.feedforward)
        self.inner_dropout = Dropout(settings.feedforward_dropout)
        self.outer = _linear(settings.feedforward, settings.width)
        self.smooth = {"relu": None, "swish": F.silu, "gelu": F.gelu}[settings.activation]

    def forward(self, states: Tensor) -> Tensor:
        def sublayer(x: Tensor) -> Tensor:
            if self.smooth:
                return self.outer(self.inner_dropout(self.smooth(self.inner(x))))
            return self.outer(self.inner(x, relu_then=self.inner_dropout))

        return self.residual(states, sublayer)


class _Attention(_Block):
    def __init__(self, settings: system.Transformer) -> None:
        super().__init__(settings)
        self.heads = settings.heads
        self.weight_dropout = Dropout(settings.attention_dropout)
        self.output = _linear(settings.width, settings.width)

    def attend(self, query: Tensor, key: Tensor, value: Tensor, blocked: Tensor | None) -> Tensor:
        # query (B, H, T, d); key and value (B, H, S, d)
        if query.is_cuda:
            rate = self.weight_dropout.rate if self.training else 0.0
            return F.scaled_dot_product_attention(query, key, value, blocked, rate)
        # On a CPU the fused kernel is several times slower than this for sentences.
        scores, scale = query @ key.mT, query.shape[-1] ** -0.5
        scores = scores * scale if blocked is None else torch.add(blocked, scores, alpha=scale)
        return self.weight_dropout(scores.softmax(-1)) @ value


class _SelfAttention(_Attention):
    def __init__(self, settings: system.Transformer) -> None:
        super().__init__(settings)
        self.query_key_value = _linear(settings.width, settings.width, parts=3)

    def forward(self, states: Tensor, layout: Packed, blocked: Tensor) -> Tensor:
        def sublayer(x: Tensor) -> Tensor:
            query, key, value = layout.pad(self.query_key_value(x), self.heads, parts=3)
            return self.output(layout.pack(self.attend(query, key, value, blocked)))

        return self.residual(states, sublayer)

    def step(self, states: Tensor, past: list[Tensor]) -> Tensor:
        """`past` holds the keys and the values so far, each (B * K, H, t, d), and is extended."""

        def sublayer(x: Tensor) -> Tensor:
            query, *new = self.query_key_value(x).view(len(x), 3, self.heads, 1, -1).unbind(1)
            past[:] = [torch.cat(both, 2) for both in zip(past, new, strict=True)] if past else new
            return self.output(self.attend(query, past[0], past[1], None).reshape(x.shape))

        return self.residual(states, sublayer)


class _CrossAttention(_Attention):
    def __init__(self, settings: system.Transformer) -> None:
        super().__init__(settings)
        self.query = _linear(settings.width, settings.width)
        self.key_value = _linear(settings.width, settings.width, parts=2)

    def read(self, memory: Tensor, source: Packed) -> Tensor:
        """Keys and values, (2, B, H, S, d)."""
        return source.pad(self.key_value(memory), self.heads, parts=2)

    def forward(self, states: Tensor, layout: Packed, memory: Tensor, blocked: Tensor) -> Tensor:
        def sublayer(x: Tensor) -> Tensor:
            query = layout.pad(self.query(x), self.heads).squeeze(0)
            key, value = memory
            return self.output(layout.pack(self.attend(query, key, value, blocked)))

        return self.residual(states, sublayer)

    def step(self, states: Tensor, memory: Tensor, blocked: Tensor) -> Tensor:
        def sublayer(x: Tensor) -> Tensor:
            # A sentence's K hypotheses ask as K positions would, so its memory is held once.
            _, sentences, heads, _, size = memory.shape
            query = self.query(x).view(sentences, -1, heads, size).transpose(1, 2)
            context = self.attend(query, memory[0], memory[1], blocked)
            return self.output(context.transpose(1, 2).reshape(x.shape))

        return self.residual(states, sublayer)


class _EncoderLayer(nn.Module):
    def __init__(self, settings: system.Transformer) -> None:
        super().__init__()
        self.attention = _SelfAttention(settings)
        self.feedforward = _FeedForward(settings)


class _DecoderLayer(_EncoderLayer):
    def __init__(self, settings: system.Transformer) -> None:
        super().__init__(settings)
        self.cross_attention = _CrossAttention(settings)


class Transformer(TranslationModel):
    def __init__(self, settings: system.Transformer, sizes: tuple[int, int]) -> None:
        quiet = settings.init == "quiet"
        small = functools.partial(nn.init.normal_, std=0.3 * settings.width**-0.5)
        init = small if quiet else nn.init.xavier_uniform_
        super().__init__(sizes, settings.width, settings.tying, init)

        def final_norm() -> nn.Module:
            pre = settings.norm == "pre"
            return nn.LayerNorm(settings.width, settings.norm_epsilon) if pre else nn.Identity()

        self.settings = settings
        self.dropout = Dropout(settings.dropout)
        self.encoder_layers = [_EncoderLayer(settings) for _ in range(settings.encoder_layers)]
        self.decoder_layers = [_DecoderLayer(settings) for _ in range(settings.decoder_layers)]
        self.encoder, self.encoder_norm = nn.ModuleList(self.encoder_layers), final_norm()
        self.decoder, self.decoder_norm = nn.ModuleList(self.decoder_layers), final_norm()
        for name, weight in self.named_parameters():
            if quiet and name.endswith((".output.weight", ".outer.weight")):
                nn.init.zeros_(weight)

    def embed(self, ids: Tensor, embedding: Tensor, positions: Tensor | int, length: int) -> Tensor:
        signal = position_table(length, self.settings, ids.device)[positions]
        states = torch.add(signal, self.look_up(ids, embedding), alpha=self.settings.width**0.5)
        # On a CPU, moving memory is most of the cost outside the products, so states are narrow.
        return self.dropout(states.to(compute_dtype(states)) if states.is_cpu else states)

    def encode(self, source: Packed) -> tuple[list[Tensor], Tensor]:
        """Each decoder layer's keys and values, and the mask for their padding."""
        states = self.embed(source.ids, self.source_embedding, source.positions, source.longest)
        blocked = _blocked(source.padding[:, None, None], states)
        for layer in self.encoder_layers:
            states = layer.feedforward(layer.attention(states, source, blocked))
        states = self.encoder_norm(states)
        return [
            layer.cross_attention.read(states, source) for layer in self.decoder_layers
        ], blocked

    def forward(self, source: Packed, target: Packed) -> Tensor:
        memories, blocked = self.encode(source)
        states = self.embed(target.ids, self.target_embedding, target.positions, target.longest)
        future = target.padding.new_ones(target.longest, target.longest).triu_(1)
        causal = _blocked(future, states)
        for layer, memory in zip(self.decoder_layers, memories, strict=True):
            states = layer.attention(states, target, causal)
            states = layer.feedforward(layer.cross_attention(states, target, memory, blocked))
        return self.decoder_norm(states)

    def start(self, source: Packed) -> "_Decoding":
        return _Decoding(self, *self.encode(source))


class _Decoding:
    def __init__(self, model: Transformer, memories: list[Tensor], blocked: Tensor) -> None:
        self.model, self.memories, self.blocked = model, memories, blocked
        self.pasts: list[list[Tensor]] = [[] for _ in memories]
        self.position = 0

    def step(self, tokens: Tensor) -> Tensor:
        model = self.model
        states = model.embed(tokens.flatten(), model.target_embedding, self.position, self.position)
        for layer, memory, past in zip(
            model.decoder_layers, self.memories, self.pasts, strict=True
        ):
            states = layer.attention.step(states, past)
            states = layer.feedforward(layer.cross_attention.step(states, memory, self.blocked))
        self.position += 1
        return model.decoder_norm(states)

    def keep(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        self.pasts = [[part.index_select(0, hypotheses) for part in past] for past in self.pasts]
        if sentences is not None:
            self.memories = [memory.index_select(1, sentences) for memory in self.memories]
            self.blocked = self.blocked[sentences]
