"""New rows, sub-word sampling and temperature, against plain references."""

from collections import Counter

import numpy as np
import pytest

from scionmt.advice.fit import Counting, Fit, codecs
from scionmt.nmt.batching import Sentences
from scionmt.nmt.sampling import Sampler
from scionmt.settings.system import Segmentation
from scionmt.subwords.bpe import Bpe
from scionmt.subwords.codec import Codec
from scionmt.subwords.ids import encode_all
from scionmt.subwords.vocabulary import SPECIALS, Vocabulary
from scionmt.temperature import tempered
from scionmt.transfer.alignment import aligned_counts
from scionmt.transfer.blends import blend
from scionmt.transfer.merged import match_rows
from tests.nmt.helpers import PIECES, random_rows, sentences
from tests.toys import lexicon, pairs


def codec_of(*pieces):
    return Codec(Bpe(Segmentation(), []), Vocabulary([*SPECIALS, *pieces]))


def learnt(language, size=400):
    counting = Counting((language, "en"))
    counting.add(text := pairs(language, 400))
    return codecs(counting.text(text), [size])[size], counting.text(text)


def rows_of(how, parent, child, corpora=()):
    origins = match_rows(parent.vocabulary, child.vocabulary)
    matrix = blend(how, origins, parent, child, corpora).toarray()
    return {
        entry: {parent.vocabulary.entries[i]: weights[i] for i in weights.nonzero()[0]}
        for entry, weights in zip(child.vocabulary.entries, matrix, strict=True)
    }


def test_a_mean_row_keeps_the_words_boundary():
    parent = codec_of("<to de>", "<to en>", "<from de>", "ha", "us", "us ", "s ")
    child = codec_of("<to is>", "haus ", "haus", "us ", "þ", "þs ")
    rows = rows_of("mean", parent, child)
    assert rows["haus "] == {"ha": 0.5, "us ": 0.5}
    assert rows["haus"] == {"ha": 0.5, "us": 0.5}
    assert rows["<to is>"] == {"<to de>": 0.5, "<to en>": 0.5}
    assert (rows["us "], rows["þ"], rows["þs "]) == ({"us ": 1}, {}, {"s ": 1})
    assert rows_of("random", parent, child)["haus "] == {}


def test_alignment_is_ibm_model_1():
    ours, theirs = random_rows(30, 1), random_rows(30, 2)
    text = [([*a, 2], [*b, 2]) for a, b in zip(ours, theirs, strict=True)]
    counts = Counter({(f, e): 1 for a, b in text for f in a for e in b})
    for _ in range(5):
        totals = Counter()
        for (_, e), count in counts.items():
            totals[e] += count
        chance = {(f, e): count / totals[e] for (f, e), count in counts.items()}
        counts = Counter()
        for a, b in text:
            for f in a:
                for e in b:
                    counts[f, e] += chance[f, e] / sum(chance[f, each] for each in b)
    found = aligned_counts(sentences(ours), sentences(theirs), PIECES)
    assert dict(found.todok().items()) == pytest.approx(dict(counts))


@pytest.mark.parametrize("step", [1, -1])
def test_an_aligned_row_is_the_words_translation(step):
    (parent, _), (child, _) = learnt("de"), learnt("is")
    sides = [Sentences(*encode_all(child, side)) for side in zip(*pairs("is", 400), strict=True)]
    rows = rows_of("aligned", parent, child, [sides[::step]])
    new = {
        f"{ours} ": f"{english} "
        for ours, english in zip(lexicon("is"), lexicon("en"), strict=True)
        if f"{ours} " not in parent.vocabulary.ids
    }
    assert len(new) > 25
    for ours, english in new.items():
        assert rows[ours][english] > 0.7
        assert sum(rows[ours].values()) == pytest.approx(1)


def test_sampling_cuts_pieces_and_keeps_the_text():
    codec = codec_of("<to is>", "a", "b", "c ", "ab", "bc ", "abc ")
    ids = codec.vocabulary.ids
    sentence = [ids["<to is>"], ids["abc "], 2]
    sample = Sampler(codec.vocabulary.cuts(), 0.2)
    cut, lengths = sample(np.tile(sentence, 9000), np.full(9000, 3), np.random.default_rng(1))
    spelt = Counter(
        "|".join(codec.vocabulary.entries[i] for i in each[1:-1])
        for each in np.split(cut, lengths.cumsum()[:-1])
    )
    shares = {pieces: count / 9000 for pieces, count in spelt.items()}
    expected = {"abc ": 0.8, "ab|c ": 0.08, "a|bc ": 0.08, "a|b|c ": 0.04}
    assert shares == pytest.approx(expected, abs=0.012)


def test_temperature():
    parts = [("de", 600, 1.0), ("de", 150, 2.0), ("is", 100, 1.0)]
    assert tempered(parts, None) == pytest.approx(tempered(parts, 1)) == [1, 2, 1]
    # Square roots of 900 and 100 share the 1,000 pairs as 750 and 250.
    assert tempered(parts, 2) == pytest.approx([750 / 900, 1500 / 900, 2.5])


def test_advice_counts_what_a_plain_count_does():
    (parent, _), (child, text) = learnt("de", 60), learnt("is", 60)
    pieces = {
        language: Counter(p for pair in pairs("is", 400) for p in child.encode(pair[side]))
        for side, language in enumerate(("is", "en"))
    }
    both = pieces["is"] + pieces["en"]
    known = {p for p in both if child.vocabulary.entries[p] in parent.vocabulary.ids}
    fit = Fit(child, text)
    assert fit.rare == sum(count < 5 for count in both.values()) / len(both)
    assert fit.cells()[2] == f"{both.total() / 800:.1f}"
    running = {key: sum(each[p] for p in known) / each.total() for key, each in pieces.items()}
    assert fit.coverage(parent) == (len(known) / len(both), running)
    assert running["en"] > running["is"]
