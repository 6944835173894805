"""Translate standard input, or files, line for line."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from scionmt.errors import UserError


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        nargs="?",
        type=Path,
        help="a model's folder; by default the only one in results/*/best",
    )
    parser.add_argument("--from", dest="source", required=True, metavar="LANGUAGE")
    parser.add_argument("--to", dest="target", required=True, metavar="LANGUAGE")
    parser.add_argument(
        "-i", "--input", nargs="+", type=Path, metavar="FILE", help="in place of standard input"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="in place of standard output"
    )
    parser.add_argument("--beam", help="hypotheses kept a sentence; 4 by default")
    parser.add_argument(
        "--raw",
        action="store_true",
        help="leave placeholders and URLs to the model, as a study's scores do",
    )


def run(options: argparse.Namespace) -> None:
    from scionmt.corpus.pairs import blocks
    from scionmt.files import writing
    from scionmt.settings.load import check
    from scionmt.settings.system import Search
    from scionmt.translator import Translator

    search = check(Search, {"beam": options.beam, "verbatim": not options.raw})
    translator = Translator(options.model or _only_model(options.source, options.target), search)
    translator.translate([], options.source, options.target)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    typed = not options.input and sys.stdin.isatty()
    with writing(options.output) if options.output else nullcontext(sys.stdout) as out:
        for block in blocks(_lines(options.input), 1 if typed else 4000):
            out.writelines(
                f"{line}\n" for line in translator.translate(block, options.source, options.target)
            )
            out.flush()


def _lines(files: list[Path] | None) -> Iterator[str]:
    from scionmt.corpus.formats.members import plain_file, text_lines

    if not files:
        yield from text_lines(sys.stdin.buffer, "standard input")
    for file in files or ():
        yield from plain_file(file, None).lines()


def _only_model(source: str, target: str) -> Path:
    from scionmt.settings.card import Card

    best = sorted(Path("results").glob("*/best/*"))
    fitting = [folder for folder in best if (source, target) in Card.load(folder).directions]
    if len(fitting) != 1:
        found = f" Choose from: {', '.join(map(str, fitting or best))}" if best else ""
        raise UserError(
            f"{len(fitting)} models in results/*/best translate {source}-{target}. Name one.{found}"
        )
    return fitting[0]
