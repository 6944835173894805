"""Decoding speed with beam 4, on an int8 export of a trained model."""

import shutil
import sys
from itertools import islice
from pathlib import Path

from benchmarks.harness import Measurement, compare, run, worker
from benchmarks.quality import chrf, eole_decode, ids_chrf, trained
from benchmarks.text import Text
from scionmt.files import read_lines, write_lines
from scionmt.settings.system import Search
from scionmt.subwords.codec import Codec
from scionmt.subwords.vocabulary import END
from scionmt.translator import Translator
from scionmt.translator.export import export


def _exported(folder: Path) -> Path:
    shutil.rmtree(folder / "export", ignore_errors=True)
    export(folder / "ours", folder / "export", "int8")
    return folder / "export"


def decode(text: Text, rounds: int) -> Measurement:
    folder = trained(text)
    task, source = {"export": _exported(folder)}, folder / "decode.src"
    write_lines(source, islice(read_lines(folder / "train.src"), 3000))
    result = compare(
        lambda: worker("decode", task | {"src": source}),
        lambda: eole_decode(folder, source),
        "sentences/s",
        rounds,
    )
    int8 = ids_chrf(folder, worker("decode", task | {"src": folder / "dev.src"})["ids"])
    exact = chrf(
        folder,
        Translator(folder / "ours", Search()).translate(
            list(read_lines(folder / "dev.raw")), "xx", "en"
        ),
    )
    return result | {
        "note": f"dev chrF {int8:.1f} in int8, {exact:.1f} in float32 with our own search"
    }


def translate(text: Text, rounds: int) -> Measurement:
    """Whole commands, start-up included. Lines are distinct, as we translate repeats once."""
    folder = trained(text)
    model, codec = _exported(folder), Codec.load(folder)
    lines = list(dict.fromkeys(read_lines(folder / "train.raw")))[:20_000]
    write_lines(folder / "input.txt", lines)
    entries = codec.vocabulary.entries
    write_lines(
        folder / "input.pieces",
        ("\t".join(entries[i] for i in [*codec.encode(line), END]) for line in lines),
    )
    command = [
        sys.executable,
        "-m",
        "scionmt",
        "translate",
        str(model),
        "--from",
        "xx",
        "--to",
        "en",
    ]
    task = {"export": model, "input": folder / "input.pieces", "output": folder / "output.pieces"}

    def rate(done: Measurement) -> Measurement:
        return done | {"value": len(lines) / done["seconds"]}

    return compare(
        lambda: rate(run([*command, "-i", folder / "input.txt", "-o", folder / "output.txt"])),
        lambda: rate(worker("bare_ctranslate2", task)),
        "sentences/s",
        rounds,
    )
