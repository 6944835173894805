"""Write a text's token ids."""

from pathlib import Path

from scionmt.corpus.pairs import blocks, stored_side
from scionmt.study.specs import Encode
from scionmt.subwords.codec import Codec
from scionmt.subwords.ids import write_ids


def run(spec: Encode, folder: Path) -> dict[str, list[int]]:
    tokens = [
        write_ids(
            Codec.load(vocabulary),
            blocks(stored_side(spec.text / "train.tsv", side)),
            folder / str(side),
        )
        for side, vocabulary in enumerate(spec.vocabularies)
    ]
    return {"tokens": tokens}
