"""Tabulate each source's size, and what each step of cleaning dropped."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from scionmt.files import read_json, write_tsv
from scionmt.study.jobs import study_folder
from scionmt.study.specs import SPLITS, SUMMARY
from scionmt.study.view_specs import Corpora, CorpusEntry


def run(spec: Corpora, folder: Path) -> None:
    sizes = [row for corpus in spec.corpora for row in _sizes(corpus)]
    write_tsv(study_folder(folder) / "corpora.tsv", list(sizes[0]), sizes)
    steps = (
        {"corpus": corpus.name, "text": text, "step": step, "pairs": pairs}
        for corpus in spec.corpora
        for text, step, pairs in _steps(corpus)
    )
    write_tsv(study_folder(folder) / "cleaning.tsv", ["corpus", "text", "step", "pairs"], steps)


def _sizes(corpus: CorpusEntry) -> Iterator[dict[str, object]]:
    counts = read_json(corpus.prepared / SUMMARY)["sources"]
    side = 0 if corpus.languages[0] == "en" else 1
    for (source, note), count in zip(corpus.sources, counts, strict=True):
        yield {
            "corpus": corpus.name,
            "languages": "-".join(corpus.languages),
            "source": source,
            "pairs": count["unique"],
            "words": count["words"][side],
            "words_in": corpus.languages[side],
            "note": note,
        }


def _steps(corpus: CorpusEntry) -> Iterator[tuple[str, str, int]]:
    fates: Counter[str] = Counter()
    for source in read_json(corpus.prepared / SUMMARY)["sources"]:
        fates.update({"read": source["read"], **source["fates"]})
    fates["pool"] = fates.pop("train")
    yield from (("", step, pairs) for step, pairs in fates.items())
    for split in SPLITS if corpus.unseen else ():
        assert corpus.unseen
        yield "", f"{split} seen by a parent", read_json(corpus.unseen / SUMMARY)[split]
    for description, text in corpus.texts:
        counts = read_json(text / SUMMARY)
        yield description, "guarded", counts["guarded"]
        yield description, "used", counts["pairs"]
