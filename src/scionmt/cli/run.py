"""Run the study in ./config.yaml, or else the demo."""

import argparse
import os
import sys

from scionmt.files import shipped


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "snakemake",
        nargs="*",
        help="Snakemake's targets and options, such as `tables`, `-n` or `--configfile FILE`. "
        "All cores are used unless `--cores` is given.",
    )


def run(options: argparse.Namespace) -> None:
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(shipped() / "Snakefile")]
    os.execv(sys.executable, [*command, "--cores", "all", *options.snakemake])
