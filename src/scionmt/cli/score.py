"""Score translations, and test each system against the first."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from scionmt.errors import UserError


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--reference", type=Path, required=True, metavar="FILE")
    parser.add_argument(
        "--system", action="append", required=True, metavar="NAME=FILE[,FILE...]",
        help="once for each system; several files are several runs of it",
    )  # fmt: skip
    parser.add_argument(
        "--metrics", help="of bleu, chrf, ter, meteor and length; bleu,chrf,ter by default"
    )
    parser.add_argument("--tokenize", help="13a, none, intl, zh or char, for every metric but chrF")
    parser.add_argument("--lowercase", action="store_true")
    parser.add_argument("--resamples", help="for s_sel and p; 10000 by default")
    parser.add_argument("--seed")
    parser.add_argument(
        "--json", action="store_true", help="print {NAME: {metric: {score, s_sel, s_opt, p}}}"
    )


def run(options: argparse.Namespace) -> None:
    from tabulate import tabulate

    from scionmt.evaluation.significance import Summary, summarise
    from scionmt.evaluation.statistics import Scorer
    from scionmt.settings.load import check
    from scionmt.settings.report import Scoring, Significance

    metrics = options.metrics and options.metrics.lower().split(",")
    scoring = check(
        Scoring, {"metrics": metrics, "tokenize": options.tokenize, "lowercase": options.lowercase}
    )
    significance = check(Significance, {"resamples": options.resamples, "seed": options.seed})
    references = _lines(options.reference)
    if not any(references):
        raise UserError(f"{options.reference} is empty")
    systems = _systems(options.system, options.reference, len(references))

    scorer, exams = Scorer(scoring), [(runs, references) for runs in systems.values()]
    tables = {str(metric): scorer.statistics(metric, exams) for metric in scoring.metrics}
    statistics = {
        name: {metric: each[number] for metric, each in tables.items()}
        for number, name in enumerate(systems)
    }
    baseline, *others = systems
    summaries = summarise(statistics, dict.fromkeys(others, baseline), significance)

    if options.json:
        print(json.dumps(summaries, default=asdict, indent=1))
        return

    def cell(summary: Summary) -> str:
        s_opt = "-" if summary.s_opt is None else f"{summary.s_opt:.1f}"
        p = "-" if summary.p is None else f"{summary.p:.4f}"
        return f"{summary.score:.1f} ({summary.s_sel:.1f}/{s_opt}/{p})"

    rows = [[name, *map(cell, each.values())] for name, each in summaries.items()]
    print(tabulate(rows, ["system", *tables], disable_numparse=True))
    print(f"\nmean (s_sel/s_opt/p against {baseline}), {significance.resamples} resamples")
    print(*(f"{metric}: {scorer.signature(metric)}" for metric in tables), sep="\n")


def _lines(path: Path) -> list[str]:
    from scionmt.corpus.formats.members import plain_file
    from scionmt.text import normalise

    return [normalise(line) for line in plain_file(path, None).lines()]


def _systems(arguments: list[str], reference: Path, count: int) -> dict[str, list[list[str]]]:
    systems: dict[str, list[list[str]]] = {}
    for argument in arguments:
        name, _, files = argument.partition("=")
        if not (name and files) or name in systems:
            raise UserError(f"--system {argument}: give a name of its own, `=`, and its files")
        paths = [files] if Path(files).is_file() else files.split(",")
        systems[name] = [_lines(Path(path)) for path in paths]
        for path, lines in zip(paths, systems[name], strict=True):
            if len(lines) != count:
                raise UserError(f"{path} has {len(lines)} lines but {reference} has {count}")
    return systems
