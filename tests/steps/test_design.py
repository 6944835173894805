import pytest

from scionmt.errors import UserError
from scionmt.files import read_tsv
from scionmt.steps import design
from scionmt.study.specs import LocalFile
from scionmt.study.view_specs import Design

HEADER = "corpus\tsource\tpairs\twords\n"


def run(folder, text, kind="corpora"):
    (path := folder / "paper.tsv").write_text(text or "")
    files = {kind: LocalFile(path=path, suffix=".tsv", sha256="")} if text else {}
    spec = Design(systems=[{"system": "one"}], tables={}, figures={}, published=files)
    design.run(spec, folder / ".jobs/design/key")


def test_the_copy_of_published_numbers_follows_the_config(tmp_path):
    run(tmp_path, HEADER.title() + 'is \t"DGT"\t10\t200\r\n\t\t\n')
    copy = tmp_path / "published_corpora.tsv"
    assert read_tsv(copy) == [{"corpus": "is", "source": "DGT", "pairs": "10", "words": "200"}]
    run(tmp_path, None)
    assert not copy.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER, "no row under the header"),
        ("corpus\tsource\tpairs\nis\tDGT\t10\n", "no tab-separated column 'words'"),
        (HEADER + "is\tDGT\t10\t1.200\n", "line 2: the words '1.200' is no number"),
        (HEADER + "is\tDGT\t10k\t200\n", "line 2: the pairs '10k' is no number"),
    ],
)
def test_bad_published_numbers_are_refused(tmp_path, text, cause):
    with pytest.raises(UserError, match=rf"paper\.tsv.*{cause}"):
        run(tmp_path, text)


def test_a_score_with_a_decimal_comma_is_refused(tmp_path):
    header = "parent child vocabulary variant transfer direction metric score"
    text = f"{header}\nde is 8000  dynamic is-en bleu 22,3\n".replace(" ", "\t")
    with pytest.raises(UserError, match="line 2: the score '22,3' is no number"):
        run(tmp_path, text, "scores")
