"""What a config expands to, and which keys a change moves."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from scionmt.settings.system import Search
from scionmt.study.jobs import make_job, read_spec
from scionmt.study.specs import Translate
from scionmt.study.workflow import Workflow
from tests.toys import BASE, corpus, pairs, write_study, write_tsv


def plan(here, *changes):
    return Workflow([write_study(here, *changes, count=3)]).plan


def new_jobs(here, *changes, before=()):
    old = plan(here, *before).jobs
    jobs = plan(here, *before, *changes).jobs
    return Counter(job.spec.kind for folder, job in jobs.items() if folder not in old)


def grid(**axes):
    return {"grids": [{"vocabularies": [40, 100], **axes}]}


def test_grid_is_the_product_of_its_axes_with_baselines(here):
    both = {"parents": {"no": {}}, "children": {"is": {}}}
    names = set(plan(here, both, {"grids": [{"vocabularies": ["2k"], "seeds": [1, 2]}]}).systems)
    assert names == {
        *("parent.de.2k", "parent.no.2k", "is.scratch.2k.s1", "is.scratch.2k.s2"),
        *(f"is.{parent}.graft.2k.s{seed}" for parent in ("de", "no") for seed in (1, 2)),
    }


def test_ragged_study(here):
    change = grid(baselines=False, exclude=[{"child": "is", "vocabulary": 100}])
    change["systems"] = [{"child": "is", "vocabulary": 7}, {"parent": "de", "vocabulary": 9}]
    names = set(plan(here, change).systems)
    assert names == {"parent.de.40", "is.de.graft.40.s1", "is.scratch.7.s1", "parent.de.9"}


def test_shared_work_is_planned_once(here):
    kinds = Counter(job.spec.kind for job in plan(here, grid(seeds=[1, 2])).jobs.values())
    assert (kinds["prepare"], kinds["learn"], kinds["vocabulary"], kinds["train"]) == (2, 2, 4, 10)


@pytest.mark.parametrize(
    ("limits", "longer"),
    [
        ({"steps": 7, "epochs": 2}, (21, None, 6)),
        ({"steps": None, "tokens": 100}, (None, 300, None)),
        ({"steps": None}, (9000, None, None)),
    ],
)
def test_baseline_budget_lengthens_baselines_alone(here, limits, longer):
    before = plan(here, grid(), {"defaults": {"training": limits}}).systems
    after = plan(here, grid(), {"defaults": {"training": limits}, "baseline_budget": 3}).systems
    moved = {name for name in before if before[name].model != after[name].model}
    assert moved == {"is.scratch.40.s1", "is.scratch.100.s1"}
    training = after["is.scratch.40.s1"].system.recipe.training
    assert (training.steps, training.tokens, training.epochs) == longer


def test_baseline_and_child_differ_in_the_inheritance_alone(here):
    planned = plan(here, grid(transfers=["dynamic"]))
    baseline, child = (
        planned.jobs[planned.systems[name].model].spec
        for name in ("is.scratch.40.s1", "is.de.dynamic.40.s1")
    )
    assert {key for key, value in child if value != getattr(baseline, key)} == {
        "subject",
        "inheritance",
    }


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (grid(seeds=[1, 2]), {"train": 4, "translate": 4, "score": 4}),
        (
            {"methods": {"zero": {"new_rows": "zeros"}}, **grid(transfers=["graft", "zero"])},
            {"train": 2, "translate": 2, "score": 2},
        ),
        (
            {"children": {"is": {"training": {"rate": 0.1}}}},
            {"train": 4, "translate": 4, "score": 4},
        ),
        (
            {"parents": {"de": {"training": {"rate": 0.1}}}},
            {"train": 4, "translate": 4, "score": 4},
        ),
        ({"defaults": {"search": {"beam": 2}}}, {"translate": 6, "score": 6}),
        ({"scoring": {"lowercase": True}}, {"score": 8}),
        ({"defaults": {"threads": 7}, "name": "other", "mirrors": {"a": "b"}}, {}),
        ({"corpora": {"is": {"sources": {"toy": {"files": "is.tsv", "note": "new"}}}}}, {}),
        ({"children": {"is": None, "renamed": {"data": "is"}}}, {}),
        ({"corpora": {"de": None, "x": corpus("de")}, "parents": {"de": {"data": "x"}}}, {}),
    ],
)
def test_a_change_moves_exactly_what_depends_on_it(here, change, expected):
    assert new_jobs(here, change) == expected


def test_a_larger_size_trains_only_its_own_models(here):
    new = new_jobs(here, {"grids": [{"vocabularies": [40, 100, 500]}]})
    assert (new["train"], new["vocabulary"], new["learn"]) == (3, 2, 2)


def test_new_child_retrains_the_parent_unless_its_guard_is_pinned(here):
    child = {"children": {"no": {}}}
    assert new_jobs(here, child)["train"] == 4 + 2 + 2
    pinned = new_jobs(here, child, before=[{"parents": {"de": {"guard": ["is"]}}}])
    assert (pinned["train"], pinned["unseen"]) == (4, 1)


def test_local_file_is_known_by_content(here):
    before = set(plan(here).jobs)
    (here / "is.tsv").rename(here / "moved.tsv")
    moved = {"corpora": {"is": {"sources": {"toy": "moved.tsv"}}}}
    assert set(plan(here, moved).jobs) == before
    # The same size and the same modification time, as `cp -p` can leave.
    status = (here / "moved.tsv").stat()
    write_tsv(here / "moved.tsv", pairs("is", 3)[::-1])
    os.utime(here / "moved.tsv", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert set(plan(here, moved).jobs) != before


def test_trivial_transfer_shares_one_vocabulary_and_one_parent_among_samples(here):
    children = {"children": {"small": {"data": {"is": 100}}}}
    systems = plan(
        here, children, {"grids": [{"vocabularies": 40, "transfers": "trivial"}]}
    ).systems
    parent = systems["parent.de.with-is.40"]
    assert sum(name.startswith("parent") for name in systems) == 1
    for name in ("is.de.trivial.40.s1", "small.de.trivial.40.s1"):
        assert systems[name].vocabularies == parent.vocabularies


def test_neutral_setting_changes_no_key():
    class Later(Search):
        sampling: bool = False
        prefix: str | None = None

    def key(search):
        return make_job(
            Path(), "x", Translate(model=Path("m"), directions=(), search=search)
        ).folder

    assert key(Later()) == key(Search()) != key(Later(sampling=True))


def test_every_spec_survives_its_file(here):
    for job in Workflow(
        [write_study(here, grid(transfers=["dynamic", "joint"]), count=3)]
    ).jobs.values():
        job.write()
        assert read_spec(job.folder) == job.spec


def test_keys_do_not_depend_on_the_process(here):
    write_study(here, {"parents": {"de": {"data": list(BASE["corpora"])[::2]}}}, count=3)
    code = "from scionmt.study.workflow import Workflow; print(sorted(Workflow([]).jobs))"
    listings = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(listings) == 1


def test_a_graft_learns_more_slowly_than_its_baseline(here):
    systems = Workflow([write_study(here, count=3)]).plan.systems
    rates = {name: each.system.recipe.training.peak_rate for name, each in systems.items()}
    assert (rates["is.scratch.40.s1"], rates["is.de.graft.40.s1"]) == (0.004, 0.0015)


def test_a_variant_for_children_leaves_one_parent(here):
    variants = {
        "a": {"children_only": True, "training": {"steps": 7}},
        "b": {"children_only": True},
    }
    change = {"variants": variants, "grids": [{"vocabularies": 40, "variants": ["a", "b"]}]}
    systems = Workflow([write_study(here, change, count=3)]).plan.systems
    assert [name for name in systems if name.startswith("parent")] == ["parent.de.40"]
    assert systems["parent.de.40"].system.recipe.training.steps == 6
    assert systems["is.de.graft.a.40.s1"].system.recipe.training.steps == 7
