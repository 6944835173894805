"""Word and piece counts. Everything that can work on word types does, not on running text."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from scionmt.files import read_lines, write_lines
from scionmt.subwords.bpe import GLUE
from scionmt.subwords.segmenter import Segmenter
from scionmt.subwords.vocabulary import Vocabulary


def save_words(path: Path, words: Mapping[str, int]) -> None:
    write_lines(path, (f"{word} {count}" for word, count in words.items()))


def load_words(files: Iterable[tuple[Path, float]]) -> Counter[str]:
    """The sum of several files' counts, each with a weight."""
    words: Counter[str] = Counter()
    for path, weight in files:
        for line in read_lines(path):
            word, count = line.split(" ")
            words[word] += round(int(count) * weight) or 1
    return words


def count_pieces(segmenter: Segmenter, words: Mapping[str, int]) -> Counter[str]:
    pieces: Counter[str] = Counter()
    for word, count in words.items():
        for piece in segmenter.segment(word):
            pieces[piece] += count
    return pieces


def piece_usage(vocabulary: Vocabulary, pieces: Mapping[str, Mapping[str, int]]) -> dict[str, int]:
    """How many of the vocabulary's pieces occur in exactly each combination of languages."""
    users = (
        "+".join(each for each in sorted(pieces) if entry in pieces[each])
        for entry in vocabulary.entries
    )
    return dict(Counter(filter(None, users)))


def piece_lengths(pieces: Counter[str], sentences: float) -> dict[str, float]:
    """Means over running text. Word boundaries and the tokeniser's marks are not characters."""
    characters = sum(len(piece.strip(f" {GLUE}")) * count for piece, count in pieces.items())
    return {"characters": characters / pieces.total(), "pieces": pieces.total() / sentences}
