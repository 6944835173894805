"""Metrics in two halves: statistics for each sentence, and a score from their sums.

The first half is slow and runs once. The second takes many sums at once, for resampling.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def ratio(above: Floats, below: Floats) -> Floats:
    """Zero where there is nothing to divide by."""
    return np.divide(above, below, out=np.zeros(np.broadcast(above, below).shape), where=below > 0)


def bleu(sums: Floats) -> Floats:
    """Sums are: hypothesis length, reference length, 4 counts of matches, 4 of n-grams."""
    matches, totals = sums[..., 2:6], sums[..., 6:10]
    # mteval's smoothing: the k-th order without a match counts as 1/2^k of one.
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, -1))
    brevity = np.exp(np.minimum(0, 1 - ratio(sums[..., 1], sums[..., 0])))
    return 100 * brevity * ratio(smoothed, totals).prod(-1) ** 0.25 * matches.any(-1)


def chrf(sums: Floats) -> Floats:
    """Sums are, for each order: n-grams in the hypothesis, in the reference, and in both."""
    ours, theirs, matches = sums[..., 0::3], sums[..., 1::3], sums[..., 2::3]
    orders = ((ours > 0) & (theirs > 0)).sum(-1)
    precision = ratio(ratio(matches, ours).sum(-1), orders)
    recall = ratio(ratio(matches, theirs).sum(-1), orders)
    return 100 * ratio(5 * precision * recall, 4 * precision + recall)


def per_reference_word(sums: Floats) -> Floats:
    """Sums are a count of edits or of words, and the reference's length."""
    return 100 * np.where(sums[..., 1] > 0, ratio(sums[..., 0], sums[..., 1]), sums[..., 0] > 0)


def meteor(sums: Floats) -> Floats:
    """METEOR 1.5's English ranking task, from the 23 statistics that its scorer prints."""
    alpha, beta, gamma, delta = 0.85, 0.2, 0.6, 0.75
    modules = np.array([1.0, 0.6, 0.8, 0.6])  # exact, stem, synonym, paraphrase

    def matched_share(side: int) -> Floats:
        content, function = sums[..., 4 + side : 20 : 4], sums[..., 6 + side : 20 : 4]
        words, function_words = sums[..., side], sums[..., 2 + side]
        weighted = delta * (words - function_words) + (1 - delta) * function_words
        return ratio((delta * content + (1 - delta) * function) @ modules, weighted)

    precision, recall = matched_share(0), matched_share(1)
    mean = ratio(precision * recall, alpha * precision + (1 - alpha) * recall)
    fragmentation = ratio(sums[..., 20], sums[..., 21:23].mean(-1))
    return 100 * mean * (1 - gamma * fragmentation**beta)


FORMULAS = {
    "bleu": bleu,
    "chrf": chrf,
    "ter": per_reference_word,
    "meteor": meteor,
    "length": per_reference_word,
}
