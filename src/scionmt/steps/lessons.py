"""What a training reads: its own corpora, back-translated pairs and some of its parent's."""

from dataclasses import replace
from pathlib import Path

from scionmt.corpus.pairs import stored_side
from scionmt.errors import UserError
from scionmt.nmt import team
from scionmt.nmt.batching import BOS, Bitext, PooledBatches, Sentences
from scionmt.nmt.sampling import Sampler
from scionmt.study.specs import Lesson, Train
from scionmt.subwords.codec import Codec
from scionmt.subwords.ids import encode_all, map_ids
from scionmt.temperature import tempered
from scionmt.text import Pair, tags_for

Codecs = tuple[Codec, Codec]


def load_codecs(model: Path) -> Codecs:
    return Codec.load(model / "source"), Codec.load(model / "target")


class Lessons:
    def __init__(self, spec: Train) -> None:
        self._spec = spec
        self.codecs = Codec.load(spec.vocabularies[0]), Codec.load(spec.vocabularies[1])
        self.own = self._weighted(spec.lessons, self.codecs, spec.training.temperature)
        self.dev = [self._dev(lesson) for lesson in spec.lessons]
        if not any(len(bitext.source) for bitext in self.dev):
            raise UserError("its dev sets are empty, and training needs one")

    def batches(self) -> PooledBatches:
        spec, chance = self._spec, self._spec.training.sampling
        samplers = [Sampler(each.vocabulary.cuts(), chance) for each in self.codecs if chance]
        bitexts = [*self.own, *self._synthetic(), *self._parents()]
        return PooledBatches(bitexts, spec.training, spec.seed, team.rank(), team.size(), samplers)

    def _tags(self, languages: Pair) -> tuple[int, ...]:
        ids = self.codecs[0].vocabulary.ids
        return tuple(ids[tag] for tag in tags_for(self._spec.tags, *languages))

    def _bitext(self, ids: Path, source_side: int, languages: Pair, codecs: Codecs) -> Bitext:
        source, target = (
            Sentences(*map_ids(codec, ids / str(source_side ^ role)))
            for role, codec in enumerate(codecs)
        )
        return Bitext(source, target, self._tags(languages))

    def _weighted(
        self, lessons: tuple[Lesson, ...], codecs: Codecs, temperature: float | None = None
    ) -> list[Bitext]:
        texts = [
            self._bitext(each.ids, each.source_side, each.languages, codecs) for each in lessons
        ]
        parts = [
            (lesson.languages, len(text.source), lesson.weight)
            for lesson, text in zip(lessons, texts, strict=True)
        ]
        weights = tempered(parts, temperature)
        return [replace(text, weight=weight) for text, weight in zip(texts, weights, strict=True)]

    def _dev(self, lesson: Lesson) -> Bitext:
        pairs = lesson.held_out / "dev.tsv"
        source, target = (
            Sentences(*encode_all(codec, stored_side(pairs, lesson.source_side ^ role)))
            for role, codec in enumerate(self.codecs)
        )
        return Bitext(source, target, self._tags(lesson.languages))

    def _synthetic(self) -> list[Bitext]:
        """Tagged (Caswell et al. 2019) with the start symbol, which no other source has."""
        bitexts = []
        for each in self._spec.synthetic:
            text = self._bitext(each.ids, 0, each.languages, self.codecs)
            bitexts.append(replace(text, tags=(BOS, *text.tags), weight=each.weight))
        return bitexts

    def _parents(self) -> list[Bitext]:
        """The child's vocabulary begins with the parent's, so its ids serve as they are."""
        inheritance = self._spec.inheritance
        if not (inheritance and inheritance.method.parent_data):
            return []
        theirs = self._weighted(inheritance.lessons, load_codecs(inheritance.parent / "model"))
        scale = inheritance.method.parent_data * _pairs(self.own) / _pairs(theirs)
        return [replace(text, weight=scale * text.weight) for text in theirs]


def _pairs(bitexts: list[Bitext]) -> float:
    return sum(text.weight * len(text.source) for text in bitexts)
