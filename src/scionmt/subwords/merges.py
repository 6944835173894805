"""Learning and applying BPE merges (Sennrich et al. 2016), with exactly subword-nmt's results.

subword-nmt scans every pair's count for each merge. Here pairs wait in buckets by count, and a word
is a string with one character a symbol, so that finding a pair in it is one call.
"""

import heapq
import sys
from bisect import insort
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, repeat

Merge = tuple[str, str]
WORD_END = "</w>"
_RAREST = 2
_NEVER = sys.maxsize


def learn_merges(tokens: Mapping[str, int]) -> Iterator[Merge]:
    """The most frequent pair each time, of equals the greatest, until none occurs twice."""
    table = _Table(tokens)
    buckets: dict[int, list[tuple[Merge, str]]] = {}
    levels: list[int] = []  # the buckets' counts, negated, as a heap

    def file(pair: str, current: int) -> None:
        if (count := table.counts[pair]) < _RAREST:
            table.forget(pair)
        elif count == current:
            insort(buckets[count], (table.spelt(pair), pair))
        else:
            if count not in buckets:
                heapq.heappush(levels, -count)
            buckets.setdefault(count, []).append((table.spelt(pair), pair))

    for pair in list(table.counts):
        file(pair, 0)
    while levels:
        level = -heapq.heappop(levels)
        bucket = buckets[level]
        bucket.sort()
        while bucket:
            merge, pair = bucket.pop()
            # A count only falls once its pair exists, so it is checked just when its turn comes.
            if table.counts[pair] < level:
                file(pair, level)
                continue
            yield merge
            for new in table.merge(pair):
                file(new, level)
        del buckets[level]


class _Table:
    """The words, and for each pair of neighbouring symbols its count and the words that have it."""

    def __init__(self, tokens: Mapping[str, int]) -> None:
        inner = sorted(set("".join(tokens)))
        self._names = [*inner, *(letter + WORD_END for letter in inner)]
        codes = {ord(letter): number for number, letter in enumerate(inner)}
        spelt = (token.translate(codes) for token in tokens)
        self._words = [word[:-1] + chr(ord(word[-1]) + len(inner)) for word in spelt]
        self._weights = list(tokens.values())
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, word in enumerate(self._words):
            for start in range(len(word) - 1):
                self._holders[word[start : start + 2]].append(number)
        weight = self._weights.__getitem__
        self.counts = defaultdict(
            int, {pair: sum(map(weight, each)) for pair, each in self._holders.items()}
        )

    def spelt(self, pair: str) -> Merge:
        return self._names[ord(pair[0])], self._names[ord(pair[1])]

    def forget(self, pair: str) -> None:
        del self._holders[pair], self.counts[pair]

    def merge(self, pair: str) -> set[str]:
        """Replace the pair with a new symbol everywhere, and give the pairs that this makes."""
        words, weights, counts, holders = self._words, self._weights, self.counts, self._holders
        left, right, symbol, made = pair[0], pair[1], chr(len(self._names)), set()
        self._names.append("".join(self.spelt(pair)))
        for number in holders.pop(pair):
            word, weight = words[number], weights[number]
            while (at := word.find(pair)) >= 0:
                before, after = word[:at], word[at + 2 :]
                if before:
                    counts[before[-1] + left] -= weight
                    made.add(new := before[-1] + symbol)
                    counts[new] += weight
                    holders[new].append(number)
                if after:
                    counts[right + after[0]] -= weight
                    made.add(new := symbol + after[0])
                    counts[new] += weight
                    holders[new].append(number)
                words[number] = word = before + symbol + after
        return made


def rank_merges(merges: Sequence[Merge]) -> dict[Merge, int]:
    """Of a merge that is listed twice, the first counts."""
    return dict(zip(reversed(merges), reversed(range(len(merges))), strict=True))


def apply_merges(token: str, ranks: Mapping[Merge, int]) -> list[str]:
    """The token's symbols, without the mark of its end."""
    symbols, rank = [*token[:-1], token[-1] + WORD_END], ranks.get
    # One for each symbol and the next.
    waiting = [*map(rank, pairwise(symbols), repeat(_NEVER)), _NEVER]
    while (first := min(waiting)) != _NEVER:
        at = waiting.index(first)
        symbols[at] = merged = symbols[at] + symbols.pop(at + 1)
        del waiting[at]
        if at:
            waiting[at - 1] = rank((symbols[at - 1], merged), _NEVER)
        if at + 1 < len(symbols):
            waiting[at] = rank((merged, symbols[at + 1]), _NEVER)
    symbols[-1] = symbols[-1].removesuffix(WORD_END)
    return symbols
