import pytest

from scionmt.files import read_tsv, write_tsv
from scionmt.reporting.data import Data
from scionmt.reporting.grid import Grid
from scionmt.reporting.tables import make_table
from scionmt.settings.report import Table


def cell(size, **more):
    return {
        "parent": "de",
        "child": "et",
        "vocabulary": size,
        "variant": "",
        "transfer": "dynamic",
    } | more


@pytest.fixture
def data(tmp_path):
    def save(name, rows):
        write_tsv(tmp_path / f"{name}.tsv", list(rows[0]), rows)

    def score(size, direction, value, split="test"):
        exam = {"corpus": "et", "direction": direction, "split": split, "metric": "bleu"}
        return cell(
            size,
            **exam,
            score=value,
            s_sel=0.52,
            s_opt="",
            p=0.031,
            parent_pairs=3200,
            child_pairs=50,
        )

    save(
        "systems",
        [cell(32000, parent_size=3200, child_size=""), cell(8000, parent_size=5000, child_size="")],
    )
    save(
        "summary",
        [
            score(32000, "et-en", 20.26),
            score(8000, "et-en", 10),
            score(8000, "en-et", 5),
            score(8000, "et-en", 99, "dev"),
        ],
    )
    save("published_scores", [cell(32000, direction="et-en", metric="bleu", score=22.3)])
    return Data(tmp_path)


def test_pivot_with_spread_published_and_real_size(data):
    grid = make_table(
        data, Table(rows="vocabulary", columns="direction", spread=("s_sel", "s_opt", "p"))
    )
    assert grid.header == ["Vocabulary", "et→en", "en→et"]
    assert grid.rows == [
        ["8k", "10.0 (0.5/-/0.03) parent 3,200", "5.0 (0.5/-/0.03) parent 3,200"],
        ["32k", "20.3 (0.5/-/0.03) [22.3]", ""],
    ]


def test_two_scores_never_share_a_cell(data):
    grid = make_table(data, Table(rows="child", columns="metric", where={"vocabulary": "8k"}))
    assert (grid.header, len(grid.rows)) == (["Child", "Direction", "BLEU"], 2)


def test_published_alone(data):
    grid = make_table(Data(data.folder, only_published=True), Table(rows="vocabulary"))
    assert (grid.rows, grid.notes) == ([["32k", "22.3"]], ["These are published scores, not ours."])


def test_text_stays_text(tmp_path):
    Grid("50% <b>", ["a_b", "n"], [["=1+1 | \\input{x} <script>", "-1.5"]], 1).save(
        tmp_path / "tables", "t"
    )
    latex = (tmp_path / "tables/t.tex").read_text()
    assert r"\textbackslash{}input\{x\}" in latex
    assert r"50\%" in latex
    assert r"=1+1 \| \\input{x} \<script>" in (tmp_path / "tables/t.md").read_text()
    assert read_tsv(tmp_path / "tables/t.tsv") == [
        {"a_b": "'=1+1 | \\input{x} <script>", "n": "-1.5"}
    ]
