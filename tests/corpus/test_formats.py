import gzip
import json
import lzma
import tarfile
import zipfile

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scionmt.corpus.formats import read_pairs
from scionmt.corpus.wheels import read_wheel
from scionmt.errors import UserError
from scionmt.settings.corpus import Layout
from scionmt.text import normalise

PAIRS = [("Já, takk.", "Yes, please."), ('"Þú', '"You'), ("null", "N/A")]
TSV = "".join(f"{a}\t{b}\n" for a, b in PAIRS)
IS, EN = ("".join(f"{pair[side]}\n" for pair in PAIRS) for side in (0, 1))


def read(folder, files, **layout):
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    pairs = read_pairs([folder / name for name in files], ("is", "en"), Layout(**layout))
    return [pair for pair in pairs if all(pair)]


@pytest.mark.parametrize(
    "files",
    [
        {"a.tsv": TSV},
        {"a.tsv": "\ufeff" + TSV.replace("\n", "\r\n").replace("á", "a\u0301").rstrip()},
        {"a.tsv": "\n" + TSV.replace("\n", "\n\t\n")},
        {"a.tsv": "id\tEN-gb\tis\n" + "".join(f"1\t{b}\t{a}\n" for a, b in PAIRS)},
        {"a.tsv.gz": gzip.compress(TSV.encode())},
        {"a.TSV.XZ": lzma.compress(TSV.encode())},
        {"a.txt": IS, "b.txt": EN + "\n\n"},
        {"a.en": EN, "a.is": IS},
        {"a.is": IS.replace(" ", "\u2028"), "a.en": EN.replace(" ", "\r")},
        {"a.is": "\n" + IS, "a.en": "lost\n" + EN},
    ],
)
def test_forms_of_one_corpus(tmp_path, files):
    assert read(tmp_path, files) == PAIRS


def test_layout(tmp_path):
    text = "".join(f"{b} ||| {a}\n" for a, b in PAIRS).encode("cp1252")
    assert (
        read(tmp_path, {"a": text}, encoding="cp1252", separator="|||", columns=("en", "is"))
        == PAIRS
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.is": IS, "a.en": EN + "More.\n"}, r"a.is has 3 lines but .*a.en has 4"),
        ({"a.tsv": TSV + "a\tb\tc\n"}, r"a.tsv, line 4: 3 columns where 2"),
        ({"a.tsv": TSV + "alone\n"}, r"a.tsv, line 4: 1 column"),
        (
            {"a.tsv": (TSV * 9000).encode() + "Þ\tx\n".encode("cp1252")},
            r"a.tsv, line 27001: .* not UTF-8",
        ),
        ({"a.tsv": "a\tb\n".encode("utf-16-le")}, r"a.tsv, line 1: .* not UTF-8"),
        ({"a.tsv.gz": gzip.compress(TSV.encode())[:-6]}, r"a.tsv.gz: .* cut short"),
        ({"a.zip": b"no zip"}, r"a.zip: .* damaged"),
        ({"a.tsv": TSV + "a" * 1_100_000}, r"a.tsv, line 4: longer than the limit"),
    ],
)
def test_refusals(tmp_path, files, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, files)


def test_archives(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped:
        for name, text in {
            "README": "x",
            "c.en-is.en": EN,
            "c.en-is.is": IS,
            "__MACOSX/._c.is": "x",
        }.items():
            zipped.writestr(name, text)
    assert list(read_pairs([tmp_path / "a.zip"], ("is", "en"))) == PAIRS

    with tarfile.open(tmp_path / "a.tgz", "w:gz") as tar:
        for name, text in {"x.is": IS, "x.en": EN, "y.en": "other\n"}.items():
            (tmp_path / name).write_text(text)
            tar.add(tmp_path / name, f"./d/{name}")
    assert (
        list(read_pairs([tmp_path / "a.tgz"], ("is", "en"), Layout(members=("d/x.is", "d/x.en"))))
        == PAIRS
    )
    with pytest.raises(UserError, match="Name them as `members`"):
        list(read_pairs([tmp_path / "a.tgz"], ("is", "en")))
    with pytest.raises(UserError, match=r"no member 'x.is'. Did you mean 'd/x.is'"):
        list(read_pairs([tmp_path / "a.tgz"], ("is", "en"), Layout(members=("x.is", "d/x.en"))))


line = st.text(st.characters(codec="utf-8", exclude_characters="\n\0\ufeff"))


@given(st.lists(st.tuples(line, line)))
def test_aligned_files_stay_aligned_whatever_they_hold(tmp_path_factory, pairs):
    files = {name: "".join(pair[side] + "\n" for pair in pairs) for side, name in enumerate("ab")}
    expected = [pair for a, b in pairs if all(pair := (normalise(a), normalise(b)))]
    assert read(tmp_path_factory.mktemp("pairs"), files) == expected


def test_wheel(tmp_path):
    catalogue = polib.POFile()
    catalogue.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    catalogue.append(polib.POEntry(msgid="Yes", msgstr="Já", msgctxt="menu"))
    catalogue.append(
        polib.POEntry(msgid="cat", msgid_plural="cats", msgstr_plural={0: "köttur", 1: "kettir"})
    )
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        wheel.writestr("p/locale/is_IS/LC_MESSAGES/p.mo", catalogue.to_binary())
        wheel.writestr("p/locale/de/LC_MESSAGES/p.mo", catalogue.to_binary())
        wheel.writestr("p/translations/en.json", json.dumps({"a": {"b": "Open\nit", "c": "Shut"}}))
        wheel.writestr("p/translations/is.json", json.dumps({"a": {"b": "Opna", "gone": "Farið"}}))
    expected = {("Yes", "Já"), ("cat", "köttur"), ("cats", "kettir"), ("Open it", "Opna")}
    assert set(read_wheel(tmp_path / "a.whl", ("en", "is"))) == expected
