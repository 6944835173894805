"""The config that `scionmt init` writes."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from ruamel.yaml import YAML

from scionmt.advice.sizing import Sizing
from scionmt.files import shipped
from scionmt.settings.corpus import Source
from scionmt.settings.load import load_study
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
