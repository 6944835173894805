"""Options that several commands share."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from scionmt.errors import UserError
from scionmt.text import Pair

if TYPE_CHECKING:
    from scionmt.settings.corpus import Source


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="TSV, CSV, xlsx, JSON Lines, TMX, XLIFF, PO, MO, or aligned text files two by two",
    )
    parser.add_argument("--languages", required=True, metavar="ga,en")
    parser.add_argument("--encoding", help="of text files that are not UTF-8, such as cp1252")
    parser.add_argument(
        "--columns", metavar="en,ga", help="the order in a table whose header doesn't give it"
    )


def language_pair(text: str, option: str) -> Pair:
    from scionmt.settings.corpus import Corpus
    from scionmt.settings.load import check

    codes = [
        first.lower() + mark.replace("-", "_") + rest
        for first, mark, rest in (code.strip().partition("-") for code in text.split(","))
    ]
    if len(codes) != 2:
        raise UserError(f"{option}: give two language codes, such as ga,en")
    return check(Corpus, {"languages": codes, "sources": {"any": "file"}}).languages


def corpus_options(options: argparse.Namespace) -> tuple[Pair, list["Source"]]:
    languages = language_pair(options.languages, "--languages")
    columns = options.columns and language_pair(options.columns, "--columns")
    if columns and set(columns) != set(languages):
        raise UserError(f"--columns: should be {' and '.join(languages)}, in the table's order")
    return languages, sources_of(options.files, encoding=options.encoding, columns=columns)


def sources_of(files: Sequence[Path], **layout: object) -> list["Source"]:
    """A source for each file with both languages, and for each two of the others."""
    from scionmt.corpus.formats import holds_both
    from scionmt.settings.corpus import Source
    from scionmt.settings.load import check

    texts = [file for file in files if not holds_both(file)]
    if len(texts) > 1 and len(texts) % 2:
        raise UserError(
            f"{texts[-1]}: aligned text files come two by two, and this one is left over"
        )
    groups = [[file] for file in files if holds_both(file)] + [
        texts[i : i + 2] for i in range(0, len(texts), 2)
    ]
    return [check(Source, {"files": group, **layout}) for group in groups]


def add_config_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--configfile", nargs="+", default=[], metavar="FILE", help="by default config.yaml"
    )
