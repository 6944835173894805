from hypothesis import given
from hypothesis import strategies as st

from scionmt.corpus.twins import have_twins

LINES = st.lists(st.lists(st.sampled_from("abcdefghijkl"), max_size=14).map(" ".join), max_size=12)


@given(LINES, LINES)
def test_the_index_finds_what_comparing_all_does(sentences, text):
    def twins(a, b):
        return bool(a) and len(a & b) / max(len(a), len(b)) >= 0.8

    expected = [any(twins(set(s.split()), set(t.split())) for t in text) for s in sentences]
    assert have_twins(sentences, text) == expected


def test_case_and_punctuation_play_no_part():
    text = ["Could not delete the file.", "我们不能删除文件"]
    sentences = ["could not delete the FOLDER!", "Delete the file", "我们不能删除文档"]
    assert have_twins(sentences, text) == [True, False, True]
