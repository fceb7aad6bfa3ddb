import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphchef.data.loading import load
from graphchef.data.readers import numbers
from graphchef.errors import GraphChefWarning

pytestmark = pytest.mark.filterwarnings("error")

EXPECTED = {
    "task": "graph",
    "directed": False,
    "n_graphs": 3,
    "node_graph": [0, 0, 0, 1, 1, 2, 2],
    "edges": [(0, 1), (1, 2), (3, 4), (5, 6)],
    "y": [1, -1, 1],
    "columns": {
        "node_label": list("0201022"),
        "x0": [1.5, -2.25, 3, 1234.5, 0.5, 6.125, 7],
        "x1": [2, 3, 4, 5, 6, 7, 8],
    },
    "edge_columns": {"edge_label": list("0112")},
}
SPELLINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no final break": str.rstrip,
    "spaces": lambda text: text.replace(",", " ,").replace("\n", " \n\t"),
    "tabs": lambda text: text.replace(", ", "\t"),
    "no commas": lambda text: text.replace(",", ""),
    "empty last cell": lambda text: text.replace("\n", ",\n"),
    "quotes": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "savetxt": lambda text: (
        "# a; b\n"
        + "".join(
            " ".join(f"{float(cell):.18e}" for cell in line.split(",")) + "\n" for line in text.splitlines()
        )
    ),
}


@pytest.mark.parametrize(
    ("written", "inside", "given_path"),
    [
        ("a.zip", "", "a.zip"),
        ("a.zip", "deep/TOY/", "a.zip"),
        ("a.zip", "TOY\\", "a.zip"),
        ("TOY/TOY.zip", "TOY/", "TOY"),
        ("a", "", "a"),
        ("a", "", "a/TOY_graph_labels.txt"),
        ("a", "TOY/", "a"),
        ("a", "raw/", "a"),
        ("a", "TOY/raw/", "a"),
    ],
)
def test_every_layout_reads_the_same(tmp_path, write_tu, content, written, inside, given_path):
    write_tu(tmp_path / written, inside=inside)
    assert content(load(tmp_path / given_path)) == EXPECTED


def test_macos_litter_is_passed_over(tmp_path, write_tu, content):
    path = write_tu(tmp_path / "a.zip", inside="TOY/")
    with zipfile.ZipFile(path, "a") as archive:
        for name in ("__MACOSX/TOY/._TOY_A.txt", "TOY/._TOY_A.txt", "TOY/.DS_Store"):
            archive.writestr(name, b"\0\5\x16\7")
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path / "unpacked")
    assert content(load(path)) == content(load(tmp_path / "unpacked")) == EXPECTED


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("block", [5, 1000])
def test_every_spelling_reads_the_same(tmp_path, monkeypatch, write_tu, toy_texts, content, spelling, block):
    monkeypatch.setattr(numbers, "BLOCK_CHARACTERS", block)
    texts = {part: SPELLINGS[spelling](text) for part, text in toy_texts.items()}
    assert content(load(write_tu(tmp_path, **texts))) == EXPECTED


@given(
    rows=st.lists(st.tuples(*[st.floats(allow_infinity=False)] * 3), min_size=1, max_size=8),
    separator=st.sampled_from([",", ", ", ";", "\t", "  "]),
    ending=st.sampled_from(["\n", "\r\n", "\n \n"]),
)
def test_numbers_read_back_exactly(rows, separator, ending):
    text = "".join(separator.join(map(repr, row)) + ending for row in rows)
    np.testing.assert_array_equal(numbers.read_numbers(io.BytesIO(text.encode()), "file"), rows)


def test_edge_labels_are_relations_only_on_request(tmp_path, write_tu):
    assert load(write_tu(tmp_path)).edge_type is None
    assert load(tmp_path, edge_type="edge_label").edge_type == "edge_label"


def test_without_labels_the_task_is_open_and_with_them_it_is_not(tmp_path, write_tu):
    unlabelled = write_tu(tmp_path / "a", graph_labels=None)
    assert load(unlabelled).y.tolist() == [None] * 3
    assert len(load(unlabelled, task="node")) == 7
    assert load(write_tu(tmp_path / "b"), task="node").task == "graph"


def test_edges_listed_once_are_undirected_unless_asked(tmp_path, write_tu):
    write_tu(tmp_path, A="2, 1\n4, 5\n7, 6\n", edge_labels=None)
    assert "read as undirected" in load(tmp_path).notes[0]
    assert load(tmp_path, directed=True).edges.T.tolist() == [[1, 0], [3, 4], [6, 5]]


def test_marked_edges_are_the_truth(tmp_path, write_tu):
    truth = load(write_tu(tmp_path, edge_gt="0\n0\n1\n1\n0\n0\n1\n1\n")).truth
    assert [row.nonzero()[0].tolist() for row in truth.nodes.toarray()] == [[1, 2], [], [5, 6]]
    assert [row.nonzero()[0].tolist() for row in truth.edges.toarray()] == [[1], [], [3]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": None}, "lacks 'TOY_A.txt'"),
        ({"A": "1, 2\n\n2,"}, "Line 3 of TOY_A.txt .* is '2,', not 2 ids"),
        ({"A": "from, to\n1, 2\n"}, "Line 1 of TOY_A.txt"),
        ({"A": "1, 2, 1\n"}, "not 2 ids"),
        ({"A": "1, 2.5\n"}, "not 2 ids"),
        ({"A": "1, 4294967298\n"}, "not 2 ids"),
        ({"A": "1, 2\n\0\0\0\0"}, "Line 2"),
        ({"A": "0, 1\n"}, "names node 0, .* Count the nodes from 1"),
        ({"A": "1, 8\n"}, "names node 8"),
        ({"A": "1, 2\n2, 1\n7, 1\n", "edge_labels": None}, "inside one graph"),
        ({"A": "1, 2\n2, 1\n6, 7\n", "edge_labels": None}, "seems cut short"),
        ({"A": "1, 2\n2, 1\n2, 3\n", "edge_labels": None}, "seems cut short"),
        ({"A": "1, 2\n2, 1\n"}, "TOY_edge_labels.txt has 8 lines, but TOY_A.txt has 2"),
        ({"graph_indicator": ""}, "is empty"),
        ({"graph_indicator": "0\n0\n0\n1\n1\n2\n2\n"}, "Count the graphs from 1"),
        ({"graph_indicator": "1\n1\n1\n2\n"}, "has 3 lines, but TOY_graph_indicator.txt counts 2"),
        ({"graph_labels": "1\n-"}, "Line 2 of TOY_graph_labels.txt"),
        ({"graph_labels": "1\n0.25\n1\n"}, "0.25, .* regression"),
        ({"graph_labels": "1, 0\n0, 0\n1, 1\n"}, "multi-task"),
        ({"node_labels": "0\n" * 6}, "has 6 lines"),
        ({"node_labels": "0.5\n" * 7}, "labels are whole numbers"),
        ({"node_attributes": "1, 2\n" * 6 + "1"}, "Line 7 .* not 2 numbers"),
        ({"node_attributes": "inf\n" * 7}, "infinite"),
        ({"node_attributes": "23,000000\n" * 7}, "decimals with a point"),
    ],
)
def test_bad_files_are_refused(tmp_path, write_tu, refused, changes, message):
    with refused(message):
        load(write_tu(tmp_path, **changes))


@pytest.mark.parametrize(("edges", "graph"), [("", 1), ("1, 2\n2, 1\n", 2)])
def test_edges_that_stop_early_are_warned_of(tmp_path, write_tu, edges, graph):
    with pytest.warns(GraphChefWarning, match=f"no edges from graph {graph} of 3 on"):
        assert len(load(write_tu(tmp_path, A=edges, edge_labels=None))) == 3


def test_a_last_number_that_looks_cut_is_warned_of():
    with pytest.warns(GraphChefWarning, match="ends in '12'"):
        numbers.read_numbers(io.BytesIO(b"125.50\n" * 20 + b"12"), "file")


def test_a_zip_cut_anywhere_is_refused(tmp_path, write_tu, refused):
    path = write_tu(tmp_path / "a.zip")
    whole = path.read_bytes()
    for length in range(0, len(whole), 13):
        path.write_bytes(whole[:length])
        with refused("cut short or damaged"):
            load(path)


def test_a_damaged_member_is_refused(tmp_path, write_tu, refused):
    path = write_tu(tmp_path / "a.zip")
    path.write_bytes(path.read_bytes().replace(b"1234.5", b"1234.6"))
    with refused("TOY_node_attributes.txt in .* damaged"):
        load(path)


def test_two_datasets_in_one_place_are_refused(tmp_path, write_tu, refused):
    write_tu(write_tu(tmp_path), name="OTHER")
    with refused("several datasets"):
        load(tmp_path)
    assert load(tmp_path / "OTHER_A.txt").name == "OTHER"
