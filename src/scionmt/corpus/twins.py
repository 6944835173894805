"""Near twins: sentences that share at least four fifths of the longer one's words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import regex

_WORD = regex.compile(r"\p{Han}|[\p{L}\p{M}\p{N}]+")


def words_of(sentence: str) -> frozenset[str]:
    return frozenset(_WORD.findall(sentence.casefold()))


def have_twins(sentences: Sequence[str], text: Iterable[str]) -> list[bool]:
    """Reads the text once. A twin must have one of a sentence's rarest fifth of words, so only
    those are looked up."""
    wanted = [words_of(sentence) for sentence in sentences]
    holders = _by_rare_words(wanted)
    found = [False] * len(wanted)
    for theirs in map(words_of, text):
        for word in theirs:
            for number in holders.get(word, ()):
                ours = wanted[number]
                found[number] |= 5 * len(ours & theirs) >= 4 * max(len(ours), len(theirs))
    return found


def _by_rare_words(sentences: Sequence[frozenset[str]]) -> Mapping[str, list[int]]:
    counts = Counter(word for words in sentences for word in words)
    holders = defaultdict(list)
    for number, words in enumerate(sentences):
        for word in sorted(words, key=counts.__getitem__)[: len(words) // 5 + 1]:
            holders[word].append(number)
    return holders
