"""Count a sub-word model's pieces into a vocabulary, and note how each language uses it."""

from collections import Counter
from pathlib import Path
from typing import Any

from scionmt.files import read_json
from scionmt.study.specs import SUMMARY, Count
from scionmt.subwords.codec import Codec, load_segmenter
from scionmt.subwords.counts import count_pieces, load_words, piece_lengths, piece_usage
from scionmt.subwords.vocabulary import Vocabulary, is_piece


def run(spec: Count, folder: Path) -> dict[str, Any]:
    settings, size = spec.subwords.segmentation, spec.subwords.size
    segmenter = load_segmenter(settings, spec.learnt / "subwords.model", size)
    pieces, sentences = {}, {}
    for language in dict.fromkeys(part.language for part in spec.parts):
        parts = [part for part in spec.parts if part.language == language]
        words = load_words((part.text / f"{part.side}.words", part.weight) for part in parts)
        pieces[language] = count_pieces(segmenter, words)
        sentences[language] = sum(
            read_json(part.text / SUMMARY)["pairs"] * part.weight for part in parts
        )
    counts = sum(pieces.values(), Counter[str]())
    vocabulary = Vocabulary.of(
        counts, spec.tags, settings.lossless, spec.min_count, size if spec.capped else None
    )
    Codec(segmenter, vocabulary).save(folder)
    return {
        "reached": segmenter.size,
        "entries": len(vocabulary),
        "pieces": sum(map(is_piece, vocabulary.entries)),
        "left_out": sum(count for piece, count in counts.items() if piece not in vocabulary.ids)
        / counts.total(),
        "usage": piece_usage(vocabulary, pieces),
        "lengths": {each: piece_lengths(pieces[each], sentences[each]) for each in pieces},
    }
