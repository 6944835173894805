"""The `scionmt` command. Each sub-command imports what it needs only when it runs."""

import argparse
import sys
from collections.abc import Sequence

from scionmt import __version__
from scionmt.cli import (
    clean,
    compare,
    export,
    init,
    meteor,
    read,
    redraw,
    run,
    score,
    status,
    translate,
)
from scionmt.errors import messages

_COMMANDS = {
    "init": init,
    "read": read,
    "run": run,
    "status": status,
    "translate": translate,
    "export": export,
    "score": score,
    "redraw": redraw,
    "compare": compare,
    "clean": clean,
    "install-meteor": meteor,
}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(
        prog="scionmt", description="Transfer learning for low-resource translation."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        module.describe(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    if arguments and arguments[0] == "run" and not {"-h", "--help"} & set(arguments):
        options = argparse.Namespace(command="run", snakemake=arguments[1:])
    else:
        options = parser.parse_args(arguments)
    with messages():
        _COMMANDS[options.command].run(options)
