"""Write a model as a self-contained CTranslate2 folder, which translates faster on a CPU."""

import argparse
from pathlib import Path


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="such as results/demo/best/is")
    parser.add_argument("folder", type=Path, help="a new or an empty one")
    parser.add_argument("--precision", choices=["int8", "float32"], default="int8")


def run(options: argparse.Namespace) -> None:
    from scionmt.translator.export import export

    export(options.model, options.folder, options.precision)
    print(f"Exported to {options.folder}. Its README.md says how to use it.")
