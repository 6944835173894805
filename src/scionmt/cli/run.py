"""Run the study in ./config.yaml, or else the demo."""

import argparse
import os
import re
import sys
from pathlib import Path

from scionmt.files import shipped


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "snakemake",
        nargs="*",
        help="Snakemake's targets and options, such as `tables`, `-n` or `--configfile FILE`. "
        "All cores are used unless `--cores` or a profile says otherwise.",
    )


def run(options: argparse.Namespace) -> None:
    arguments, cores = list(options.snakemake), ["--cores", "all"]
    if "--profile" in arguments[:-1]:
        place = arguments.index("--profile") + 1
        # An installed package has its profiles inside it.
        for folder in (Path(arguments[place]), shipped() / arguments[place]):
            if (profile := folder / "config.yaml").is_file():
                arguments[place] = str(folder)
                cores *= not re.search(rb"^cores:", profile.read_bytes(), re.MULTILINE)
                break
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(shipped() / "Snakefile")]
    os.execv(sys.executable, [*command, *cores, *arguments])
