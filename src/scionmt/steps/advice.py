"""Before any training: how each vocabulary suits each child, and what each parent covers."""

from functools import cache
from itertools import islice
from pathlib import Path

from scionmt.advice.fit import Fit, Text, parents_table, sizes_table
from scionmt.corpus.pairs import stored_side
from scionmt.files import read_json, write_text
from scionmt.settings.base import short
from scionmt.study.jobs import study_folder
from scionmt.study.specs import SUMMARY, Part
from scionmt.study.view_specs import Advise
from scionmt.subwords.codec import Codec
from scionmt.subwords.counts import load_words

_SAMPLE = 2000


def run(spec: Advise, folder: Path) -> None:
    sizes, parents = {}, []
    for each in spec.fits:
        labels, fit = each.labels, _fit(each.vocabulary, each.parts)
        child, parent, inherits = (str(labels[key]) for key in ("child", "parent", "inherits"))
        size = short(int(labels["vocabulary"]))
        own = inherits in ("", "child")
        kind = "own" if own else {"parent": "kept"}.get(inherits, inherits)
        names = [child, kind if own else f"{kind}, {parent}", size]
        sizes[each.vocabulary, each.parts] = names, fit
        if each.parent:
            parents.append(([child, parent, kind, size], fit, Codec.load(each.parent)))
    tables = [sizes_table(["Child", "Vocabulary", "Size"], sizes.values())]
    if parents:
        parents.sort(key=lambda row: row[0][:3])
        tables.append(parents_table(["Child", "Parent", "Vocabulary", "Size"], parents))
    write_text(study_folder(folder) / "advice.md", "\n".join(each.markdown() for each in tables))


@cache
def _fit(vocabulary: Path, parts: tuple[Part, ...]) -> Fit:
    return Fit(Codec.load(vocabulary), _text(parts))


@cache
def _text(parts: tuple[Part, ...]) -> Text:
    words = {
        language: load_words(
            (part.text / f"{part.side}.words", 1) for part in parts if part.language == language
        )
        for language in dict.fromkeys(part.language for part in parts)
    }
    sample: list[str] = []
    for part in parts:
        every = 1 + read_json(part.text / SUMMARY)["pairs"] // _SAMPLE
        sample += islice(stored_side(part.text / "train.tsv", part.side), 0, None, every)
    return Text(words, sample)
