from scionmt.files import write_json
from scionmt.study.watch import Watch
from scionmt.study.workflow import Workflow
from tests.toys import write_study


def test_time_left_follows_from_the_share_done(here):
    jobs = Workflow([write_study(here, count=3)]).of_kind("train")
    watch = Watch()
    for job in jobs:
        watch.add(job)
    assert watch.lines(0) == []
    write_json(jobs[0].folder / "progress.json", {"share": 0.5, "words": "step 3 of 6"})
    assert watch.lines(0)[1] == f"  train {jobs[0].spec.subject}: step 3 of 6"
    write_json(jobs[1].folder / "summary.json", {})
    # A sixth of the work took 10 s, and three quarters are left.
    assert (
        watch.lines(10)[0] == "Training is 25% done, with 1 of 6 models finished; about 45 s left"
    )
