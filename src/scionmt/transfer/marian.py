"""An OPUS-MT model in Hugging Face's MarianMT layout, as one of our Transformers."""

import pickle
import re
from pathlib import Path

import torch
from torch import Tensor

from scionmt.errors import UserError
from scionmt.files import read_json
from scionmt.nmt.checkpoints import Tensors, load_tensors
from scionmt.settings.load import check
from scionmt.settings.system import Segmentation, Transformer
from scionmt.subwords.codec import Codec
from scionmt.subwords.unigram import Unigram
from scionmt.subwords.vocabulary import SPECIALS, Vocabulary

_SYMBOLS = ("<pad>", "</s>", "<unk>")
_LAYER = {
    "attention.query_key_value": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "attention.output": ("self_attn.out_proj",),
    "attention.norm": ("self_attn_layer_norm",),
    "feedforward.inner": ("fc1",),
    "feedforward.outer": ("fc2",),
    "feedforward.norm": ("final_layer_norm",),
}
_DECODER_LAYER = _LAYER | {
    "cross_attention.query": ("encoder_attn.q_proj",),
    "cross_attention.key_value": ("encoder_attn.k_proj", "encoder_attn.v_proj"),
    "cross_attention.output": ("encoder_attn.out_proj",),
    "cross_attention.norm": ("encoder_attn_layer_norm",),
}


class Marian:
    def __init__(self, files: dict[str, Path]) -> None:
        """`files` are the folder's, by name."""
        self._files, self._config = files, read_json(files["config.json"])
        config, where = self._config, files["config.json"]
        if config.get("model_type") != "marian":
            raise UserError(f"{where}: this is a {config.get('model_type')} model, not MarianMT")
        alike = all(
            config[f"encoder_{key}"] == config[f"decoder_{key}"]
            for key in ("attention_heads", "ffn_dim")
        )
        if not (alike and config.get("scale_embedding")):
            raise UserError(f"{where}: needs scale_embedding, and one size for encoder and decoder")
        shared = config.get("share_encoder_decoder_embeddings", True)
        settings = {
            "encoder_layers": config["encoder_layers"],
            "decoder_layers": config["decoder_layers"],
            "width": config["d_model"],
            "heads": config["encoder_attention_heads"],
            "feedforward": config["encoder_ffn_dim"],
            "activation": config["activation_function"].replace("silu", "swish"),
            "norm": "post",
            "positions": "marian",
            "tying": "none"
            if not config.get("tie_word_embeddings", True)
            else "all"
            if shared
            else "target",
        }
        self.settings = check(Transformer, settings, str(where))
        self.source, self._source_rows = self._codec("source.spm", "vocab.json")
        target = "vocab.json" if shared or "target_vocab.json" not in files else "target_vocab.json"
        self.target, self._target_rows = self._codec("target.spm", target)

    @property
    def direction(self) -> tuple[str, str]:
        path = self._files.get("tokenizer_config.json")
        stated = read_json(path) if path else {}
        return stated.get("source_lang") or "unstated", stated.get("target_lang") or "unstated"

    def _codec(self, segmenter: str, listing: str) -> tuple[Codec, list[int]]:
        """With, for each of our rows, Marian's. It starts a translation with its padding row."""
        ids: dict[str, int] = read_json(self._files[listing])
        rows = dict(zip(SPECIALS, (ids[name] for name in ("<pad>", *_SYMBOLS)), strict=True))
        for piece, row in ids.items():
            if piece not in _SYMBOLS:
                rows[re.sub(r"^>>(.+)<<$", r"<to \1>", piece).replace("▁", " ")] = row
        settings = Segmentation(scheme="unigram", split_punctuation=False, lossless=False)
        return Codec(Unigram.load(settings, self._files[segmenter]), Vocabulary(list(rows))), list(
            rows.values()
        )

    def weights(self) -> Tensors:
        theirs = self._stored()

        def first(*names: str) -> Tensor:
            """Tied weights may be stored under any one of their names."""
            return theirs[next((name for name in names if name in theirs), names[0])]

        shared = ("model.shared.weight", "model.encoder.embed_tokens.weight", "lm_head.weight")
        try:
            ours = {
                "target_embedding": first("model.decoder.embed_tokens.weight", *shared)[
                    self._target_rows
                ],
                "output_bias": theirs["final_logits_bias"][0, self._target_rows],
            }
            # Our padding is a second copy of a row, and must take none of the probability.
            ours["output_bias"][0] -= 30
            if self.settings.tying != "all":
                ours["source_embedding"] = first(*shared[1::-1])[self._source_rows]
            if self.settings.tying == "none":
                ours["output_weight"] = theirs["lm_head.weight"][self._target_rows]
            for stack, layout in (("encoder", _LAYER), ("decoder", _DECODER_LAYER)):
                for number in range(self._config[f"{stack}_layers"]):
                    for name, parts in layout.items():
                        for end in ("weight", "bias"):
                            stacked = [
                                theirs[f"model.{stack}.layers.{number}.{part}.{end}"]
                                for part in parts
                            ]
                            ours[f"{stack}.{number}.{name}.{end}"] = torch.cat(stacked)
        except (KeyError, IndexError) as error:
            raise UserError(f"its weights don't fit its config and vocabulary: {error}") from None
        return {name: weight.float() for name, weight in ours.items()}

    def _stored(self) -> Tensors:
        if "model.safetensors" in self._files:
            return load_tensors(self._files["model.safetensors"])
        path = self._files["pytorch_model.bin"]
        try:
            return torch.load(path, "cpu", weights_only=True)  # tensors alone; no code is run
        except (pickle.UnpicklingError, RuntimeError, EOFError):
            raise UserError(f"{path} is damaged, or holds more than tensors") from None
