"""The jobs that fetch, clean, split and guard a study's corpora."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from scionmt.settings.base import short
from scionmt.settings.corpus import Filters, HeldOut, Layout, Source
from scionmt.settings.study import Study
from scionmt.settings.system import Portion
from scionmt.study import specs
from scionmt.study.jobs import local_file
from scionmt.text import Pair

Add = Callable[..., Path]
"""Takes a label, a spec, and any folders to wait for that are not in its key."""
OPUS = "https://object.pouta.csc.fi/OPUS-{name}/{version}/moses/{pair}.txt.zip"


class CorpusJobs:
    """Each method plans a job, unless it is planned already, and gives its folder."""

    def __init__(self, study: Study, add: Add) -> None:
        self._study, self._add = study, add
        self.prepared, self._selected = cache(self._prepare), cache(self._select)
        self.texts: dict[str, dict[Path, str]] = {}
        """By corpus: each text taken from it, and its description."""

    def text(self, name: str, size: int | None, guard: Iterable[str]) -> Path:
        """Training text without the dev and test sentences of the corpora in `guard`."""
        return self._selected(name, size, frozenset(guard) - {name})

    def unseen(self, name: str, texts: Iterable[Path]) -> Path:
        """Dev and test sets without the sentences of these texts."""
        corpus = self.prepared(name)
        if not (texts := tuple(sorted(texts))):
            return corpus
        spec = specs.Unseen(subject=f"corpora.{name}", corpus=corpus, texts=texts)
        return self._add(self._label(name), spec)

    def languages(self, name: str) -> Pair:
        """Monolingual text is kept as pairs, with each sentence on both sides."""
        if text := self._study.monolingual.get(name):
            return text.language, text.language
        return self._study.corpora[name].languages

    def texts_of(self, mix: Mapping[str, Portion], guard: frozenset[str]) -> dict[str, Path]:
        """In an order that depends on no name, so that keys don't."""
        texts = {name: self.text(name, portion.size, guard) for name, portion in mix.items()}
        return dict(sorted(texts.items(), key=lambda item: item[1]))

    def _label(self, name: str) -> str:
        return "-".join(dict.fromkeys(self.languages(name)))

    def _select(self, name: str, size: int | None, guard: frozenset[str]) -> Path:
        spec = specs.Select(
            subject=f"corpora.{name}",
            corpus=self.prepared(name),
            guarded=tuple(sorted({self.prepared(other) for other in sorted(guard)})),
            size=size,
        )
        amount = short(size) if size else "all"
        folder = self._add(f"{self._label(name)}.{amount}", spec)
        description = f"{amount}, guarded against {', '.join(sorted(guard))}" if guard else amount
        self.texts.setdefault(name, {})[folder] = description
        return folder

    def _prepare_monolingual(self, name: str) -> Path:
        key, text = f"monolingual.{name}", self._study.monolingual[name]
        files = [local_file(path, f"{key}.files") for path in text.files]
        layout = Layout(encoding=text.encoding)
        spec = specs.Prepare(
            subject=key,
            languages=self.languages(name),
            origins=tuple(
                specs.Origin(files=(file,), layout=layout, monolingual=True) for file in files
            ),
            draws=dict.fromkeys(specs.SPLITS, (0, ())),
            filters=Filters(drop_untranslated=False),
            seed=1,
        )
        return self._add(self._label(name), spec)

    def _prepare(self, name: str) -> Path:
        if name in self._study.monolingual:
            return self._prepare_monolingual(name)
        corpus = self._study.corpora[name]

        def draw(held_out: HeldOut) -> tuple[int | None, tuple[int, ...]]:
            sources = held_out.origin or corpus.sources
            return held_out.size, tuple(
                i for i, each in enumerate(corpus.sources) if each in sources
            )

        spec = specs.Prepare(
            subject=f"corpora.{name}",
            languages=corpus.languages,
            origins=tuple(
                self._origin(source, corpus.languages, f"corpora.{name}.sources.{each}")
                for each, source in corpus.sources.items()
            ),
            draws={"dev": draw(corpus.dev), "test": draw(corpus.test)},
            filters=corpus.filters,
            seed=corpus.seed,
        )
        return self._add(self._label(name), spec)

    def _origin(self, source: Source, languages: Pair, key: str) -> specs.Origin:
        layout = Layout(**{name: getattr(source, name) for name in Layout.model_fields})
        if source.files:
            files = tuple(local_file(path, f"{key}.files") for path in source.files)
            return specs.Origin(files=files, layout=layout, sample=source.sample)

        def download(label: str, checksum: str | None = source.checksum, **what: str) -> Path:
            spec = specs.Download(
                subject=key, checksum=checksum, mirrors=self._study.mirrors, **what
            )
            return self._add(re.sub(r"[^\w.+-]+", "_", label)[-60:], spec)

        pair = "-".join(sorted(languages))
        urls = [OPUS.format(name=name, version=source.version, pair=pair) for name in source.opus]
        downloads = [
            download(url.split("/", 3)[-1], url=url)
            for url in ([source.url] if source.url else urls)
        ]
        downloads += [
            download(name, checksum, wheel=name) for name, checksum in source.wheels.items()
        ]
        if source.sacrebleu:
            downloads.append(download(source.sacrebleu, sacrebleu=source.sacrebleu))
        return specs.Origin(
            downloads=tuple(downloads),
            sacrebleu=source.sacrebleu,
            layout=layout,
            sample=source.sample,
        )
