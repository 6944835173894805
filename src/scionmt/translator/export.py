"""Writing a Transformer as a self-contained CTranslate2 model."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jinja2
import torch
from ctranslate2.specs import Activation, TransformerSpec

from scionmt.errors import UserError
from scionmt.files import write_text
from scionmt.nmt.transformer import position_table
from scionmt.settings.card import Card
from scionmt.settings.system import Transformer
from scionmt.subwords.codec import load_codecs
from scionmt.subwords.vocabulary import SPECIALS
from scionmt.translator.ctranslate import POSITIONS
from scionmt.translator.native import load_model

# For each block of a layer: CTranslate2's name, ours, and our projections in its order.
_BLOCKS = {
    "self_attention": ("attention", ("query_key_value", "output")),
    "attention": ("cross_attention", ("query", "key_value", "output")),
    "ffn": ("feedforward", ("inner", "outer")),
}


def export(folder: Path, target: Path, precision: str, weights: Path | None = None) -> None:
    card = Card.load(folder)
    if card.exported:
        raise UserError(f"{folder} is an export already")
    if not isinstance(card.model, Transformer):
        raise UserError(
            f"{folder} is a GRU, and CTranslate2 runs only Transformers. `scionmt translate` takes "
            "the folder as it is."
        )
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise UserError(f"{target} exists already. Name a new or an empty folder.")
    source_codec, target_codec = load_codecs(folder)
    vocabularies = source_codec.vocabulary, target_codec.vocabulary
    model = load_model(folder, card, vocabularies, weights)
    spec = _spec(
        card.model,
        {name: p.detach().numpy() for name, p in model.named_parameters(remove_duplicate=False)},
    )
    spec.register_source_vocabulary(list(vocabularies[0].entries))
    spec.register_target_vocabulary(list(vocabularies[1].entries))
    spec.validate()
    spec.optimize(quantization=None if precision == "float32" else precision)

    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        whole = Path(scratch, "export")
        for side in ("source", "target"):
            shutil.copytree(folder / side, whole / side)
        spec.save(str(whole))
        card = card.model_copy(update={"exported": precision})
        card.save(whole)
        template = jinja2.Template(Path(__file__).with_name("card.md").read_text(encoding="utf-8"))
        parameters = sum(weight.numel() for weight in model.parameters())
        write_text(
            whole / "README.md",
            template.render(card=card, parameters=parameters, vocabularies=vocabularies) + "\n",
        )
        # A folder that exists may be the working one, so it is filled, not replaced.
        target.mkdir(exist_ok=True)
        for path in sorted(whole.iterdir(), key=lambda path: path.name == "model.json"):
            path.rename(target / path.name)


def _spec(settings: Transformer, weights: dict[str, Any]) -> Any:
    pre_norm = settings.norm == "pre"
    spec = TransformerSpec.from_config(
        (settings.encoder_layers, settings.decoder_layers),
        settings.heads,
        pre_norm=pre_norm,
        activation=Activation[settings.activation.upper()],
    )

    def fill_norm(norm: Any, name: str) -> None:
        norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    for name, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        table = position_table(POSITIONS, settings, torch.device("cpu"))
        stack.position_encodings.encodings = table[:POSITIONS].numpy()
        if pre_norm:
            fill_norm(stack.layer_norm, f"{name}_norm")
        for number, layer in enumerate(stack.layer):
            for theirs, (ours, projections) in _BLOCKS.items():
                if block := getattr(layer, theirs, None):
                    prefix = f"{name}.{number}.{ours}"
                    fill_norm(block.layer_norm, f"{prefix}.norm")
                    linears = (block.linear_0, block.linear_1) if theirs == "ffn" else block.linear
                    for linear, each in zip(linears, projections, strict=True):
                        linear.weight, linear.bias = (
                            weights[f"{prefix}.{each}.weight"],
                            weights[f"{prefix}.{each}.bias"],
                        )
    spec.encoder.embeddings[0].weight = weights["source_embedding"]
    spec.decoder.embeddings.weight = weights["target_embedding"]
    spec.decoder.projection.weight, spec.decoder.projection.bias = (
        weights["output_weight"],
        weights["output_bias"],
    )
    config = spec.config
    _, config.bos_token, config.eos_token, config.unk_token = SPECIALS
    config.decoder_start_token, config.layer_norm_epsilon = config.bos_token, settings.norm_epsilon
    return spec
