"""Learning, counting and applying three sizes of BPE: our workflow, and subword-nmt's commands."""

import os
import shutil
import sys
from contextlib import chdir
from pathlib import Path

import numpy as np

from benchmarks.harness import Measurement, compare, peer_python, run
from benchmarks.text import Text
from scionmt.corpus.pairs import stored_side, write_pairs
from scionmt.errors import UserError
from scionmt.files import read_lines, write_json, write_lines
from scionmt.study.specs import Encode
from scionmt.study.workflow import Workflow, targets
from scionmt.subwords.bpe import tokenise
from scionmt.subwords.codec import Codec
from scionmt.subwords.ids import map_ids

SIZES = (10_000, 32_000, 64_000)


def subwords(text: Text, rounds: int) -> Measurement:
    folder = text.folder / "subwords"
    write_pairs(folder / "text.tsv", text.pairs)
    corpus = {"languages": ["xx", "en"], "sources": {"text": "text.tsv"}, "dev": 1, "test": 0}
    study = {
        "name": "b",
        "corpora": {"xx": corpus},
        "children": {"xx": {}},
        "grids": [{"vocabularies": SIZES}],
    }
    write_json(folder / "config.yaml", study)
    with chdir(folder):
        workflow = Workflow([])
    command = [sys.executable, "-m", "scionmt", "run"]
    (selection,), encodings = workflow.of_kind("select"), workflow.of_kind("encode")
    run([*command, *targets([selection])], cwd=folder)
    # The peer is handed tokenised text. We tokenise inside the time.
    lines = (
        line
        for side in (0, 1)
        for line in stored_side(folder / selection.folder / "train.tsv", side)
    )
    write_lines(
        folder / "tokens",
        (" ".join(t for word in line.split() for t in tokenise(word)) for line in lines),
    )

    def ours() -> Measurement:
        for kind in ("select", "learn", "vocabulary", "encode"):
            shutil.rmtree(folder / "results/store" / kind, ignore_errors=True)
        return run([*command, *targets(encodings)], cwd=folder)

    def peer() -> Measurement:
        tool, workers = peer_python().with_name("subword-nmt"), f"--num-workers {os.cpu_count()}"
        commands = [f"learn-bpe -i tokens -o codes -s {max(SIZES)} {workers}"]
        for size in SIZES:
            commands.append(f"apply-bpe -i tokens -o {size}.bpe -c codes --merges {size} {workers}")
            commands.append(f"get-vocab -i {size}.bpe -o {size}.vocabulary")
        runs = [run([tool, *each.split()], cwd=folder) for each in commands]
        return {
            "value": sum(each["value"] for each in runs),
            "peak_mb": max(each["peak_mb"] for each in runs),
        }

    result = compare(ours, peer, "s", rounds)
    for size, job in zip(SIZES, encodings, strict=True):
        assert isinstance(job.spec, Encode)
        _check_identical(folder, size, folder / job.spec.vocabularies[0], folder / job.folder)
    reached = len(list(read_lines(folder / "codes"))) - 1
    megabytes = (folder / "text.tsv").stat().st_size / 1e6
    return result | {
        "note": f"{megabytes:.0f} MB of text, {reached:,} merges reached, identical output"
    }


def _check_identical(folder: Path, size: int, vocabulary: Path, encoded: Path) -> None:
    codec = Codec.load(vocabulary)
    marked = [
        piece[:-1] if piece.endswith(" ") else f"{piece}@@" for piece in codec.vocabulary.entries
    ]
    ids = np.concatenate([map_ids(codec, encoded / side)[0] for side in "01"])
    theirs = " ".join(read_lines(folder / f"{size}.bpe"))
    same_codes = (
        list(read_lines(vocabulary / "subwords.model"))
        == list(read_lines(folder / "codes"))[: size + 1]
    )
    if not same_codes or " ".join(map(marked.__getitem__, ids.tolist())) != theirs:
        raise UserError(f"our output differs from subword-nmt's at {size} merges, in {folder}")
