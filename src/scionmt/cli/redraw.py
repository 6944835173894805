"""Draw every table and figure of a study again, from its TSV files alone."""

import argparse
from pathlib import Path

from scionmt.errors import UserError


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="as results/demo")
    parser.add_argument(
        "--to",
        type=Path,
        metavar="DIR",
        help="first copy the numbers and the provenance, without models or text, to DIR/<study>",
    )


def run(options: argparse.Namespace) -> None:
    from scionmt.reporting.reference import keep, redraw

    for folder in options.folders:
        target = options.to / folder.resolve().name if options.to else folder
        if options.to:
            if (target / ".jobs").exists():
                raise UserError(f"--to: {target} holds a study's own results")
            keep(folder, target)
        print(f"{target}: {', '.join(redraw(target))}")
