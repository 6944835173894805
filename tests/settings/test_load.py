import pytest

from scionmt.errors import UserError
from scionmt.settings.base import short
from scionmt.settings.load import check, load_study, merge
from scionmt.settings.system import Training
from scionmt.study.workflow import Workflow
from tests.toys import write_study


def test_merge_deletes_on_null_and_replaces_lists():
    base = {"a": {"b": 1, "c": [1, 2]}, "d": 2}
    assert merge(base, {"a": {"c": [3], "e": 4}, "d": None}) == {"a": {"b": 1, "c": [3], "e": 4}}
    assert base == {"a": {"b": 1, "c": [1, 2]}, "d": 2}


def test_extends_keeps_each_files_paths_relative_to_it(here):
    write_study(here)
    (here / "sub").mkdir()
    (here / "sub/more.yaml").write_text(
        "extends: ../config.yaml\n"
        "corpora: {de: null, no: {languages: [no, en], sources: {extra: [a.no, a.en]}}}\n"
        "defaults: {training: {rate: 1e-4}}\n"
    )
    study = load_study([here / "sub/more.yaml"])
    assert list(study.corpora) == ["is", "no"]
    norwegian = study.corpora["no"]
    assert norwegian.languages == ("no", "en")
    assert norwegian.sources["toy"].files[0].resolve() == here / "no.tsv"
    assert norwegian.sources["extra"].files == (here / "sub/a.no", here / "sub/a.en")
    assert study.defaults["training"] == {"steps": 6, "batch_tokens": 256, "rate": 0.0001}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: bad.yaml", "extends itself"),
        ("extends: gone.yaml", "gone.yaml: No such file"),
        ("extends: builtin:dmeo", "Did you mean 'builtin:demo'"),
        ("name: a\nname: b", "duplicate key"),
        ("name: [a\nb: c", "line 2"),
        ("", "should be a mapping"),
    ],
)
def test_bad_files(here, text, message):
    (here / "bad.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        load_study([here / "bad.yaml"])


@pytest.mark.parametrize(
    ("given", "count"), [("32k", 32000), ("2.5M", 2500000), ("1.25M", 1250000), ("77", 77)]
)
def test_counts(given, count):
    assert check(Training, {"steps": given}).steps == count
    assert short(count) == given


def grid(**axes):
    return {"grids": [{"vocabularies": [40], **axes}]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gird": []}, "gird: unknown key. Did you mean 'grids'?"),
        ({"defaults": {"model": {"widht": 8}}}, "defaults.model.widht: unknown key. Did you mean 'width'?"),
        ({"defaults": {"model": {"architecture": "gur"}}}, "defaults.model.architecture: 'gur' is not a valid value. Did you mean 'gru'?"),
        ({"children": {"is": {"training": {"optimiser": "adma"}}}}, "children.is.training.optimiser: 'adma' is not a valid value. Did you mean 'adam'?"),
        ({"defaults": {"training": {"steps": True}}}, "defaults.training.steps: should be a number"),
        ({"defaults": {"training": {"steps": 0}}}, "defaults.training.steps: should be greater than or equal to 1"),
        ({"defaults": {"model": {"heads": 5}}}, "defaults.model.width: should be even"),
        ({"parents": {"de": {"data": ["dee"]}}}, "parents.de.data: 'dee' is not defined. Did you mean 'de'?"),
        ({"parents": {"de": {"guard": ["iss"]}}}, "parents.de.guard: 'iss' is not defined. Did you mean 'is'?"),
        ({"variants": {"unused": {"tag": "both"}}}, "variants.unused.tag: unknown key. Did you mean 'tags'?"),
        (grid(transfers=["dynamc"]), "grids[0].transfers: 'dynamc' is not defined. Did you mean 'dynamic'?"),
        (grid(exclude=[{"vocabulary": 41}]), "grids[0].exclude[0].vocabulary: '41' is not defined"),
        (grid(exclude=[{"child": "is"}]), "no system is left"),
        ({"systems": [{"vocabulary": 40, "child": "ga"}]}, "systems[0].child: 'ga' is not defined"),
        ({"corpora": {"is": {"sources": {"toy": "gone.tsv"}}}}, "corpora.is.sources.toy.files: "),
        ({"corpora": {"is": {"test": {"from": "tyo"}}}}, "corpora.is.test.from: no source is named 'tyo'. Did you mean 'toy'?"),
        ({"corpora": {"is": {"languages": ["pt-BR", "en"]}}}, "corpora.is.languages[0]: 'pt-BR' is no language code"),
        ({"corpora": {"is": {"dev": 0}}}, "none of its corpora has a dev set"),
        ({"name": "../up"}, "name: '../up' is no name"),
        ({"name": "store"}, "name: results/store has another use"),
        ({"version": 2}, "version: should be less than or equal to 1"),
        ({"children": {"is": {"model": {"width": 64}}}}, "children.is.model.width: is 64, but 32 for the parent de"),
        ({"defaults": {"subwords": {"joint": False}}}, "model.tying, for the system"),
        ({"defaults": {"tags": "none"}, "parents": {"de": {"data": ["de", "no"]}}}, "without tags it can't tell"),
        ({"children": {"is": {"scored_on": ["no"]}}}, "its data does not teach it en-no"),
        ({"report": {"tables": {"t": {"where": {"child": "iss"}}}}}, "report.tables.t.where.child: there is no 'iss'"),
    ],
)  # fmt: skip
def test_wrong_config_names_key_cause_and_nearest(here, change, message):
    with pytest.raises(UserError) as refusal:
        Workflow([write_study(here, change, count=1)])
    assert message in str(refusal.value)
    assert "config.yaml" in str(refusal.value)
