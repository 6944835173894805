"""Run the study in ./config.yaml, or else the demo."""

import argparse
import os
import sys
from pathlib import Path

from scionmt.files import shipped


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "snakemake",
        nargs="*",
        help="Snakemake's targets and options, such as `tables`, `-n` or `--configfile FILE`. "
        "All cores are used unless `--cores` or `--profile` is given.",
    )


def run(options: argparse.Namespace) -> None:
    arguments = list(options.snakemake)
    if "--profile" in arguments[:-1]:
        place = arguments.index("--profile") + 1
        if not Path(arguments[place]).exists() and (shipped() / arguments[place]).is_dir():
            arguments[place] = str(shipped() / arguments[place])
    else:
        arguments = ["--cores", "all", *arguments]
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(shipped() / "Snakefile")]
    os.execv(sys.executable, [*command, *arguments])
