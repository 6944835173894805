"""Getting placeholders and URLs into a translation intact, whatever the model does with them."""

import re

from scionmt.text import PLACEHOLDER

_URL = re.compile(
    r"\b(?:[a-z]{3,5}://|www\.)[!#-;=?-~]*[\w/=#}%]|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", re.ASCII
)
_HINT = re.compile(r"[%{$<@]|://|www\.")


def without_urls(line: str) -> str:
    """What the model is shown. It would only misspell an address."""
    return " ".join(_URL.sub("", line).split()) if _HINT.search(line) else line


def restored(line: str, translation: str) -> str:
    """The translation with just the line's placeholders and URLs.

    One that the model got right stays where it is. One that it got wrong gives its place to one
    that is missing. Any other goes as far into the translation as it was into the line.
    """
    if not (_HINT.search(line) or _HINT.search(translation)):
        return translation
    urls = list(_URL.finditer(line))
    missing = list(PLACEHOLDER.finditer(_URL.sub(lambda url: " " * len(url[0]), line)))
    translation, wrong = _URL.sub("", translation), []
    for found in PLACEHOLDER.finditer(translation):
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
