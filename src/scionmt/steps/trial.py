"""Train part of the way, and measure dev chrF there."""

import shutil
from pathlib import Path
from statistics import mean
from typing import Any

from scionmt.corpus.pairs import stored_side
from scionmt.evaluation.metrics import chrf
from scionmt.evaluation.statistics import Scorer
from scionmt.nmt import team
from scionmt.progress import Progress
from scionmt.settings.report import Scoring
from scionmt.settings.system import Search
from scionmt.steps.training import Training
from scionmt.study.specs import Trial
from scionmt.translator import Translator


def run(spec: Trial, folder: Path) -> dict[str, Any] | None:
    training = Training(spec.train, folder)
    training.course.pause_at(spec.share, Progress(folder))
    if team.rank():
        return None
    seconds = training.course.seconds
    training.save(folder / "model", dev_loss=0)
    translator, exams = Translator(folder / "model", Search(beam=1)), []
    for lesson in spec.directions:
        sources, references = (
            list(stored_side(lesson.held_out / "dev.tsv", lesson.source_side ^ role))
            for role in (0, 1)
        )
        if sources:
            exams.append(([translator.translate(sources, *lesson.languages)], references))
    shutil.rmtree(folder / "model")
    statistics = Scorer(Scoring()).statistics("chrf", exams)
    return {
        "chrf": mean(float(chrf(each[0].sum(0))) for each in statistics),
        "steps": training.trainer.step,
        "training_seconds": seconds,
        "earlier_seconds": training.earlier_seconds,
    }
