"""OPUS-MT parents, against `transformers` on a small Marian model that is built here."""

import json
import pathlib

import pytest
import sentencepiece
import torch
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

from scionmt.errors import UserError
from scionmt.files import read_json, read_tsv
from scionmt.nmt.architectures import build_model
from scionmt.subwords.vocabulary import END
from scionmt.transfer.marian import Marian
from tests.hosts import serving
from tests.nmt.test_search import log_probabilities
from tests.toys import lexicon, pairs, scionmt, write_study

TEXT = pairs("de", 1500, seed=7)
pytestmark = pytest.mark.filterwarnings("ignore:Recommended")


def marian(folder, steps=0, **changes):
    """A model for de-en, saved as on the hub, with its tokenizer."""
    folder.mkdir(exist_ok=True)
    pieces = {"</s>": None, "<unk>": None}
    for side, name in enumerate(("source", "target")):
        with (folder / f"{name}.spm").open("wb") as out:
            sentences = (pair[side] for pair in TEXT)
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=sentences,
                model_writer=out,
                vocab_size=70,
                hard_vocab_limit=False,
                minloglevel=2,
            )
        model = sentencepiece.SentencePieceProcessor(str(folder / f"{name}.spm"))
        pieces |= dict.fromkeys(map(model.id_to_piece, range(3, len(model))))
    (folder / "vocab.json").write_text(
        json.dumps({piece: i for i, piece in enumerate([*pieces, "<pad>"])})
    )
    files = [str(folder / name) for name in ("source.spm", "target.spm", "vocab.json")]
    tokenizer, pad = MarianTokenizer(*files, source_lang="de", target_lang="en"), len(pieces)
    sizes = {
        f"{stack}_{key}": value
        for stack in ("encoder", "decoder")
        for key, value in {"layers": 1, "attention_heads": 2, "ffn_dim": 96}.items()
    }
    settings = {
        "vocab_size": pad + 1,
        "d_model": 48,
        "activation_function": "swish",
        "scale_embedding": True,
        "dropout": 0.0,
        "init_std": 0.1,
    }
    torch.manual_seed(0)
    model = MarianMTModel(
        MarianConfig(
            **settings | sizes | changes,
            pad_token_id=pad,
            decoder_start_token_id=pad,
            eos_token_id=0,
        )
    )
    model.final_logits_bias.normal_(std=0.3)
    optimiser = torch.optim.Adam(model.parameters(), 0.005)
    for step in range(steps):
        sources, targets = zip(*TEXT[step % 25 :: 25], strict=True)
        batch = tokenizer(
            list(sources), text_target=list(targets), padding=True, return_tensors="pt"
        )
        batch["labels"][batch["labels"] == pad] = -100
        model(**batch).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model.eval(), tokenizer


def files_of(folder):
    return {path.name: path for path in folder.iterdir()}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"activation_function": "relu", "encoder_layers": 2},
        {"share_encoder_decoder_embeddings": False},
    ],
)
@pytest.mark.parametrize("pickled", [False, True])
def test_log_probabilities_match_transformers(tmp_path, changes, pickled):
    theirs, tokenizer = marian(tmp_path, **changes)
    with torch.no_grad():
        for name, weight in theirs.named_parameters():
            weight += 0.1 * torch.randn_like(weight) * ("positions" not in name)
    theirs.save_pretrained(tmp_path)
    if pickled:
        (tmp_path / "model.safetensors").unlink()
        torch.save(theirs.state_dict(), tmp_path / "pytorch_model.bin")
    loaded = Marian(files_of(tmp_path))
    ours = build_model(
        loaded.settings, (len(loaded.source.vocabulary), len(loaded.target.vocabulary))
    ).eval()
    ours.load_weights(loaded.weights())
    for source, target in [*TEXT[:5], ("ж " + TEXT[9][0], TEXT[9][1])]:
        batch = tokenizer([source], text_target=[target], return_tensors="pt")
        expected = theirs(**batch).logits[0].log_softmax(1).gather(1, batch["labels"].T)[:, 0]
        ids = loaded.target.encode(target)
        rows = log_probabilities(ours, [*loaded.source.encode(source), END], ids)
        assert [row[i] for row, i in zip(rows, [*ids, END], strict=True)] == pytest.approx(
            expected.tolist(), abs=1e-4
        )


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return pathlib.Path.touch, (self.path,)


def test_pickled_code_is_not_run(tmp_path):
    marian(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    torch.save({"weight": Touch(tmp_path / "ran")}, tmp_path / "pytorch_model.bin")
    with pytest.raises(UserError, match="more than tensors"):
        Marian(files_of(tmp_path)).weights()
    assert not (tmp_path / "ran").exists()


def test_children_of_a_marian_parent_fetched_by_name(tmp_path):
    marian(tmp_path / "hub", steps=400)
    recipe = {
        "directions": "forward",
        "model": {"width": 48, "feedforward": 96},
        "training": {"steps": 100, "batch_tokens": 512},
    }
    change = {
        "defaults": recipe,
        # A language that shares its words with the parent's, and only 60 pairs to learn from.
        "children": {"is": None, "de": {"data": {"de": 60}}},
        "parents": {"de": None, "opus": {"pretrained": "Toy/opus-mt-de-en"}},
        "grids": [{"vocabularies": 200, "transfers": ["dynamic", "kept"]}],
    }
    with serving() as host:
        for name, path in files_of(tmp_path / "hub").items():
            host.files[f"/huggingface.co/Toy/opus-mt-de-en/resolve/main/{name}"] = path.read_bytes()
        write_study(tmp_path, change, {"mirrors": host.mirrors})
        scionmt(tmp_path, "run", "tables")
    out = tmp_path / "results/toy"
    chrf = {
        row["transfer"]: float(row["score"])
        for row in read_tsv(out / "scores.tsv")
        if (row["metric"], row["split"]) == ("chrf", "test")
    }
    assert min(chrf["dynamic"], chrf["kept"]) > chrf["scratch"] + 5, chrf
    assert (
        "trained elsewhere, for de→en. Its training data is unknown"
        in (out / "tables/scores.md").read_text()
    )

    (adopted,) = tmp_path.glob("results/store/adopt/*/model/target/vocabulary.json")
    (merged, *_) = tmp_path.glob("results/store/merge/de+en*/merged.tsv")
    entries, rows = (
        read_json(adopted)["entries"],
        {row["entry"]: row["parent_row"] for row in read_tsv(merged)},
    )
    whole = [word for word in lexicon("en") if f" {word}" in entries and f"[{word} ]" in rows]
    assert len(whole) > 15
    assert [entries[int(rows[f"[{word} ]"])] for word in whole] == [f" {word}" for word in whole]
