"""CSV, workbooks, JSON Lines, TMX, XLIFF and gettext."""

import csv
import gzip
import io
import json
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scionmt.cli import main
from scionmt.errors import UserError
from scionmt.text import normalise
from tests.corpus.test_formats import PAIRS, TSV, read
from tests.toys import SHARED, needs_shared


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(*sheets):
    book, stream = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def as_tmx(pairs, start="", raw=False):
    clean = str if raw else escape
    unit = (
        '<tu><tuv xml:lang="EN-gb"><seg>{1}</seg></tuv><tuv xml:lang="is"><seg>{0}</seg></tuv></tu>'
    )
    return (
        f"{start}<tmx><body>{''.join(unit.format(*map(clean, pair)) for pair in pairs)}</body>"
        "</tmx>"
    )


def as_xliff1(pairs):
    unit = (
        "<trans-unit><source>{1}</source><target>{0}</target><alt-trans><target>x</target>"
        "</alt-trans></trans-unit>"
    )
    units = "".join(unit.format(*map(escape, pair)) for pair in pairs)
    return (
        f'<xliff><file source-language="en-US" target-language="is"><group>{units}</group>'
        "</file></xliff>"
    )


def as_xliff2(pairs):
    segment = '<segment><source><pc>{0}</pc></source><target><ph id="1"/>{1}</target></segment>'
    segments = "<ignorable><source>x</source></ignorable>".join(
        segment.format(*map(escape, pair)) for pair in pairs
    )
    return (
        f'<xliff xmlns="urn:x" srcLang="is" trgLang="en"><file><unit>{segments}</unit></file>'
        "</xliff>"
    )


def as_catalogue(pairs, encoding="utf-8", language="is_IS"):
    catalogue = polib.POFile(encoding=encoding)
    catalogue.metadata = {"Content-Type": f"text/plain; charset={encoding}", "Language": language}
    catalogue.extend(polib.POEntry(msgid=en, msgstr=ours) for ours, en in pairs)
    return catalogue


def as_zip(**members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return stream.getvalue()


WRITERS = {
    "a.csv": lambda pairs: as_csv([("is", "en"), *pairs]),
    "b.csv": lambda pairs: as_csv([("is", "en"), *pairs], delimiter=";"),
    "a.jsonl": lambda pairs: "\n".join(
        json.dumps({"id": 1, "translation": {"en": b, "is": a}}) for a, b in pairs
    ),
    "a.tmx": as_tmx,
    "a.xlf": as_xliff1,
    "b.xliff": as_xliff2,
    "a.po": lambda pairs: str(as_catalogue(pairs)),
    "a.xlsx": lambda pairs: as_xlsx([("is", "en"), *((f" {a}", f" {b}") for a, b in pairs)]),
}
cell = st.text("aþ猫\"',;<&\\ \t\n\u2028=", min_size=1).filter(str.strip)


@pytest.mark.parametrize("name", WRITERS)
@given(pairs=st.lists(st.tuples(cell, cell), min_size=1, max_size=5))
def test_what_is_written_is_read(tmp_path_factory, name, pairs):
    expected = [tuple(map(normalise, pair)) for pair in pairs]
    assert read(tmp_path_factory.mktemp("read"), {name: WRITERS[name](pairs)}) == expected


SWAPPED = [(1, b, "", a) for a, b in PAIRS]


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": as_csv(PAIRS, delimiter=";")},
        {"a.tsv": as_csv([("is", "en"), *PAIRS], delimiter="\t", quoting=csv.QUOTE_ALL)},
        {
            "a.csv": "sep=;\nMy memory, 2024\n\n"
            + as_csv([("ID", "English", "Note", "Íslenska"), *SWAPPED], delimiter=";")
        },
        {"a.csv": as_csv([("#", "Source (en-GB)", "it", "isl"), *SWAPPED])},
        {"a.csv": as_csv([("id", "text_en", "", "Icelandic (Iceland)"), *SWAPPED])},
        {"a.tsv": "is\ten\n" + TSV.replace("\n", "\t\t\n", 1).replace("null", "is\ten\nnull")},
        {"a.xlsx": as_xlsx([["Notes"]], [["Title"], [], ("n", "enska", None, "IS"), *SWAPPED])},
        {"a.xlsx": as_xlsx([(None, *pair) for pair in PAIRS], [])},
        {"a.xlsx": as_xlsx([("is", "en"), PAIRS[0], ("#N/A", "x")], [("is", "en"), *PAIRS[1:]])},
        {
            "a.tmx": as_tmx(
                PAIRS, '<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "gone.dtd">'
            ).encode("utf-16")
        },
        {"a.tmx.gz": gzip.compress(as_tmx(PAIRS).encode())},
        {"a.po": str(as_catalogue(PAIRS, "iso-8859-1")).encode("latin-1")},
        {"mín gögn.zip": as_zip(README="x", a_tmx=as_tmx(PAIRS[:1]), b_xlsx=as_xlsx(PAIRS[1:]))},
        {"a.tmx": as_tmx(PAIRS[:1]), "b.csv": as_csv(PAIRS[1:])},
    ],
)
def test_forms_of_one_corpus(tmp_path, files):
    assert read(tmp_path, files) == PAIRS


def test_mo_and_inline_codes_and_source_target_headers(tmp_path):
    assert set(read(tmp_path, {"a.mo": as_catalogue(PAIRS).to_binary()})) == set(PAIRS)
    marked = ("<bpt>&lt;b></bpt>J<ept>x</ept>á<!-- c --> <hi>takk</hi>!", "Yes<ph>%s</ph>")
    assert read(tmp_path, {"a.tmx": as_tmx([marked], raw=True)}) == [("Já takk!", "Yes")]
    table = as_csv([("id", "Source", "x", "Target"), *SWAPPED])
    assert read(tmp_path, {"a.csv": table}, columns=("en", "is")) == PAIRS


LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": 'is,en\na,"b\nc,d\n'}, "a.csv, line 2: a quote is not closed"),
        ({"a.csv": "is,en\na,b,c\n"}, "a.csv, line 2: 3 columns"),
        ({"a.csv": "a,b;c\nd;e,f\n"}, "could part the columns"),
        ({"a.csv": "German,English\na,b\n"}, "the header names de, en, not is and en"),
        ({"a.csv": "source,target\na,b\n"}, "which language is the source"),
        ({"a.csv": "is,en-GB,en-US\na,b,c\n"}, "en-GB and en-US are both en"),
        ({"a.xlsx": as_xlsx(PAIRS, PAIRS)}, "which of the sheets"),
        ({"a.xlsx": as_xlsx([("a", "b", "c")])}, "row 1: 3 columns"),
        ({"a.xlsx": as_zip(a="b")}, "not a readable Excel workbook"),
        ({"a.tsv": TSV.replace("\n", "\r")}, "end in CR alone"),
        ({"a.xls": "x"}, ".xls is not read"),
        ({"a.jsonl": '{"is": "a", "en": "b"}\n{"is": '}, "a.jsonl, line 2: bad JSON"),
        ({"a.jsonl": '{"is": "\\ud800", "en": "b"}'}, "a.jsonl, line 1"),
        ({"a.jsonl": '{"de": "a", "en": "b"}'}, "It holds: de, en"),
        ({"a.tmx": as_tmx(PAIRS)[:-9]}, "a.tmx, line 1: bad XML"),
        (
            {"a.tmx": as_tmx([("&e9;", "b")], f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{LAUGHS}]>', True)},
            "bad XML",
        ),
        ({"a.po": str(as_catalogue(PAIRS, language="de"))}, "its language is de, not is"),
        ({"a.po": 'msgid "a"\nnonsense\n'}, "a.po: not a valid catalogue: line 2"),
        ({"a.mo": b"short"}, "a.mo: not a valid catalogue"),
        ({"a.tsv.gz": gzip.compress(b"a\tb\n" * 3_000_000)}, "over 300 times its size"),
        ({"a.zip": as_zip(a_tsv="a\tb\n" * 3_000_000)}, "over 300 times its size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(tmp_path, files, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, files)


def test_an_outside_entity_is_not_read(tmp_path):
    (tmp_path / "private").write_text("private words")
    start = f'<!DOCTYPE tmx [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    with pytest.raises(UserError, match=r"a\.tmx, line 1") as refusal:
        read(tmp_path, {"a.tmx": as_tmx([("a &x;", "b")], start, raw=True)})
    assert "private words" not in str(refusal.value)


@needs_shared
@pytest.mark.parametrize(
    "folder", sorted(SHARED.glob("reading-cases/*")), ids=lambda path: path.name
)
def test_reading_cases_through_the_command(folder, capsys):
    case = json.loads((folder / "case.json").read_bytes())
    command = [
        "read",
        "--languages",
        ",".join(case["languages"]),
        *(str(folder / name) for name in case["files"]),
    ]
    if "error" in case:
        with pytest.raises(SystemExit) as refusal:
            main(command)
        assert all(words in str(refusal.value) for words in case["error"])
    else:
        main(command)
        assert [line.split("\t") for line in capsys.readouterr().out.splitlines()] == case["pairs"]
