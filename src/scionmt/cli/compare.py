"""Compare a run's test scores and findings with those of a reference."""

import argparse
from pathlib import Path

from scionmt.files import shipped


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="as results/defauw-small")
    parser.add_argument(
        "reference",
        nargs="?",
        type=Path,
        metavar="REFERENCE",
        help="by default, the run of the same name that comes with scionmt",
    )


def run(options: argparse.Namespace) -> None:
    from scionmt.reporting.reference import compare

    name = options.folder.resolve().name
    lines, tables = compare(
        options.folder, options.reference or shipped() / "results/reference" / name
    )
    print(*lines, *(f"\n{table.markdown()}" for table in tables), sep="\n")
