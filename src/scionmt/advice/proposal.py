"""The config that `scionmt init` writes."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2
from ruamel.yaml import YAML

from scionmt.advice.fit import Counting, codecs
from scionmt.advice.sizing import Sizing
from scionmt.corpus.formats import read_pairs
from scionmt.files import shipped
from scionmt.settings.corpus import Source
from scionmt.settings.load import load_study
from scionmt.study.pretrained import is_ours
from scionmt.subwords.codec import Codec
from scionmt.text import Pair

Tree = dict[str, Any]


def source_entries(sources: Sequence[Source], prefix: str = "text") -> Tree:
    def entry(source: Source) -> Tree:
        tree = source.model_dump(mode="json", exclude_defaults=True)
        return tree | {"files": list(map(written_path, source.files))}

    return {
        f"{prefix}{number if len(sources) > 1 else ''}": entry(each)
        for number, each in enumerate(sources, 1)
    }


def written_path(path: Path) -> str:
    return str(path) if path.is_absolute() else f"./{path}"


def demo_corpora(languages: Pair) -> Tree:
    """Those that share one language with the user's, largest first."""
    corpora = load_study([shipped() / "config.yaml"]).corpora
    return {
        name: {
            "languages": list(corpus.languages),
            "sources": {"software": "builtin:software"},
            "dev": 200,
            "test": 200,
        }
        for name, corpus in corpora.items()
        if len(set(corpus.languages) & set(languages)) == 1
    }


def parent_codecs(config: Path, size: int) -> Iterator[tuple[str, Codec]]:
    """The vocabulary of each parent that is one of our models or learns from local files."""
    study = load_study([config])
    for name, parent in study.parents.items():
        if (model := parent.get("pretrained")) and is_ours(model):
            yield name, Codec.load(Path(model, "target"))
        elif (corpus := study.corpora.get(name)) and all(s.files for s in corpus.sources.values()):
            counting = Counting(corpus.languages)
            for source in corpus.sources.values():
                counting.add(read_pairs(source.files, corpus.languages, source))
            yield name, codecs(counting.text(), [size])[size]


def render(child: str, pairs: int, corpora: Tree, parents: Tree, sizing: Sizing) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("scionmt.advice", "."), keep_trailing_newline=True
    )
    templates.filters["q"] = _flow
    return templates.get_template("config.yaml.jinja").render(
        child=child, pairs=pairs, corpora=corpora, parents=parents, sizing=sizing
    )


def _flow(value: object) -> str:
    """On one line, and quoted wherever YAML needs it."""
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width = True, 1 << 20
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump({"": value}, text)
    return text.getvalue().strip()[:-1].partition(": ")[2]
