import json

import pytest

from scionmt.advice.survey import survey
from scionmt.cli import main
from scionmt.corpus.formats import read_pairs
from scionmt.files import read_tsv
from scionmt.study.workflow import Workflow
from scionmt.translator import Translator
from tests.toys import SHARED, TINY_MODEL, lexicon, needs_shared, pairs, scionmt, write_tsv


def init(*arguments):
    main(["init", "--languages", *arguments])
    return Workflow([])


def test_counts_config_and_no_overwriting(here, capsys):
    text = pairs("no", 700)
    write_tsv(
        here / "mín: #1.tsv", [*text, *text[:3], ("Same", "Same"), ("a", "b" * 80), ("", "x")]
    )
    workflow = init("no,en", "mín: #1.tsv")
    said = " ".join(capsys.readouterr().out.split())
    assert "706 pairs read 1 with an empty side 3 duplicates 1 untranslated 1 suspicious" in said
    assert "should take about" in said
    assert list(workflow.study.parents) == ["de+nl+sv"]
    assert workflow.study.corpora["no"].test.size == 100
    steps = {
        each.system.cell.transfer: each.system.recipe.training.steps
        for each in workflow.plan.systems.values()
    }
    assert steps == {"none": 400, "graft": 400, "scratch": 800}
    written = (here / "config.yaml").read_text()
    with pytest.raises(SystemExit, match="exists already"):
        init("no,en", "mín: #1.tsv")
    assert (here / "config.yaml").read_text() == written


def test_own_sets_and_parent_corpus(here):
    for name, rows in {
        "a": pairs("is", 700),
        "t": pairs("is", 9, 1),
        "p": pairs("de", 500),
    }.items():
        write_tsv(here / f"{name}.tsv", rows)
    study = init(
        "is,en", "a.tsv", "--test", "t.tsv", "--parent", "de,en:p.tsv", "--parent", "fi"
    ).study
    assert (study.corpora["is"].test.size, study.corpora["is"].test.origin) == (None, ("test",))
    assert list(study.parents) == ["corpus1", "fi"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "599 usable pairs of 599 are too few. 600 are needed"),
        (["--parent", "gone"], "'gone' is no folder"),
    ],
)
def test_refusals_write_nothing(here, arguments, message):
    write_tsv(here / "a.tsv", pairs("is", 599))
    with pytest.raises(SystemExit, match=message):
        init("is,en", "a.tsv", *arguments)
    assert not (here / "config.yaml").exists()


def test_a_shift_in_made_up_text():
    sources, targets = zip(*pairs("is", 1500), strict=True)
    assert not survey({"a": zip(sources, targets, strict=True)}, ("xx", "yy")).shifted
    (sign,) = survey({"a": zip(sources[1:], targets, strict=False)}, ("xx", "yy")).shifted
    assert "1 line later" in sign


@needs_shared
@pytest.mark.parametrize("corpus", ["mozilla/ga", "tatoeba/is", "ntrex/et"])
def test_swapped_and_shifted_real_text(corpus):
    languages = corpus[-2:], "en"
    text = list(read_pairs([SHARED / f"corpora/{corpus}-en.tsv.gz"], languages))
    sources, targets = zip(*text, strict=True)
    half = len(text) // 2
    clean = survey({"a": text}, languages)
    assert clean.swapped == clean.shifted == []
    assert survey({"a": zip(targets, sources, strict=True)}, languages).swapped
    assert survey(
        {"a": zip(sources, targets[:half] + targets[half + 1 :], strict=False)}, languages
    ).shifted


def test_a_pair_without_english_or_spaces(tmp_path):
    signs = {word: chr(0x4E00 + 37 * number) for number, word in enumerate(lexicon("zh"))}
    text = [
        ("".join(signs[word] for word in a[:-1].split()) + "。", b)
        for a, b in pairs("zh", 900, other="fo")
    ]
    write_tsv(tmp_path / "text.tsv", [("Chinese", "Faroese"), *text])
    scionmt(tmp_path, "init", "--languages", "zh,fo", "text.tsv")
    smaller = {"model": TINY_MODEL | {"width": 48}, "training": {"steps": 300, "batch_tokens": 512}}
    overlay = {"extends": "config.yaml", "defaults": smaller, "grids": [{"vocabularies": 60}]}
    (tmp_path / "small.yaml").write_text(json.dumps(overlay))
    scionmt(tmp_path, "run", "scores", "--configfile", "small.yaml")
    scores = {
        (row["transfer"], row["direction"], row["metric"]): row
        for row in read_tsv(tmp_path / "results/zh/scores.tsv")
    }
    for direction in ("zh-fo", "fo-zh"):
        assert float(scores["scratch", direction, "chrf"]["score"]) > 40
    translations = Translator(tmp_path / "results/zh/best/zh").translate(
        [b for _, b in text[:20]], "fo", "zh"
    )
    assert sum(" " not in line for line in translations) >= 18
    assert "tok:zh" in scores["scratch", "fo-zh", "bleu"]["signature"]
    assert float(scores["scratch", "fo-zh", "bleu"]["score"]) > 20
    assert "tok:13a" in scores["scratch", "zh-fo", "bleu"]["signature"]
