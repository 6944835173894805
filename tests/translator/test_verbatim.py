import pytest
from hypothesis import given
from hypothesis import strategies as st

from scionmt.translator.verbatim import restored, without_urls

ITEMS = [
    "%s",
    "%1$d",
    "%(name)s",
    "{count}",
    "{ $user }",
    "<b>",
    "https://a.ie/x?y=%20&z",
    "a.b@c.ie",
]


@pytest.mark.parametrize(
    ("line", "translation", "expected"),
    [
        ("%1$s of %2$s", "%2$s: %1$s", "%2$s: %1$s"),
        ("Delete { $file } now", "Scrios { $name } anois", "Scrios { $file } anois"),
        ("Open it", "Oscail %s é", "Oscail é"),
        ("%d files were saved.", "comhad sábháilte.", "%d comhad sábháilte."),
        ("See https://a.ie/x.", "Féach.", "Féach https://a.ie/x."),
        ("Go to www.a.ie for more", "Téigh go chun níos mó", "Téigh go www.a.ie chun níos mó"),
        ("https://a.ie", "", "https://a.ie"),
        ("50% off", "%50 indirim", "%50 indirim"),
        ("%5 indirim", "5% off", "5% off"),
        ('<a href="http://a.ie">Go</a>', "Téigh</a>", '<a href="http://a.ie"> Téigh</a>'),
        ("见http://a.ie/Éire的页面", "See the page", "See http://a.ie/Éire the page"),
    ],
)
def test_examples(line, translation, expected):
    assert restored(line, translation) == expected


def test_the_model_sees_no_url():
    assert without_urls("Mail a@b.ie or see <http://c.ie/d>, %s.") == "Mail or see <>, %s."


texts = st.lists(st.sampled_from([*ITEMS, "word", "focal,", "猫", "."]), max_size=8).map(" ".join)


@given(texts, texts)
def test_each_item_comes_out_as_often_as_it_went_in(line, translation):
    result = restored(line, translation)
    assert [result.count(item) for item in ITEMS] == [line.count(item) for item in ITEMS]
    assert result.count("focal") == translation.count("focal")
