import json
from collections import Counter

import ctranslate2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scionmt.errors import UserError
from scionmt.nmt.checkpoints import save_tensors
from scionmt.settings.card import Card
from scionmt.settings.system import Search, Segmentation
from scionmt.subwords.bpe import Bpe
from scionmt.subwords.codec import Codec
from scionmt.subwords.counts import count_pieces
from scionmt.subwords.vocabulary import END, Vocabulary
from scionmt.text import normalise
from scionmt.translator import Translator
from scionmt.translator.export import export
from scionmt.translator.long_lines import cut
from tests.nmt.helpers import gru, random_model, transformer
from tests.nmt.test_search import log_probabilities
from tests.toys import pairs, scionmt

PAIRS = pairs("is", 40)
WORDS = Counter(word for pair in PAIRS for side in pair for word in side.split())
BPE = Bpe.learn(Segmentation(), WORDS, 50)
CODEC = Codec(BPE, Vocabulary.of(count_pieces(BPE, WORDS), ["<to en>"]))
TAG = CODEC.vocabulary.ids["<to en>"]


def untrained(folder, settings):
    model = random_model(settings, (len(CODEC.vocabulary),) * 2).eval()
    save_tensors(folder / "model.safetensors", model.weights())
    CODEC.save(folder / "source")
    CODEC.save(folder / "target")
    facts = {"pairs": 40, "steps": 0, "dev_loss": 5, "inherited": False, "longest_source": 30}
    Card(model=settings, tags="target", directions=[("is", "en")], **facts).save(folder)
    return model


@pytest.mark.parametrize(
    "settings",
    [
        transformer(),
        transformer(
            norm="post",
            tying="none",
            norm_epsilon=0.01,
            activation="swish",
            positions="marian",
            decoder_layers=1,
        ),
    ],
)
def test_an_export_has_our_log_probabilities(tmp_path, settings):
    model = untrained(tmp_path, settings)
    export(tmp_path, tmp_path / "out", "float32")
    compiled, entries = ctranslate2.Translator(str(tmp_path / "out")), CODEC.vocabulary.entries
    for source, target in [*PAIRS[:5], (" ".join(WORDS), "x")]:
        source, target = [TAG, *CODEC.encode(source), END], CODEC.encode(target)
        (theirs,) = compiled.score_batch(
            *([[entries[i] for i in side]] for side in (source, target))
        )
        ours = [
            row[i]
            for row, i in zip(log_probabilities(model, source, target), [*target, END], strict=True)
        ]
        assert theirs.log_probs == pytest.approx(ours, abs=1e-4)


def test_both_decoders_translate_alike(tmp_path):
    untrained(tmp_path, transformer(tying="none"))
    lines = [source for source, _ in PAIRS]
    native, compiled = (
        Translator(tmp_path, Search(beam=1, max_pieces=6, decoder=decoder)).translate(
            lines, "is", "en"
        )
        for decoder in ("torch", "ctranslate2")
    )
    assert native == compiled
    assert len(set(native)) > 1


def test_export_and_translate_keep_order_and_line_count(tmp_path):
    untrained(tmp_path / "model", transformer(tying="none"))
    scionmt(tmp_path, "export", "model", "out")
    assert "is→en" in (tmp_path / "out/README.md").read_text()
    assert "exists already" in scionmt(tmp_path, "export", "model", "out", ok=False).stderr
    (tmp_path / "model").rename(tmp_path / "gone")

    def translate(lines):
        options = ["--from", "is", "--to", "en", "--beam", "1"]
        return scionmt(
            tmp_path, "translate", "out", *options, input="\n".join(lines) + "\n"
        ).stdout.split("\n")[:-1]

    lines = [PAIRS[0][0], "", PAIRS[1][0], " \t", "猫 \u2028 %s"] * 1000 + [
        " ".join([PAIRS[0][0]] * 300)
    ]
    found = translate(lines)
    assert found[:-1] == found[:5] * 1000
    assert [bool(line) for line in found[:5]] == [True, False, True, False, True]
    assert len(found[-1]) > 100 * len(found[0])


def test_refusals(tmp_path):
    untrained(tmp_path, gru())
    with pytest.raises(UserError, match="is a GRU"):
        export(tmp_path, tmp_path / "out", "int8")
    assert not (tmp_path / "out").exists()
    with pytest.raises(UserError, match="no model here"):
        Translator(tmp_path / "source")
    (tmp_path / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(UserError, match="damaged weights"):
        Translator(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="format 99 is newer"):
        Translator(tmp_path)


@given(st.text("ab .,。猫", max_size=200).map(normalise), st.integers(5, 40))
def test_cutting_loses_nothing(line, longest):
    parts = cut(line, CODEC, longest)
    assert "".join(parts).replace(" ", "") == line.replace(" ", "")
    assert all(0 < len(CODEC.encode(part)) <= longest for part in parts)
    assert (len(parts) > 1) == (len(CODEC.encode(line)) > longest)


def test_cutting_prefers_sentence_ends_and_copes_with_one_endless_word():
    sentences = [source for source, _ in PAIRS]
    assert cut(" ".join(sentences), CODEC, 30) == sentences
    assert "".join(cut("ab" * 100_000, CODEC, 200)) == "ab" * 100_000
