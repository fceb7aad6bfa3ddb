from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphchef.data.graphs import TEST, TRAIN, UNUSED, VALIDATION
from graphchef.data.options import Options
from graphchef.data.remembering import NO_TARGET
from graphchef.data.tables.features import read_features
from graphchef.data.tables.labels import read_labels
from graphchef.data.tables.numbers import numbers_of
from graphchef.data.tables.reading import read_table
from graphchef.data.tables.table import Table


def values(column):
    if column.categories is None:
        return [None if np.isnan(value) else value for value in column.values.tolist()]
    return [None if code < 0 else column.categories[code] for code in column.values]


def features(table, **options):
    found = read_features(table, table.names, Options(**options))
    return {column.name: values(column) for column in found.columns}, " ".join(found.notes)


def labelled(columns, **options):
    found = read_labels(Table.of("t", columns), Options(**options), reserved=())
    return [None if label < 0 else found.classes[label] for label in found.labels], found


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "-2.5", "", "NA", "-", "1e3"], [1, -2.5, None, None, None, 1000]),
        (["1,5", "1.234", "1 000,25"], [1.5, 1234, 1000.25]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["$1,200.50", "(3.5)", "\u22124", "12%", "2.5-"], [1200.5, -3.5, -4, 0.12, -2.5]),
        (["yes", "No", "TRUE", "", "n/a"], [1, 0, 1, None, None]),
        (["F", "F", ""], ["F", "F", None]),
        (["01", "02", "01"], ["01", "02", "01"]),
        (["Left", "left", "left.", "NA", "right"] * 2, ["Left", "Left", "Left", None, "right"] * 2),
        (["CO", "Co", "Na", "none"] * 2, ["CO", "Co", "Na", "none"] * 2),
        (["EU", "NA", "AS", "EU"], ["EU", "NA", "AS", "EU"]),
        (["1", "2", "3a", "1.0", "2"], ["1", "2", "3a", "1", "2"]),
    ],
)
def test_cells_become_values(cells, expected):
    assert features(Table.of("t", {"c": cells}))[0] == {"c": expected}


def test_ids_dates_and_free_text_are_left_out_with_a_notice():
    n = range(30)
    found, notes = features(
        Table.of(
            "t",
            {
                "email": [f"p{i}@example.org" for i in n],
                "customer_id": [7 * i + 100 for i in n],
                "line": list(n),
                "about": [f"has been here for {i} years" for i in n],
                "joined": [f"2020-01-0{i % 3 + 1}" for i in n],
                "blank": [""] * 30,
                "income": [7 * i + 100 for i in n],
                "secret": [i % 2 for i in n],
            },
        ),
        ignore=("Secret",),
    )
    assert list(found) == ["income"]
    for part in ("(id-like): 'email', 'customer_id', 'line'", "(free text): 'about'", "(dates)", "(empty)"):
        assert part in notes


def test_a_slip_among_numbers_is_refused_with_its_line(write, refused):
    table = read_table(
        write("t.csv", "age,k\n" + "".join(f"{n},a\n" for n in [*range(20, 30), "4O"])), Options()
    )
    with refused("line 12 of t.csv has '4O'.*--ignore 'age'"):
        features(table)


@pytest.mark.parametrize("text", ['a,b\n"1,234",x\n"2,345",x\n', "a;b\n1.234;x\n2.345;x\n"])
def test_an_open_decimal_mark_is_asked_for(write, refused, text):
    path = write("t.csv", text)
    with refused("line 2 of t.csv, could be a decimal or thousands.*--decimal"):
        features(read_table(path, Options()))
    read = [features(read_table(path, Options(decimal=mark)))[0]["a"][0] for mark in ("point", "comma")]
    assert read == ([1234, 1.234] if "," in text else [1.234, 1234])


def test_another_column_settles_the_decimal_mark_but_not_for_real_numbers(write):
    assert features(read_table(write("t.csv", "a;b\n1.234;0,5\n2.345;1\n"), Options()))[0]["a"] == [
        1234,
        2345,
    ]
    assert features(Table.of("t", {"a": [1.234, 2.345], "b": ["0,5", "1"]}, decimal=","))[0]["a"] == [
        1.234,
        2.345,
    ]


@given(
    st.lists(st.decimals(-(10**9), 10**9, places=3), min_size=1, max_size=5),
    st.sampled_from([("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), ("\xa0", ",")]),
    st.integers(0, 4),
)
def test_formatted_numbers_are_read_back(numbers, marks, places):
    texts = [f"{n:,.{places}f}".translate({ord(","): marks[0], ord("."): marks[1]}) for n in numbers]
    assert numbers_of(texts, lambda _: marks[1]).tolist() == [float(f"{n:.{places}f}") for n in numbers]


@given(st.lists(st.text("0123456789.,-+eE %_", max_size=7), max_size=3))
def test_the_fast_way_agrees_with_the_careful_one(texts):
    careful = numbers_of([*texts, "x"], lambda _: ".")[:-1]
    np.testing.assert_array_equal(numbers_of(texts, lambda _: "."), careful)


def test_a_target_is_guessed_only_if_there_is_one_candidate():
    base = {"name": list("abcdef"), "weight": [1.5, 2, 3, 4, 5, 6], "toxic": [0, 1, 0, 1, None, 1.0]}
    labels, found = labelled(base)
    assert labels == ["0", "1", "0", "1", None, "1"]
    assert "Took 'toxic'" in found.notes[0]
    labels, found = labelled(base | {"sweet": list("ynynyn")})
    assert set(labels) == {None}
    assert "'toxic', 'sweet'. Name one with --target" in found.reading[NO_TARGET]
    assert labelled(base | {"Label": list("ynynyn")})[0] == list("ynynyn")


def test_measurements_need_a_threshold_that_names_the_classes(refused):
    cells = ["5", "100", "100.5", ">10000", ">100", ">=100", ">50", "<5", "<=100", "<500", "", "n.t."]
    with refused("'IC50' holds measurements.*--threshold"):
        labelled({"IC50": cells}, target="ic50")
    labels, found = labelled({"IC50": cells}, target="ic50", threshold=100)
    low, high = "IC50 <= 100", "IC50 > 100"
    assert labels == [low, low, high, high, high, None, None, low, low, None, None, None]
    assert "no certain side of 100, unlabelled: 4" in " ".join(found.notes)
    assert labelled({"IC50": cells}, target="ic50", threshold=100, positive="low")[1].classes == (high, low)


@given(st.sampled_from(["", ">", ">=", "<", "<="]), st.integers(-3, 3), st.integers(-3, 3))
def test_a_bound_gets_a_class_only_if_all_that_it_allows_has_it(sign, value, threshold):
    allows = {"": Decimal.__eq__, ">": Decimal.__gt__, ">=": Decimal.__ge__, "<": Decimal.__lt__}
    allowed = [x for n in range(-10, 11) if allows.get(sign, Decimal.__le__)(x := Decimal(n) / 2, value)]
    sides = {int(x > threshold) for x in allowed}
    found = labelled({"v": [f"{sign}{value}", "9"]}, target="v", threshold=threshold)[1]
    assert found.labels[0] == (sides.pop() if len(sides) == 1 else -1)


def test_the_positive_class_is_last_and_stands_against_the_rest(refused):
    assert labelled({"y": list("abab")}, positive="A")[1].classes == ("b", "a")
    labels, found = labelled({"y": ["a", "b", "c", ""]}, target="y", positive="b")
    assert (labels, found.classes) == (["not b", "b", "not b", None], ("not b", "b"))
    with refused("no class 'z'.*--positive one of 'a', 'b'"):
        labelled({"y": list("abab")}, positive="z")


def test_reading_does_not_depend_on_the_labels():
    one, other = (labelled({"y": list(cells)}, target="y", positive="a")[1] for cells in ("abab", "abac"))
    assert one.reading == other.reading == {"target": "y", "positive": "a"}


def test_split_and_group_columns(refused):
    table = {
        "y": list("ababa"),
        "Split": ["Train", "VAL", "valid", "test", ""],
        "site": ["p", "q", "p", "", ""],
    }
    found = labelled(table, group="site")[1]
    assert found.given_split.tolist() == [TRAIN, VALIDATION, VALIDATION, TEST, UNUSED]
    assert found.groups[0] == found.groups[2]
    assert len(set(found.groups)) == 4
    assert found.used == ("y", "Split", "site")
    with refused("has 'p' on line 1 of t. Write train, validation or test"):
        labelled(table, split_column="site")
    with refused("cannot be the target and have another job"):
        labelled(table, target="y", group="y")
    with refused("no column 'sight' for --ignore"):
        labelled(table, ignore=("sight",))
