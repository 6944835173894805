"""Each model, forwards and backwards, against a plain reference that takes one pair at a time."""

import math

import pytest
import torch
from torch import nn

from scionmt.nmt.batching import BOS, EOS
from scionmt.nmt.dropout import Dropout
from scionmt.nmt.hardware import computing_in
from scionmt.settings.system import Gru
from tests.nmt.helpers import DEVICES, batch_of, gru, random_model, random_rows, transformer


def plain_transformer(settings, w, source, target):
    """torch's own layers, run on our weights."""
    width, pre = settings.width, settings.norm == "pre"

    def embed(ids, table):
        half = width // 2
        angles = torch.tensor(
            [[(t + 1) / 10000 ** (i / (half - 1)) for i in range(half)] for t in range(len(ids))]
        )
        return table[ids] * math.sqrt(width) + torch.cat([angles.sin(), angles.cos()], 1)

    def run(kind, prefix, *inputs, **options):
        decoder = kind is nn.TransformerDecoderLayer
        names = {
            "self_attn.in_proj_": "attention.query_key_value.",
            "self_attn.out_proj.": "attention.output.",
            "linear1.": "feedforward.inner.",
            "linear2.": "feedforward.outer.",
            "norm1.": "attention.norm.",
            f"norm{2 + decoder}.": "feedforward.norm.",
        }
        if decoder:
            names |= {
                "norm2.": "cross_attention.norm.",
                "multihead_attn.out_proj.": "cross_attention.output.",
            }
        weights = {
            a + end: w[prefix + b + end] for a, b in names.items() for end in ("weight", "bias")
        }
        for end in ("weight", "bias") if decoder else ():
            parts = [w[f"{prefix}cross_attention.{part}.{end}"] for part in ("query", "key_value")]
            weights[f"multihead_attn.in_proj_{end}"] = torch.cat(parts)
        layer = kind(width, settings.heads, settings.feedforward, 0.0, norm_first=pre)
        return torch.func.functional_call(layer, weights, inputs, options, strict=True)

    def norm(states, name):
        return (
            torch.layer_norm(states, [width], w[f"{name}.weight"], w[f"{name}.bias"])
            if pre
            else states
        )

    memory = embed(source, w["source_embedding"])
    for i in range(settings.encoder_layers):
        memory = run(nn.TransformerEncoderLayer, f"encoder.{i}.", memory)
    memory, states = norm(memory, "encoder_norm"), embed(target, w["target_embedding"])
    mask = nn.Transformer.generate_square_subsequent_mask(len(target))
    for i in range(settings.decoder_layers):
        states = run(nn.TransformerDecoderLayer, f"decoder.{i}.", states, memory, tgt_mask=mask)
    return norm(states, "decoder_norm")


def plain_gru(settings, w, source, target):
    """The conditional GRU's equations, a step at a time."""

    def cell(name, x, state):
        weights = [
            w[f"{name}.{part}.{end}"] for end in ("weight", "bias") for part in ("input", "state")
        ]
        return torch.gru_cell(x[None], state[None], *weights)[0]

    def read(name, inputs):
        states = [torch.zeros(settings.hidden)]
        for x in inputs:
            states.append(cell(name, x, states[-1]))
        return torch.stack(states[1:])

    c = w["source_embedding"][source]
    for i in range(settings.encoder_layers):
        c = torch.cat([read(f"encoder.{i}.0", c), read(f"encoder.{i}.1", c.flip(0)).flip(0)], 1)
    s, outputs = torch.tanh(w["first_state.weight"] @ c.mean(0) + w["first_state.bias"]), []
    for previous in target:
        u = cell("first_cell", w["target_embedding"][previous], s)
        energies = [
            w["energy.weight"][0] @ torch.tanh(w["key.weight"] @ cj + w["query.weight"] @ u)
            for cj in c
        ]
        z = w["context.weight"] @ (torch.stack(energies).softmax(0) @ c)
        s = cell("second_cell", z, u)
        outputs.append(torch.tanh(w["bottleneck.weight"] @ s + w["bottleneck.bias"]))
    return torch.stack(outputs)


SETTINGS = [
    transformer(),
    transformer(norm="post", tying="none"),
    gru(),
    gru(encoder_layers=2, attention=7, tying="all"),
]


def outputs_and_gradients(model, outputs):
    model.zero_grad()
    torch.manual_seed(1)
    (outputs * torch.randn(outputs.shape).to(outputs.device)).sum().backward()
    gradients = {
        name: p.grad.to_dense().cpu().clone()
        for name, p in model.named_parameters()
        if p.grad is not None
    }
    return {"outputs": outputs.detach().float().cpu(), **gradients}


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("settings", SETTINGS)
def test_matches_the_plain_reference(settings, device):
    model, plain = (
        random_model(settings),
        plain_gru if isinstance(settings, Gru) else plain_transformer,
    )
    sources, targets = random_rows(7, 1), random_rows(7, 2)
    weights = dict(model.named_parameters(remove_duplicate=False))
    rows = [
        plain(settings, weights, [*s, EOS], [BOS, *t])
        for s, t in zip(sources, targets, strict=True)
    ]
    expected = outputs_and_gradients(model, torch.cat(rows))

    model.to(device)
    batch = batch_of(sources, targets, device)
    found = outputs_and_gradients(model, model(batch.source, batch.target)[: batch.target.count])
    torch.testing.assert_close(found, expected, atol=2e-4, rtol=2e-4)

    with computing_in(torch.bfloat16, device):
        narrow = model(batch.source, batch.target)[: batch.target.count]
    found = outputs_and_gradients(model, narrow)
    error = torch.cat([(found[name] - expected[name]).flatten() for name in expected]).norm()
    assert 0 < error < 0.15 * torch.cat([each.flatten() for each in expected.values()]).norm()


def test_gru_initialisation_is_he_normal():
    from scionmt.nmt.architectures import build_model

    model = build_model(gru(embedding=100, hidden=200), (300, 300))
    for name, weight in model.named_parameters():
        if weight.ndim == 2:
            assert weight.std().item() == pytest.approx(math.sqrt(2 / weight.shape[1]), rel=0.15), (
                name
            )


def test_dropout_has_its_rate_and_a_new_mask_each_time():
    torch.manual_seed(0)
    dropout, ones = Dropout(0.1), torch.ones(300, 400)
    first, second = dropout(ones), dropout(ones, onto=ones) - 1
    assert (first == 0).float().mean().item() == pytest.approx(0.1, abs=0.005)
    assert second.mean().item() == pytest.approx(1, abs=0.005)
    assert ((first == 0) & (second == 0)).float().mean().item() == pytest.approx(0.01, abs=0.002)
    assert dropout.eval()(ones) is ones


def test_the_fused_layers_drop_what_the_plain_ones_do():
    model = random_model(transformer(dropout=0.2, attention_dropout=0.2, feedforward_dropout=0.5))
    batch, results = batch_of(random_rows(40, 1), random_rows(40, 2)), []
    for dtype in (torch.float32, torch.bfloat16):
        torch.manual_seed(5)
        with computing_in(dtype, model.device):
            hidden = model(batch.source, batch.target)[: batch.target.count]
        results.append(outputs_and_gradients(model, hidden))
    for name, expected in results[0].items():
        assert (results[1][name] - expected).norm() < 0.2 * expected.norm(), name
