import codecs
import csv
import gzip
import io
import unicodedata
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphchef.data.options import Options
from graphchef.data.tables import limits
from graphchef.data.tables.reading import read_table
from graphchef.errors import GraphChefError

ROWS = [
    ["id", "city", "age", "party"],
    ["007", "Zürich", "41", "blue"],
    ["a b", "St. Gallen", "", "green"],
    ["x", "Bern", "29", ""],
    ["y", "Bern", "63", "blue"],
]
CLEAN = "".join(",".join(row) + "\n" for row in ROWS)
EXPECTED = {name: cells for name, *cells in zip(*ROWS, strict=True)}


def columns(path, **options):
    table = read_table(path, Options(**options))
    return {name: table.cells(name).tolist() for name in table.names}


def each_line(change):
    return "".join(change(number, line) + "\n" for number, line in enumerate(CLEAN.splitlines()))


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned": "".join("   ".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "windows-1252": CLEAN.encode("cp1252"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "double-spaced": CLEAN.replace("\n", "\n\n"),
    "rows of separators": CLEAN.replace("\nx", "\n,,,\n  \nx") + ",,,\n",
    "title": "Members of the club\n\n" + CLEAN,
    "title with a comma": "Members, as of May\n" + CLEAN,
    "padded title": "Members,,,\nExported by:,the office,,\n,,,\n" + CLEAN,
    "headings above the header": "Who,,What,\n" + CLEAN,
    "comments": "# exported, unchecked\n" + CLEAN.replace("\nx", "\n# new ones\nx"),
    "commented header": "# " + CLEAN,
    "units": CLEAN.replace("party\n", "party\n,,years,\n"),
    "totals": CLEAN + "Total,,133,\n",
    "footnote": CLEAN + "\nSource: the register\n",
    "header repeated": CLEAN.replace("\nx", "\nid,city,age,party\nx"),
    "stray spaces": CLEAN.replace(",", " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing cells trimmed": CLEAN.replace(",\n", "\n"),
    "index": each_line(lambda n, line: f"{n - 1 if n else ''},{line}"),
    "index saved twice": each_line(lambda n, line: f"{n},{n},{line}" if n else f",Unnamed: 0,{line}"),
    "row names without a heading": each_line(lambda n, line: f"{n},{line}" if n else line),
    "kept as text": CLEAN.replace("007", '="007"'),
    "fenced": f"```csv\n{CLEAN}```\n",
    "gzipped": gzip.compress(CLEAN.encode()),
    "workbook": workbook(Notes=[["Read me"]], Data=[["Members"], [], *([None, *row] for row in ROWS)]),
    "gzipped workbook": gzip.compress(workbook(Data=ROWS)),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_saved_file_gives_the_clean_table(write, way):
    assert columns(write("people.csv", SAVED[way])) == EXPECTED


def test_lines_count_titles_blanks_and_breaks_inside_cells(write):
    table = read_table(write("t.csv", 'Title\n\nid,text\n1,"a\nb"\n\n2,c\n'), Options())
    assert table.lines.tolist() == [4, 7]
    assert table.cells("text").tolist() == ["a\nb", "c"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 2\n2   3\n", [["1", "2"], ["2", "3"]]),
        ("# a graph\n1 2\n# more\n2\t3\n", [["1", "2"], ["2", "3"]]),
        ("1 2 0,5\n2 3 1,5\n", [["1", "2"], ["2", "3"], ["0,5", "1,5"]]),
        ("1 2 {'a': 1, 'b': 2}\n2 3 {}\n", [["1", "2"], ["2", "3"]]),
        ("a;1,5\nb;2,5\n", [["a", "b"], ["1,5", "2,5"]]),
        ("a,\nb,1\nc,0\n", [["a", "b", "c"], ["", "1", "0"]]),
        ("a,>10\nb,1\nc,0\n", [["a", "b", "c"], [">10", "1", "0"]]),
        ("a,left\nb,right\nc,left\n", [["a", "b", "c"], ["left", "right", "left"]]),
    ],
)
def test_a_file_without_a_header_keeps_its_first_row(write, text, expected):
    found = columns(write("t.txt", text))
    assert list(found.values()) == expected
    assert next(iter(found)) == "column 1"


def test_one_column_of_names_is_not_split_at_its_spaces(write):
    assert columns(write("t.csv", "place\nNew York\nLa Paz\nSan Jose\n")) == {
        "place": ["New York", "La Paz", "San Jose"]
    }


def test_options_overrule_the_guesses(write):
    assert columns(write("t.csv", "2020,2021\n1,2\n"), header=True) == {"2020": ["1"], "2021": ["2"]}
    assert columns(write("t.csv", "a,b\nc,d\n"), header=False)["column 1"] == ["a", "c"]
    assert columns(write("t.csv", "a:b\nc,e:d\n"), separator=":") == {"a": ["c,e"], "b": ["d"]}
    assert columns(write("t.csv", "城市,n\n北京,1\n".encode("gbk")), text_encoding="gbk")["城市"] == ["北京"]


def test_a_workbook_with_two_tables_needs_a_sheet(write, refused):
    path = write("book.xlsx", workbook(People=ROWS, Links=[["from", "to", "w"], [1.0, 2, "=1+1"]]))
    with refused("'People', 'Links'.*--sheet"):
        columns(path)
    assert columns(path, sheet="people") == EXPECTED
    assert columns(f"{path}#Links") == {"from": ["1"], "to": ["2"], "w": [""]}


def test_a_dataframe_keeps_a_named_index_and_its_gaps():
    frame = pd.DataFrame(
        {"n": [1.0, None], "k": pd.array([None, 2], "Int64")}, pd.Index(["a", "b"], name="id")
    )
    assert columns(frame) == {"id": ["a", "b"], "n": ["1", ""], "k": ["", "2"]}


def test_columns_are_found_whatever_their_case_and_spacing(write, refused):
    table = read_table(write("t.csv", "Home  Town,ID,id\nBern,1,2\n"), Options())
    assert [table.find(name, "--x") for name in ("home_town", "id", "ID")] == ["Home Town", "id", "ID"]
    with refused("no column 'hometwon' for --target. Did you mean 'Home Town'"):
        table.find("hometwon", "--target")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("id,age\n", {}, "no rows below its header"),
        ("id,age\na,1\nb,2,5\nc,3\n", {}, "Line 3 of t.csv has 3 cells"),
        ('id,age\na,1\n"b,2\nc,3\n', {}, "quote opens on line 3"),
        ('id,age\n"a,1\nb,2\n"c" d,3\n', {}, "quote opens on line 2"),
        ("id age n\na 1 2\nb 2\n", {"separator": "space"}, "Line 3 .* spaces cannot show"),
        ("id,age,age\na,1,2\n", {}, "two different columns called 'age'"),
        ("id,c\n1,üü\n2,".encode() + b"\xfc\n", {}, "not valid utf-8 at line 3.*--encoding"),
        (bytes(range(1, 120)), {}, "is not text"),
        (b"\xd0\xcf\x11\xe0", {}, "old .xls"),
        (workbook(Data=ROWS)[:900], {}, "cut short or damaged"),
        (gzip.compress(CLEAN.encode())[:-9], {}, "cut short or damaged"),
        (CLEAN, {"text_encoding": "klingon"}, "no text encoding"),
        (CLEAN, {"separator": "::"}, "one character"),
        (CLEAN, {"decimal": ";"}, "point or comma"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_what_cannot_be_read_is_refused(write, refused, content, options, message):
    with refused(message):
        columns(write("t.csv", content), **options)


@pytest.mark.parametrize(
    ("limit", "most", "content"),
    [
        ("MOST_BYTES", 50, CLEAN),
        ("MOST_BYTES", 1000, gzip.compress(b"1,2\n" * 1000)),
        ("MOST_BYTES", 8000, workbook(Data=ROWS)),
        ("MOST_COLUMNS", 3, CLEAN),
        ("MOST_CELLS", 15, CLEAN),
        ("MOST_CELLS", 15, workbook(Data=ROWS)),
    ],
    ids=range(6),
)
def test_a_table_past_a_limit_is_refused(write, refused, monkeypatch, limit, most, content):
    monkeypatch.setattr(limits, limit, most)
    with refused(f"{most:,}"):
        columns(write("t.csv", content))


def test_a_workbook_cannot_expand_entities(write, refused):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(Data=ROWS))) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            entity = b'<!DOCTYPE x [<!ENTITY a "b">]>' * name.endswith("sheet1.xml")
            new.writestr(name, entity + old.read(name))
    with refused("damaged"):
        columns(write("t.xlsx", file.getvalue()))


CELL = st.text('ab é,;\t|"\n', max_size=6).map(str.strip)


@settings(max_examples=150)
@given(
    st.lists(st.tuples(CELL, CELL), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_what_a_csv_writer_wrote_is_read_back(tmp_path, pairs, separator, quoting, encoding, ending):
    rows = [["n", "left", "right"], *([str(n), *pair] for n, pair in enumerate(pairs))]
    with (tmp_path / "t.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(rows)
    assert columns(tmp_path / "t.csv") == {name: cells for name, *cells in zip(*rows, strict=True)}


@settings(max_examples=400)
@given(st.text('a1#,; \t"\n\r.=', max_size=40).map(str.encode) | st.binary(max_size=30))
def test_any_bytes_give_a_table_or_one_line(write, content):
    try:
        table = read_table(write("t.csv", content), Options())
    except GraphChefError as error:
        assert "\n" not in str(error)  # noqa: PT017 (either outcome is right)
    else:
        assert {len(table.cells(name)) for name in table.names} == {len(table)}
