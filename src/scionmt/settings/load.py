"""Config files to settings, with errors that name the key."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from scionmt.errors import UserError, nearest
from scionmt.files import shipped
from scionmt.settings.study import Study

S = TypeVar("S", bound=BaseModel)
BUILT_IN = "builtin:"


def load_study(files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Study:
    """Lay each file over the one before, and the command line's overrides over them all."""
    tree: dict[str, Any] = {}
    for file in files:
        tree = merge(tree, _read(file.absolute(), ()))
    return check(Study, merge(tree, _located(dict(overrides or {}), Path.cwd())))


def merge(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key, `null` deletes a key, and anything else replaces."""
    merged = dict(base)
    for key, value in over.items():
        if value is None and key in merged:
            del merged[key]
        elif isinstance(value, Mapping) and isinstance(merged.get(key), Mapping):
            merged[key] = merge(merged[key], value)
        else:
            merged[key] = value
    return merged


def check(kind: type[S], tree: object, at: str = "") -> S:
    """Validate the part of a config that stands at the key `at`."""
    try:
        return kind.model_validate(tree)
    except ValidationError as error:
        # A union reports once for each of its members; the first says enough.
        faults = dict(reversed([_explain(each, at) for each in error.errors()]))
        raise UserError("\n".join(f"{key}: {faults[key]}" for key in reversed(faults))) from None


def _explain(error: ErrorDetails, at: str) -> tuple[str, str]:
    context, given = error.get("ctx", {}), error["input"]
    key = at
    for before, part in zip((None, *error["loc"]), error["loc"], strict=False):
        if isinstance(part, int):
            key += f"[{part}]"
        elif before not in ("model", "validate_every") and part != "[key]":  # a union's member
            key += f".{part}"
    cause = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    match error["type"]:
        case "refusal":
            key += f".{context['key']}"
        case "missing":
            cause = "is missing"
        case "literal_error":
            valid = re.findall(r"'([^']*)'", context["expected"]) or [context["expected"]]
            cause = f"'{given}' is not a valid value. {nearest(given, valid)}"
        case "union_tag_invalid":
            key += ".architecture"
            valid = re.findall(r"'([^']*)'", context["expected_tags"])
            cause = f"'{context['tag']}' is not a valid value. {nearest(context['tag'], valid)}"
        case "model_type" | "dict_type":
            cause = f"should be a mapping of keys to values, not {given!r}"
        case "tuple_type":
            cause = f"should be a list, not {given!r}"
        case "value_error":
            pass
        case _:
            cause += f" (found {given!r})"
    return key.lstrip("."), cause


def _read(file: Path, visited: tuple[Path, ...]) -> dict[str, Any]:
    if file.resolve() in visited:
        raise UserError(f"extends: {file} extends itself")
    try:
        # YAML 1.2, unlike Snakemake's reader, keeps the language `no` and the number 1e-4.
        tree = YAML(typ="safe", pure=True).load(file)
    except OSError as error:
        raise UserError(f"{file}: {error.strerror}") from None
    except YAMLError as error:
        raise UserError(f"not valid YAML: {str(error).split('To suppress')[0].strip()}") from None
    if not isinstance(tree, dict):
        raise UserError(f"{file}: should be a mapping of keys to values")
    tree = _located(tree, file.parent)
    if (base := tree.pop("extends", None)) is None:
        return tree
    if not isinstance(base, str):
        raise UserError(f"extends: should be one file name, not {base!r}")
    return merge(_read(_base_file(base, file), (*visited, file.resolve())), tree)


def _base_file(base: str, file: Path) -> Path:
    if not base.startswith(BUILT_IN):
        return file.parent / Path(base).expanduser()
    studies = {BUILT_IN + path.stem: path for path in shipped().glob("workflow/studies/*.yaml")}
    studies[BUILT_IN + "demo"] = shipped() / "config.yaml"
    if base not in studies:
        raise UserError(f"extends: there is no '{base}'. {nearest(base, sorted(studies))}")
    return studies[base]


def _located(tree: Any, folder: Path, at: tuple[str, ...] = ()) -> Any:
    """Make the paths in a config relative to the file that they were written in."""
    match tree, at:
        case ("builtin:software", ("corpora", _, "sources", _)):
            return _read(shipped() / "config.yaml", ())["corpora"]["de"]["sources"]["software"]
        case (str() | list(), ("corpora", _, "sources", _)):
            return _located({"files": tree}, folder, at)
        case (dict(), _):
            return {str(key): _located(item, folder, (*at, key)) for key, item in tree.items()}
        case (list(), _):
            return [_located(item, folder, at) for item in tree]
        case (
            str(),
            ("corpora", _, "sources", _, "files")
            | ("monolingual", _, "files")
            | ("report", "published" | "published_corpora"),
        ):
            return str(folder / Path(tree).expanduser())
        case (str(), ("parents", _, "pretrained")) if (folder / Path(tree).expanduser()).exists():
            return str(folder / Path(tree).expanduser())
    return tree
