"""What a training reads: its own corpora, and any back-translated pairs."""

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


class Lessons:
    def __init__(self, spec: Train) -> None:
        self._spec = spec
        self.codecs = Codec.load(spec.vocabularies[0]), Codec.load(spec.vocabularies[1])
        self.own = self._own()
        self.dev = [self._dev(lesson) for lesson in spec.lessons]
        if not any(len(bitext.source) for bitext in self.dev):
            raise UserError("its dev sets are empty, and training needs one")

    def batches(self) -> PooledBatches:
        spec, chance = self._spec, self._spec.training.sampling
        samplers = [Sampler(each.vocabulary.cuts(), chance) for each in self.codecs if chance]
        bitexts = [*self.own, *self._synthetic()]
        return PooledBatches(bitexts, spec.training, spec.seed, team.rank(), team.size(), samplers)

    def _tags(self, languages: Pair) -> tuple[int, ...]:
        ids = self.codecs[0].vocabulary.ids
        return tuple(ids[tag] for tag in tags_for(self._spec.tags, *languages))

    def _bitext(self, ids: Path, source_side: int, languages: Pair) -> Bitext:
        source, target = (
            Sentences(*map_ids(codec, ids / str(source_side ^ role)))
            for role, codec in enumerate(self.codecs)
        )
        return Bitext(source, target, self._tags(languages))

    def _own(self) -> list[Bitext]:
        lessons = self._spec.lessons
        texts = [self._bitext(each.ids, each.source_side, each.languages) for each in lessons]
        parts = [
            (lesson.languages, len(text.source), lesson.weight)
            for lesson, text in zip(lessons, texts, strict=True)
        ]
        weights = tempered(parts, self._spec.training.temperature)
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
            text = self._bitext(each.ids, 0, each.languages)
            bitexts.append(replace(text, tags=(BOS, *text.tags), weight=each.weight))
        return bitexts
