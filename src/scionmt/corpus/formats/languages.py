"""Matching the ways that files name a language: `en`, `EN-gb`, `eng`, `English (UK)`, `Béarla`."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from babel import Locale, localedata
from babel.core import get_global

from scionmt.text import Pair, normalise

_CODE = re.compile(r"[a-z]{2,3}([-_@][a-z0-9]{2,8}){0,3}")
_ROLE = re.compile(r"\b(source|target|src|tgt|text|sentence|translation|segment)\b")


def primary(code: str) -> str:
    """`EN-gb`, `en_US` and `eng` are all `en`."""
    first = re.split(r"[-_@]", code.strip().lower())[0]
    return _short_codes().get(first, first) if len(first) == 3 else first


@cache
def _short_codes() -> dict[str, str]:
    return {old: new for old, new in get_global("language_aliases").items() if len(new) == 2}


@cache
def _names(languages: Pair) -> dict[str, str]:
    """Every language's code by its name in English and in the corpus's two languages."""
    readers = [each for each in (*map(primary, languages), "en") if localedata.exists(each)]
    return {
        name.lower(): primary(code)
        for each in readers
        for code, name in Locale(each).languages.items()
    }


def language_of(label: str, languages: Pair) -> str | None:
    """The primary code of the language that a heading or an attribute names, if it names one."""
    label = normalise(label).lower()
    if _CODE.fullmatch(label) and primary(label) in map(primary, languages):
        return primary(label)
    names = _names(languages)
    bare = _ROLE.sub("", re.sub(r"(?<![^\W_]{4})_(?=..$)", "-", label).replace("_", " "))
    for part in filter(None, (each.strip(" :-") for each in re.split(r"[()\[\]]", bare))):
        code = names.get(part) or (primary(part) if _CODE.fullmatch(part) else None)
        return code if code in (*names.values(), *map(primary, languages)) else None
    return None


@lru_cache(maxsize=1024)
def places(labels: tuple[str, ...], languages: Pair) -> tuple[Sequence[int], Sequence[int]]:
    """For each language, the labels that name it: those that do so exactly, or else the others."""
    exact = [label.strip().lower().replace("-", "_") for label in labels]
    codes = [language_of(label, languages) for label in labels]
    related = primary(languages[0]) == primary(languages[1])
    first, second = (
        [place for place, label in enumerate(exact) if label == language.lower()]
        or [place for place, code in enumerate(codes) if code == primary(language) and not related]
        for language in languages
    )
    return first, second
