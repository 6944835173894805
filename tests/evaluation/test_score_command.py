import json
import os

import pytest

from scionmt.errors import UserError
from scionmt.settings.meteor import require_meteor
from tests.toys import SHARED, needs_shared, scionmt

# multeval 0.5.1 with METEOR 1.5 on its own example: mean, s_sel, s_opt and p.
MULTEVAL = {
    "baseline": {
        "bleu": (18.526808, 0.259, 0.057280, None),
        "meteor": (29.308651, 0.149, 0.046259, None),
        "ter": (65.656694, 0.363, 0.203397, None),
        "length": (107.544525, 0.361, 0.121665, None),
    },
    "sys1": {
        "bleu": (18.813470, 0.260, 0.294001, 0.0),
        "meteor": (30.290422, 0.140, 0.092845, 0.0),
        "ter": (64.816644, 0.360, 0.589323, 0.0),
        "length": (107.700640, 0.343, 0.724763, 0.094),
    },
}


def has_meteor():
    try:
        return bool(require_meteor())
    except UserError:
        return False


needs_meteor = pytest.mark.skipif(not has_meteor(), reason="run `scionmt install-meteor`")


@needs_shared
@pytest.mark.parametrize("metrics", ["bleu,ter,length", pytest.param("meteor", marks=needs_meteor)])
def test_multevals_example(metrics):
    systems = [
        f"--system={name}=" + ",".join(f"hyps.lc.tok.en.{name}.opt{run}" for run in range(3))
        for name in ("baseline", "sys1", "sys2")
    ]
    options = [
        "--reference",
        "refs.test2010.lc.tok.en.0",
        "--tokenize",
        "none",
        "--metrics",
        metrics,
        "--json",
    ]
    found = json.loads(scionmt(SHARED / "multeval-example", "score", *options, *systems).stdout)
    for metric in metrics.split(","):
        # sacreBLEU's TER searches a slightly wider beam than tercom's.
        exact = 0.01 if metric == "ter" else 1e-5
        for name, expected in MULTEVAL.items():
            tolerances = (exact, 0.02, exact, 0.03)
            assert list(found[name][metric].values()) == [
                value if value is None else pytest.approx(value, abs=tolerance)
                for value, tolerance in zip(expected[metric], tolerances, strict=True)
            ]
        assert found["sys2"][metric] == found["baseline"][metric] | {"p": 1}


@pytest.fixture
def files(tmp_path):
    (tmp_path / "ref").write_text("the cat sat on the mat\nit was a good day\n")
    (tmp_path / "hyp").write_bytes(b"\xef\xbb\xbfthe cat sat on the mat\r\n\r\n")
    (tmp_path / "short").write_text("one line\n")
    return tmp_path


def test_table(files):
    text = scionmt(
        files, "score", "--reference", "ref", "--system", "a=ref", "--system", "b=hyp,ref"
    ).stdout
    assert "100.0 (0.0/-/-)" in text
    assert "22.7 (" in text  # TER: 5 of 11 words in one run, none in the other
    assert "bleu: nrefs:1|case:mixed|eff:no|tok:13a" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--system", "a=short"], "short has 1 lines but ref has 2"),
        (["--system", "hyp"], "give a name"),
        (["--system", "a=gone"], "gone: No such file"),
        (["--system", "a=hyp", "--metrics", "blue"], "Did you mean 'bleu'"),
        (["--system", "a=hyp", "--metrics", "meteor"], "scionmt install-meteor"),
    ],
)
def test_refusals(files, arguments, message):
    environment = os.environ | {"SCIONMT_METEOR": "absent.jar"}
    assert (
        message
        in scionmt(
            files, "score", "--reference", "ref", *arguments, ok=False, env=environment
        ).stderr
    )
