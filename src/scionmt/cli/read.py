"""Print the pairs that a study would read in some files, before filtering."""

import argparse
import sys

from scionmt.cli.options import add_corpus_options, corpus_options


def describe(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser)


def run(options: argparse.Namespace) -> None:
    from scionmt.corpus.formats import read_pairs

    languages, sources = corpus_options(options)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    pairs = empty = 0
    for source in sources:
        for pair in read_pairs(source.files, languages, source):
            if all(pair):
                pairs += 1
                sys.stdout.write(f"{pair[0]}\t{pair[1]}\n")
            else:
                empty += 1
    print(f"{pairs:,} pairs; {empty:,} more have an empty side", file=sys.stderr)
