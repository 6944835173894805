"""Successive halving (Jamieson and Talwalkar 2016) as jobs.

At each rung every entrant has a trial, which goes on from its trial at the rung before, and one
job chooses who stays. All of them are planned. Gates say which are needed once a choice is made.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from scionmt.settings.study import Halving
from scionmt.study import specs
from scionmt.study.corpora import Add
from scionmt.study.jobs import Job
from scionmt.study.systems import SCRATCH, Cell

if TYPE_CHECKING:
    from scionmt.study.plan import Planned


@dataclass(frozen=True)
class Entry:
    """A cell's place in a contest. Its first seed stands for it."""

    entrant: str
    choices: tuple[tuple[float, Path], ...]
    """Each rung's share of the budget, and the job that chooses there."""

    @property
    def gate(self) -> specs.Gate:
        return specs.Gate(choice=self.choices[-1][1], entrant=self.entrant)


def plan_halving(
    settings: Halving, systems: Iterable["Planned"], jobs: dict[Path, Job], add: Add
) -> dict[str, Entry]:
    """Gives each system that may be stopped early, by name. Baselines have a contest of their
    own, so that one of them is left to judge transfer by."""
    contests: dict[tuple[str, bool], dict[Cell, list[Planned]]] = defaultdict(dict)
    for each in systems:
        if (cell := each.system.cell).child:
            cells = contests[cell.child, cell.transfer == SCRATCH]
            cells.setdefault(replace(cell, seed=0), []).append(each)
    entries: dict[str, Entry] = {}
    for (child, _), cells in contests.items():
        exams = {
            first.model: tuple(direction for _, direction in first.directions)
            for first, *_ in cells.values()
        }
        if choices := _contest(settings, child, exams, jobs, add):
            for seeds in cells.values():
                entries |= {each.system.name: Entry(seeds[0].model.name, choices) for each in seeds}
    return entries


def _contest(
    settings: Halving,
    child: str,
    exams: dict[Path, tuple[specs.Direction, ...]],
    jobs: dict[Path, Job],
    add: Add,
) -> tuple[tuple[float, Path], ...]:
    choices: list[tuple[float, Path]] = []
    left = len(exams)
    for share in settings.at:
        if (keep := math.ceil(settings.keep * left)) == left:
            break
        entrants = []
        for model in sorted(exams):
            job, train = jobs[model], jobs[model].spec
            assert isinstance(train, specs.Train)
            earlier = [train.head_start] if train.head_start else []
            spec = specs.Trial(
                subject=train.subject, train=train, share=share, directions=exams[model]
            )
            trial = add(model.name.rpartition("-")[0], spec, earlier)
            jobs[model] = replace(
                job,
                spec=train.model_copy(update={"head_start": trial}),
                needs=job.needs | {trial: {None}},
            )
            gate = specs.Gate(choice=choices[-1][1], entrant=model.name) if choices else None
            entrants.append(specs.Entrant(name=model.name, trial=trial, gate=gate))
        choice = specs.Choose(subject=f"children.{child}", entrants=tuple(entrants), keep=keep)
        choices.append((share, add(f"{keep}-of-{left}", choice)))
        left = keep
    return tuple(choices)
