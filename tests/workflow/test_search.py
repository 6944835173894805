"""Halving, back-translation, the verdict and the report's page, in one toy study."""

import shutil
from statistics import mean

import pytest
import sacrebleu
from playwright.sync_api import sync_playwright

from scionmt.corpus.twins import have_twins
from scionmt.files import read_json, read_lines, read_tsv
from tests.toys import pairs, planned, read_tsv_pairs, scionmt, write_study, write_tsv

MARKUP = '<img src=x onerror="document.title=1">&amp;'
STUDY = {
    "defaults": {"training": {"steps": 200, "rate": 0.02}},
    "corpora": {"is": {"sources": {"marked": "marked.tsv"}, "test": {"from": "marked"}}},
    "monolingual": {"news": {"language": "en", "files": "news.txt", "encoding": "cp1252"}},
    "methods": {"wider": {"vocabulary": "grown", "new_rows": "aligned"}},
    "variants": {
        "slow": {"children_only": True, "training": {"rate": 1e-5}},
        "more": {"children_only": True, "back_translation": ["news"]},
    },
    "grids": [{"vocabularies": 100, "variants": ["slow"], "baselines": False}],
    "systems": [
        {"vocabulary": 100, "child": "is", "variant": "more"},
        {"vocabulary": 100, "child": "is", "parent": "de", "transfer": "wider"},
    ],
    "halving": {"at": 0.25, "keep": 0.5},
    "scoring": {"metrics": ["chrf"]},
    "report": {
        "tables": {"findings": {"kind": "findings"}, "scores": {"labels": {"scratch": MARKUP}}},
        "published": "published.tsv",
        "figures": {"curves": {"kind": "curves"}},
        "claims": [
            {
                "text": "Transfer helps",
                "metric": "chrf",
                "more": {"transfer": "wider", "vocabulary": "largest"},
                "less": {"transfer": "scratch"},
            }
        ],
    },
}
TEST = [(f"{a} {MARKUP}" if not i else a, b) for i, (a, b) in enumerate(pairs("is", 30, 7))]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    write_tsv(folder / "marked.tsv", TEST)
    news = [en for _, en in pairs("is", 150, 3) + TEST]
    (folder / "news.txt").write_text("\r\n".join([*news, "", news[0]]), encoding="cp1252")
    header = [
        "parent",
        "child",
        "vocabulary",
        "variant",
        "transfer",
        "direction",
        "metric",
        "score",
    ]
    write_tsv(
        folder / "published.tsv",
        [header, ["de", "is", "100", "", "wider", "is-en", "chrf", "98.7"]],
    )
    write_study(folder, STUDY)
    scionmt(folder, "run", "all", "advice")
    return folder


def table(folder, name):
    return read_tsv(folder / f"results/toy/{name}.tsv")


def test_the_weak_stop_early_and_the_rest_end_as_without_halving(finished, tmp_path):
    assert {(row["variant"], row["kept"]) for row in table(finished, "halving")} == {
        ("slow", "no"),
        ("", "yes"),
    }
    assert "slow" not in {row["variant"] for row in table(finished, "scores")}
    assert "stopped by halving" in scionmt(finished, "status").stdout
    assert planned(finished) == {}
    kept = (finished / "results/toy/models/is.de.wider.100.s1").resolve().parent
    trials = [read_json(path) for path in finished.glob("results/store/trial/*/summary.json")]
    assert [each["steps"] for each in trials] == [50, 50]
    assert read_json(kept / "summary.json")["resumed_at"] == 50

    copy = shutil.copytree(finished, tmp_path / "copy", symlinks=True)
    shutil.rmtree(again := copy / kept.relative_to(finished.resolve()))
    write_study(copy, STUDY, {"halving": None})
    scionmt(copy, "run", again.relative_to(copy) / "summary.json")
    weights = "model/model.safetensors"
    assert (again / weights).read_bytes() == (kept / weights).read_bytes()


def test_back_translation_adds_guarded_pairs(finished):
    (job,) = finished.glob("results/store/backtranslate/*")
    spec = read_json(job / "job.json")["spec"]
    originals = [en for en, _ in read_tsv_pairs(finished / spec["text"] / "train.tsv")]
    assert sorted(originals) == sorted(en for _, en in pairs("is", 150, 3))
    truth = {en: icelandic for icelandic, en in pairs("is", 150, 3)}
    made = list(read_lines(job / "translations/000000.txt"))
    assert sacrebleu.corpus_chrf(made, [[truth[en] for en in originals]]).score > 25
    teacher = read_json(finished / spec["model"] / "summary.json")
    student = read_json(finished / "results/toy/models/is.scratch.more.100.s1/model.json")
    assert student["pairs"] == teacher["pairs"] + 150
    assert not list((finished / spec["model"]).glob("[cr]*/*.safetensors"))


def test_verdict_gains_and_findings_follow_from_the_scores(finished):
    def score(transfer):
        rows = [row for row in table(finished, "scores") if row["split"] == "test"]
        return mean(float(row["score"]) for row in rows if row["transfer"] == transfer)

    (verdict,), (finding,) = table(finished, "verdict"), table(finished, "findings")
    gain = score("wider") - score("scratch")
    assert float(verdict["gain"]) == pytest.approx(gain, abs=1e-3)
    assert float(finding["effect"]) == pytest.approx(gain, abs=1e-3)
    # The verdict allows for the system that halving stopped.
    assert verdict["comparisons"] == "2"
    assert float(verdict["gain_low"]) < float(finding["low"]) < gain
    assert (finished / "results/toy/best/is").samefile(
        finished / "results/toy/models" / verdict["best"]
    )


def test_twins_are_counted_on_either_side(finished):
    text = [
        p
        for path in finished.glob("results/store/select/*/train.tsv")
        for p in read_tsv_pairs(path)
    ]
    lines = [side for pair in text for side in pair]
    twinned = sum(any(have_twins(pair, lines)) for pair in TEST)
    counts = {(row["twin"], int(row["sentences"])) for row in table(finished, "twins")}
    assert counts == {("yes", twinned), ("no", 30 - twinned)}


def test_provenance_and_advice(finished):
    record = read_json(finished / "results/toy/provenance.json")
    system = record["systems"]["is.de.wider.100.s1"]
    assert (system["settings"]["seed"], system["settings"]["recipe"]["training"]["steps"]) == (
        1,
        200,
    )
    assert {"torch", "scionmt", "python"} <= set(system["training"]["environment"]["packages"])
    assert record["corpora"]["news"]["sources"]["news.txt"]["news.txt"].startswith("sha256:")
    assert str(finished) not in (finished / "results/toy/provenance.json").read_text()
    assert "grown, de" in (finished / "results/toy/advice.md").read_text()


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_in_a_browser(finished, tmp_path):
    alone = shutil.copy(finished / "results/toy/report.html", tmp_path)
    requests, complaints = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True, viewport={"width": 400, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(f"file://{alone}")
        assert (requests, complaints) == ([f"file://{alone}"], [])
        assert page.title() == "toy: a scionmt study"
        assert page.locator(".verdict h3").bounding_box()["y"] < 200
        assert "Seed noise is unknown" in page.locator(".verdict").inner_text()
        assert page.locator(".samples td", has_text=MARKUP).count() == 2
        scores = page.locator("#table-scores ~ .wide").first
        assert scores.locator("td", has_text=MARKUP).count() == 2
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        colours = page.locator(".heat").evaluate_all(
            "cells => cells.map(cell => getComputedStyle(cell).backgroundColor)"
        )
        assert len(set(colours)) == 2
        for link in page.locator("nav a").all():
            assert page.locator(link.get_attribute("href")).count() == 1


def test_snakemakes_own_report(finished, tmp_path):
    scionmt(finished, "run", "--report", tmp_path / "own.html")
    assert "curves.png" in (tmp_path / "own.html").read_text()


def test_kept_numbers_redraw_the_same_files_and_compare(finished, tmp_path):
    out = finished / "results/toy"
    scionmt(tmp_path, "redraw", out, "--to", "kept")
    kept = tmp_path / "kept/toy"
    assert "[98.7]" in (kept / "tables/scores.md").read_text()
    for name in ("tables/findings.md", "tables/scores.tex", "figures/curves.png"):
        assert (kept / name).read_bytes() == (out / name).read_bytes()
    sentences = [side.encode() for pair in TEST for side in pair]
    contents = [path.read_bytes() for path in kept.rglob("*.*")]
    assert not any(sentence in content for sentence in sentences for content in contents)
    said = scionmt(tmp_path, "compare", out, kept).stdout
    assert "10 are the same, and 0 differ" in said
    assert "3 of 3 models had the same settings" in said

    summary = read_tsv(kept / "summary.tsv")
    next(row for row in summary if row["split"] == "test")["score"] = "199"
    write_tsv(kept / "summary.tsv", [summary[0], *(row.values() for row in summary)])
    said = scionmt(tmp_path, "compare", out, kept).stdout
    assert "9 are the same, and 1 differ" in said
    assert "199.0" in said
    assert "no scores here" in scionmt(tmp_path, "compare", out, "gone", ok=False).text
