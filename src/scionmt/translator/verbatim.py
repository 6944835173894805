"""Getting placeholders and URLs into a translation intact, whatever the model does with them."""

import re

from scionmt.text import PLACEHOLDER

_ADDRESS = r"""(?a:\b)(?:[a-z]{3,5}://|www\.)[^\s<>"\u3000-\uffef]*[\w/=}](?<![\u3000-\uffef])
    | (?a:\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)"""
_ITEM = re.compile(f"(?P<address>{_ADDRESS}) | {PLACEHOLDER.pattern}", re.VERBOSE)
_HINT = re.compile(r"[%{$<@]|://|www\.")


def _is_hidden(item: re.Match[str]) -> bool:
    return bool(item["address"]) or "://" in item[0]


def without_urls(line: str) -> str:
    """What the model is shown. It would only misspell an address, or a tag that holds one."""
    if not _HINT.search(line):
        return line
    return " ".join(_ITEM.sub(lambda item: "" if _is_hidden(item) else item[0], line).split())


def _items(text: str, other: str) -> list[re.Match[str]]:
    """Turkish writes 5% as %5, which is then no placeholder."""
    percentages = {f"%{number}" for number in re.findall(r"(?<![\d%])(\d+) ?%(?!\w)", other)}
    return [item for item in _ITEM.finditer(text) if item[0] not in percentages]


def restored(line: str, translation: str) -> str:
    """The translation with just the line's placeholders and URLs.

    One that the model got right stays where it is. One that it got wrong gives its place to one
    that is missing. Any other goes as far into the translation as it was into the line.
    """
    if not (_HINT.search(line) or _HINT.search(translation)):
        return translation
    items, translation, wrong = _items(line, translation), without_urls(translation), []
    urls, missing = (
        list(filter(_is_hidden, items)),
        [each for each in items if not _is_hidden(each)],
    )
    for found in _items(translation, line):
        if same := next((each for each in missing if each[0] == found[0]), None):
            missing.remove(same)
        else:
            wrong.append(found)
    edits = [(*found.span(), missing.pop(0)[0] if missing else "") for found in wrong]

    lost = sorted([*missing, *urls], key=lambda each: each.start())
    solid = PLACEHOLDER.sub(lambda each: "x" * len(each[0]), translation)
    gaps = [0, *(gap.start() for gap in re.finditer(" ", solid)), len(solid.rstrip(" .!?…。"))]
    words, before = max(1, len(line.rstrip(" .!?…。")) - sum(len(each[0]) for each in lost)), 0
    for each in lost:
        aim = (each.start() - before) / words * gaps[-1]
        _, gap = min((abs(gap - aim), gap) for gap in gaps)
        before += len(each[0])
        edits.append((gap, gap, f" {each[0]}" + " " * (solid[gap : gap + 1] not in ".!?…。")))
    parts, done = [], 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        parts += [translation[done:start], text]
        done = end
    return " ".join("".join([*parts, translation[done:]]).split())
