"""Read a corpus, say what is in it, and write a config.yaml that suits it."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scionmt.cli.options import add_corpus_options, corpus_options, language_pair, sources_of
from scionmt.errors import UserError
from scionmt.files import usable_cores
from scionmt.text import Pair

if TYPE_CHECKING:
    from scionmt.advice.fit import Fit
    from scionmt.advice.survey import Survey

CONFIG = Path("config.yaml")


def describe(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser)
    for split in ("dev", "test"):
        parser.add_argument(
            f"--{split}",
            nargs="+",
            type=Path,
            default=[],
            metavar="FILE",
            help=f"your own {split} set",
        )
    parser.add_argument(
        "--parent", action="append", default=[],
        help="a corpus as de,en:FILE[,FILE], demo corpora as de+nl, a model's folder, an OPUS-MT "
        "name, or none. May be repeated. By default, the demo's corpora that share a language",
    )  # fmt: skip


def run(options: argparse.Namespace) -> None:
    if CONFIG.exists() or CONFIG.is_symlink():
        raise UserError(
            f"{CONFIG} exists already, and is left as it is. Move it, or use another folder."
        )
    from scionmt.advice import fit, proposal, sizing, survey
    from scionmt.corpus.formats import read_pairs
    from scionmt.settings.base import short

    languages, sources = corpus_options(options)
    child = languages[1] if languages[0] == "en" else languages[0]
    corpora, parents = _parents(options.parent, languages, child)
    named = {
        " and ".join(map(str, each.files)): read_pairs(each.files, languages, each)
        for each in sources
    }
    found = survey.survey(dict(named), languages)
    _tell(found)
    pairs = found.fates["train"]
    if pairs < sizing.FEWEST_PAIRS:
        raise UserError(
            f"{pairs:,} usable pairs of {found.fates.total():,} are too few. "
            f"{sizing.FEWEST_PAIRS} are "
            "needed: 100 for dev, 100 for test and the rest to learn from."
        )

    fits = {
        size: fit.Fit(c, found.text) for size, c in fit.codecs(found.text, sizing.SIZES).items()
    }
    rare = {size: each.rare for size, each in fits.items()}
    size = sizing.size_study(pairs, found.tokens, rare, usable_cores())
    table = fit.sizes_table(["Merges"], (([short(size)], each) for size, each in fits.items()))
    print(f"\n{table.markdown()}")
    own = {"languages": list(languages), "sources": proposal.source_entries(sources)}
    corpus: dict[str, Any] = own | {"dev": size.held_out, "test": size.held_out}
    for split in ("dev", "test"):
        if given := sources_of(
            getattr(options, split), encoding=options.encoding, columns=sources[0].columns
        ):
            count = sum(
                all(pair) for each in given for pair in read_pairs(each.files, languages, each)
            )
            print(f"Your {split} set has {count:,} pairs.")
            corpus["sources"] |= (entries := proposal.source_entries(given, split))
            corpus[split] = {"from": list(entries)}
    with CONFIG.open("x", encoding="utf-8") as config:
        config.write(proposal.render(child, pairs, {child: corpus, **corpora}, parents, size))
    _cover(fits[size.vocabularies[-1]], size.vocabularies[-1])
    _estimate()


def _tell(found: "Survey") -> None:
    fates = found.fates
    counts = {
        "pairs read": fates.total(),
        "with an empty side": fates["empty"],
        "duplicates": fates["duplicate"],
        "untranslated": fates["untranslated"],
        "suspicious: too long, without letters, or of very unequal length": sum(
            fates[each] for each in ("too long", "no letters", "length ratio")
        ),
        "usable": fates["train"],
    }
    print(*(f"{count:>11,} {words}" for words, count in counts.items()), sep="\n")
    for sign in found.swapped:
        print(f"WARNING: {sign} Check with `scionmt read`, and the order in --languages.")
    for sign in found.shifted:
        print(f"WARNING: {sign} Mend that first: a model learns nothing from such pairs.")
    if not (found.swapped or found.shifted):
        print("No sign of swapped or shifted sides.")


def _parents(
    given: list[str], languages: Pair, child: str
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The config's other corpora, and its parents."""
    from scionmt.advice.proposal import demo_corpora, source_entries, written_path
    from scionmt.corpus.formats import read_pairs
    from scionmt.study.pretrained import model_files

    demo = {name: corpus for name, corpus in demo_corpora(languages).items() if name != child}
    corpora: dict[str, Any] = {}
    parents: dict[str, Any] = {}
    for number, parent in enumerate(given or ["+".join(list(demo)[:3]) or "none"], 1):
        if match := re.fullmatch(r"([\w-]+,[\w-]+):(.+)", parent):
            pair, name = language_pair(match[1], "--parent"), f"corpus{number}"
            files = [match[2]] if Path(match[2]).exists() else match[2].split(",")
            sources = sources_of([Path(file) for file in files])
            for source in sources:
                next(read_pairs(source.files, pair), None)
            corpora[name] = {
                "languages": list(pair),
                "sources": source_entries(sources),
                "dev": 200,
                "test": 200,
            }
            parents[name] = {"data": [name]}
        elif set(names := parent.split("+")) <= set(demo):
            corpora |= {name: demo[name] for name in names}
            parents[parent] = {"data": names}
        elif parent != "none":
            local = model_files(parent, "--parent")
            parents[f"model{number}"] = {
                "pretrained": written_path(Path(parent)) if local else parent
            }
    return corpora, parents


def _cover(child: "Fit", size: int) -> None:
    """Of the parents whose text or model is at hand."""
    from scionmt.advice.fit import parents_table
    from scionmt.advice.proposal import parent_codecs

    if parents := [([name], child, codec) for name, codec in parent_codecs(CONFIG, size)]:
        print(parents_table(["Parent"], parents).markdown())


def _estimate() -> None:
    from scionmt.advice.sizing import seconds_a_step
    from scionmt.progress import duration
    from scionmt.study.workflow import Workflow

    workflow, cores = Workflow([CONFIG]), usable_cores()
    systems = [each.system for each in workflow.plan.systems.values()]
    threads = workflow.request(workflow.of_kind("train")[0], cores)["threads"]
    step = seconds_a_step(systems[0].recipe, max(each.cell.vocabulary for each in systems), threads)
    seconds = {each.name: 1.1 * step * (each.recipe.training.steps or 0) + 10 for each in systems}
    chain = max(
        seconds[each.name] + (seconds[each.parent.name] if each.parent else 0) for each in systems
    )
    wall = max(chain, sum(seconds.values()) / (cores // threads))
    print(
        f"\nWrote {CONFIG}, with {len(systems)} models: "
        f"{', '.join(system.name for system in systems)}."
    )
    if any(system.pretrained for system in systems):
        print("A child is as large as its ready-made parent, and may take longer than estimated.")
    if workflow.of_kind("download"):
        print("The parent needs a download. `--parent none` would do without one.")
        print("`scionmt run advice` fetches it, and shows how much of your text it covers.")
    print(f"`scionmt run` should take about {duration(wall)} here.")
