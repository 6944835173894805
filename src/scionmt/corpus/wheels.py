"""Software translations inside Python wheels. A wheel is read as a zip file and never run."""

import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from scionmt.corpus.formats.gettext import catalogue_pairs, english_last, parse_mo
from scionmt.corpus.formats.languages import primary
from scionmt.text import Pair, normalise

_CATALOGUE = re.compile(r"(?:.*/)?(?P<locale>[^/]+)/LC_MESSAGES/[^/]+\.mo")
_STRINGS = re.compile(r"(?P<folder>.*/translations)/(?P<locale>[^/]+)\.json")


def read_wheel(path: Path, languages: Pair) -> Iterator[Pair]:
    step = english_last(languages, path.name)
    for pair in _with_english(path, languages[::step][0]):
        first, second = pair[::step]
        yield normalise(first), normalise(second)


def _with_english(path: Path, language: str) -> Iterator[Pair]:
    with zipfile.ZipFile(path) as wheel:
        names = set(wheel.namelist())
        for name in sorted(names):
            match = _CATALOGUE.fullmatch(name) or _STRINGS.fullmatch(name)
            if not match or primary(match["locale"]) != primary(language):
                continue
            if match.re is _CATALOGUE:
                yield from catalogue_pairs(parse_mo(wheel.read(name)))
            elif (english := f"{match['folder']}/en.json") in names:
                yield from _leaves(json.loads(wheel.read(name)), json.loads(wheel.read(english)))


def _leaves(translated: object, english: object) -> Iterator[Pair]:
    if isinstance(translated, str) and isinstance(english, str):
        yield translated, english
    elif isinstance(translated, dict) and isinstance(english, dict):
        for key, value in translated.items():
            yield from _leaves(value, english.get(key))
