import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.metrics.lib_ter import translation_edit_rate

from scionmt.evaluation.metrics import FORMULAS
from scionmt.evaluation.significance import summarise
from scionmt.evaluation.statistics import Scorer
from scionmt.evaluation.ter import edit_count
from scionmt.settings.report import Scoring, Significance

sentence = st.lists(st.sampled_from(["a", "A", "b", "cat,", "dog", "é", "."]), max_size=12).map(
    " ".join
)


@given(st.lists(st.tuples(sentence, sentence), min_size=1, max_size=5))
def test_scores_and_signatures_equal_sacrebleus(pairs):
    hypotheses, references = map(list, zip(*pairs, strict=True))
    scorer = Scorer(Scoring())
    for name, theirs in {"bleu": BLEU(), "chrf": CHRF(), "ter": TER()}.items():
        ours = FORMULAS[name](scorer.statistics(name, [([hypotheses], references)])[0].sum(1))
        assert ours[0] == pytest.approx(
            theirs.corpus_score(hypotheses, [references]).score, abs=1e-6
        )
        assert scorer.signature(name) == str(theirs.get_signature())


def test_tokenisation_and_case_apply_and_show():
    scorer = Scorer(Scoring(tokenize="13a", lowercase=True))
    for name, perfect in {"bleu": 100, "ter": 0, "length": 100}.items():
        (statistics,) = scorer.statistics(
            name, [([["The cat sat, again."]], ["the cat sat , again ."])]
        )
        assert FORMULAS[name](statistics.sum(1))[0] == pytest.approx(perfect)
        assert "tok:13a" in scorer.signature(name)
    assert "case:lc" in scorer.signature("bleu")


def edits(*runs):
    """TER statistics for sentences of 10 words."""
    return {"ter": np.stack([np.array(runs, float), np.full(np.shape(runs), 10.0)], -1)}


def test_deviations():
    runs = np.random.default_rng(0).integers(10, size=(3, 200))
    summary = summarise({"a": edits(*runs)}, {}, Significance())["a"]["ter"]
    assert summary.score == pytest.approx(10 * runs.mean())
    assert summary.s_opt == pytest.approx(10 * runs.mean(1).std(ddof=1))
    # The bootstrap of a mean has a closed form.
    assert summary.s_sel == pytest.approx(10 * runs.std(1).mean() / 200**0.5, rel=0.02)
    assert summary.p is None


def test_p_equals_the_exact_test_and_counts_ties():
    first, second = [3, 5, 2, 8, 1, 4, 4, 6], [1, 5, 3, 4, 0, 2, 5, 3]
    gaps = np.subtract(first, second)
    exact = np.mean(
        [abs(gaps @ signs) >= abs(gaps.sum()) for signs in itertools.product((1, -1), repeat=8)]
    )
    systems = {"base": edits(first), "other": edits(second), "twin": edits(first)}
    found = summarise(systems, {"other": "base", "twin": "base"}, Significance())
    assert found["other"]["ter"].p == pytest.approx(exact, abs=0.015)
    assert (found["twin"]["ter"].p, found["twin"]["ter"].s_opt) == (1, None)


@pytest.mark.parametrize(("longest", "words", "count"), [(8, 4, 400), (30, 15, 40), (90, 200, 25)])
def test_ter_equals_sacrebleus_on_shuffled_and_cut_sentences(longest, words, count):
    draw = random.Random(longest)
    for _ in range(count):
        reference = [str(draw.randrange(words)) for _ in range(draw.randint(1, longest))]
        a, b, c = sorted(draw.choices(range(len(reference) + 1), k=3))
        hypothesis = (
            reference[b:c] + reference[:a] + reference[c:] + reference[a:b][: draw.randrange(9)]
        )
        hypothesis = [
            word if draw.random() < 0.8 else str(draw.randrange(words)) for word in hypothesis
        ]
        assert edit_count(hypothesis, reference) == translation_edit_rate(hypothesis, reference)[0]
