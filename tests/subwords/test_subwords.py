import gzip
import io
from collections import Counter

import numpy as np
import pytest
import sentencepiece
from hypothesis import example, given
from hypothesis import strategies as st
from subword_nmt.apply_bpe import BPE
from subword_nmt.learn_bpe import learn_bpe

from scionmt.errors import UserError
from scionmt.nmt.batching import BOS, EOS, PAD
from scionmt.settings.system import Segmentation
from scionmt.subwords.bpe import Bpe, tokenise
from scionmt.subwords.codec import Codec
from scionmt.subwords.counts import count_pieces, piece_lengths, piece_usage
from scionmt.subwords.ids import map_ids, write_ids
from scionmt.subwords.unigram import Unigram
from scionmt.subwords.vocabulary import SPECIALS, UNKNOWN, Vocabulary, is_piece
from scionmt.text import normalise
from tests.toys import SHARED, needs_shared, pairs

AWKWARD = [
    "a@@ b @@ c@@d @@@",
    "<unk> <s> </s> <to en> <byte 41> <end of text> x</w> </w>y",
    "D'fhág sé 14:30 ja/või %s https://a.b/c?d=e&f",
    "10⁶ ﬁ … Þ ▁ a▁b ￭ a￭b ￭. 猫が好き 🙂",
]
TEXT = [side for pair in pairs("is", 300) for side in pair] + AWKWARD * 5
WORDS = Counter(" ".join(TEXT).split())


def codec(segmenter, **options):
    counts = count_pieces(segmenter, WORDS)
    return Codec(
        segmenter, Vocabulary.of(counts, ["<to en>"], segmenter.settings.lossless, **options)
    )


@pytest.fixture(scope="module", params=["bpe", "bare bpe", "capped bpe", "unigram"])
def lossless(request):
    if request.param == "unigram":
        return codec(Unigram.learn(Segmentation(scheme="unigram"), TEXT, 200))
    settings = Segmentation(split_punctuation=request.param != "bare bpe")
    return codec(Bpe.learn(settings, WORDS, 200), limit=300 if "capped" in request.param else None)


@given(
    st.text() | st.lists(st.sampled_from([*" @￭▁.a", "</w>", "<to", "en>", "<unk>"])).map("".join)
)
@example(" ".join(AWKWARD))
def test_round_trip_and_no_text_imitates_a_tag(lossless, text):
    ids = lossless.encode(normalise(text))
    assert lossless.decode(ids) == normalise(text)
    assert not set(ids) & {PAD, BOS, EOS, UNKNOWN, lossless.vocabulary.ids["<to en>"]}


def test_saved_codec_and_mapped_ids(lossless, tmp_path):
    lossless.save(tmp_path)
    loaded = Codec.load(tmp_path)
    write_ids(loaded, [TEXT[:7], TEXT[7:]], tmp_path / "0")
    ids, offsets = map_ids(loaded, tmp_path / "0")
    assert isinstance(ids.base, np.memmap)
    assert [part.tolist() for part in np.split(ids, offsets[1:-1])] == [
        lossless.encode(s) for s in TEXT
    ]


def test_a_generated_line_break_stays_on_the_line(lossless):
    ids = [lossless.vocabulary.ids[f"<byte {value}>"] for value in ("41", "0A", "C3", "42")]
    assert lossless.decode(ids) == "A B"


def test_symbols_have_the_ids_that_models_expect():
    assert [SPECIALS[i] for i in (PAD, BOS, EOS)] == [
        "<no piece>",
        "<start of text>",
        "<end of text>",
    ]


def test_more_entries_than_16_bits_hold():
    vocabulary = Vocabulary([*SPECIALS, *(f"x{i}" for i in range(70000)), "a "])
    assert Codec(Bpe(Segmentation(), []), vocabulary).encode("a") == [70004]


def test_tokeniser():
    assert tokenise("(don't)") == ["(￭", "don", "￭'￭", "t", "￭)"]
    assert tokenise("किताब।") == ["किताब", "￭।"]


def real_text():
    with gzip.open(SHARED / "corpora/ntrex/is-en.tsv.gz", "rt", encoding="utf-8") as lines:
        return [normalise(side) for line in lines for side in line.split("\t")]


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        (lambda: TEXT[:600], (10, 60, 5000)),
        pytest.param(real_text, (1000, 3200, 6400), marks=needs_shared),
    ],
)
def test_codes_and_segmentation_equal_subword_nmts(tmp_path, text, sizes):
    settings, lines = Segmentation(), text()
    tokenised = [
        " ".join(token for word in line.split() for token in tokenise(word)) for line in lines
    ]
    Bpe.learn(settings, Counter(" ".join(lines).split()), max(sizes)).save(tmp_path / "largest")
    for size in sizes:
        codes = io.StringIO()
        learn_bpe(tokenised, codes, size)
        ours, theirs = Bpe.load(settings, tmp_path / "largest", size), BPE(codes)
        ours.save(tmp_path / "codes")
        assert (tmp_path / "codes").read_text(encoding="utf-8") == codes.getvalue()
        for line, tokens in zip(lines, tokenised, strict=True):
            pieces = [piece for word in line.split() for piece in ours.segment(word)]
            assert (
                "".join(p if p.endswith(" ") else f"{p}@@ " for p in pieces)
                == theirs.segment(tokens) + " "
            )


def test_text_without_a_frequent_pair_gives_no_merges():
    for words in ({"a": 9}, {"ab": 1}):
        bpe = Bpe.learn(Segmentation(), words, 10)
        assert (bpe.size, bpe.segment("ab")) == (0, ["a", "b "])


def test_unigram_equals_sentencepiece_with_its_defaults(tmp_path):
    lossy = Segmentation(scheme="unigram", lossless=False)
    ours = Unigram.learn(lossy, TEXT[:600], 5000)
    ours.save(tmp_path / "model")
    theirs = sentencepiece.SentencePieceProcessor(str(tmp_path / "model"))
    assert ours.size == len(theirs) < 5000
    for line in [*TEXT[:50], "ﬁ… жж"]:
        pieces = [piece.replace(" ", "▁") for word in line.split() for piece in ours.segment(word)]
        assert pieces == theirs.encode(line, out_type=str)
    # A run of characters that the model lacks is counted as the string that it is.
    counts = count_pieces(ours, {"жж": 5, "юю": 4})
    vocabulary = Vocabulary.of(counts, lossless=False, min_count=5)
    assert "жж" in vocabulary.ids
    assert Codec(ours, vocabulary).encode("юю")[-1] == UNKNOWN


def test_unigram_too_small_for_the_alphabet():
    with pytest.raises(UserError, match="can't learn 8 pieces"):
        Unigram.learn(Segmentation(scheme="unigram"), TEXT, 8)


def test_cap_counts_every_entry():
    vocabulary = Vocabulary.of({"a": 1, "b ": 3, "c": 2}, ["<to en>"], lossless=False, limit=7)
    assert vocabulary.entries[4:] == ["<to en>", "b ", "c"]
    assert list(map(is_piece, vocabulary.entries)) == [False] * 5 + [True] * 2
    assert vocabulary.unspoken() == [PAD, BOS, 4]


def test_usage_and_lengths():
    pieces = {"fi": Counter({" ab": 2, "c": 2}), "et": Counter({" ab": 1, "d": 1, "rare": 1})}
    vocabulary = Vocabulary([*SPECIALS, " ab", "c", "d"])
    assert piece_usage(vocabulary, pieces) == {"et+fi": 1, "fi": 1, "et": 1}
    assert piece_lengths(pieces["fi"], 2) == {"characters": 1.5, "pieces": 2}


@given(st.dictionaries(st.text("aab", min_size=2, max_size=12), st.integers(1, 5), min_size=1))
def test_merges_equal_subword_nmts_on_ties_and_overlaps(tokens):
    codes = io.StringIO()
    learn_bpe([f"{token} {count}" for token, count in tokens.items()], codes, 200, is_dict=True)
    ours = Bpe.learn(Segmentation(), tokens, 200)
    assert list(map(" ".join, ours.merges)) == codes.getvalue().splitlines()[1:]
    for token in [*tokens, "aaaaaaa", "ababab"] if ours.merges else ():
        assert "@@ ".join(ours.segment(token)) == BPE(codes).segment(token) + " "
