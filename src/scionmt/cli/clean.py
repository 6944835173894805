"""List stored work that no study in results/ uses, and remove it if asked to."""

import argparse
import shutil
from pathlib import Path

from scionmt.cli.options import add_config_option


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="delete what is listed")
    add_config_option(parser)


def run(options: argparse.Namespace) -> None:
    from scionmt.study.specs import SUMMARY
    from scionmt.study.store import unused
    from scionmt.study.workflow import Workflow

    configured = options.configfile or Path("config.yaml").exists()
    folders, total = unused(Workflow(options.configfile).uses() if configured else []), 0.0
    for folder in folders:
        size = sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6
        print(f"{size:10,.1f} MB  {folder}")
        total += size
        if options.remove:
            # Without its summary, a half-removed job does not pass for a whole one.
            (folder / SUMMARY).unlink(missing_ok=True)
            shutil.rmtree(folder)
    advice = "" if options.remove or not folders else " `scionmt clean --remove` deletes them."
    print(
        f"{len(folders)} jobs, {total:,.1f} MB, "
        f"{'removed' if options.remove else 'unused'}.{advice}"
    )
