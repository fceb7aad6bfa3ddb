"""Tables that would pass for something else."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

import graphchef
from graphchef.errors import GraphChefWarning

NODES = pd.DataFrame({"id": range(6), "label": ["a", "b"] * 3})
EDGES = [(0, 3), (0, 4), (1, 4), (2, 5), (3, 4)]


@pytest.mark.parametrize("with_nodes", [True, False])
def test_an_index_without_a_header_is_not_taken_for_an_end(tmp_path, refused, with_nodes):
    pd.DataFrame(EDGES).to_csv(file := tmp_path / "edges.csv", header=False)
    source, options = (NODES, {"edges": file}) if with_nodes else (file, {})
    with refused("may be an index .* --from-column 'column 2' --to-column 'column 3'"):
        graphchef.load(source, **options)
    graphs = graphchef.load(source, from_column="column 2", to_column="column 3", **options)
    assert {tuple(sorted(map(int, pair))) for pair in graphs.node_ids[graphs.edges.T]} == set(EDGES)


def test_two_long_rows_are_not_two_edges(tmp_path, refused):
    np.savetxt(tmp_path / "edges.txt", np.transpose(EDGES), "%d")
    with refused("a row of sources and a row of targets"):
        graphchef.load(NODES, edges=tmp_path / "edges.txt")


@pytest.mark.parametrize("form", ["%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%d %B %Y %H:%M"])
def test_dates_with_the_names_of_months_are_left_out(form):
    joined = pd.to_datetime(["2020-01-03", "2021-09-14"] * 3).strftime(form)
    nodes = NODES.assign(joined=joined, month=["May", "June"] * 3)
    graphs = graphchef.load(nodes, edges=pd.DataFrame(EDGES, columns=["from", "to"]))
    assert [column.name for column in graphs.columns] == ["month"]


def test_an_empty_cell_in_a_table_of_one_column_keeps_its_row(tmp_path):
    text = io.StringIO()
    csv.writer(text).writerows([["smiles"], [""], ["CCO"], [], [""], ["CCN"], [""], []])
    (tmp_path / "new.csv").write_text(text.getvalue(), newline="")
    graphs = graphchef.load(tmp_path / "new.csv")
    assert (graphs.rows.tolist(), [each.row for each in graphs.left_out]) == ([1, 3], [0, 2, 4])


@pytest.mark.parametrize("first", ["C1CC(", "C1CC", "c1ccccc1X", "CC(=O"])
@pytest.mark.parametrize("names", [[""] * 4, [",w", ",x", ",y", ",z"]])
def test_a_bad_smiles_in_the_first_row_is_no_header(write, first, names):
    rows = zip([first, "CCO", "CCCN", "c1ccccc1"], names, strict=True)
    graphs = graphchef.load(write("new.csv", "\n".join(map("".join, rows))))
    assert (graphs.rows.tolist(), [(each.row, each.text) for each in graphs.left_out]) == (
        [1, 2, 3],
        [(0, first)],
    )


@pytest.mark.parametrize("heading", ["compound", "C1", "col1", "invalid"])
def test_a_heading_that_does_not_say_smiles_is_noted(write, heading):
    graphs = graphchef.load(write("new.csv", f"{heading}\nCCO\nCCCN\n"))
    assert (len(graphs), graphs.skipped) == (2, 0)
    assert any("--no-header" in note for note in graphs.notes)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("header", ["", "smiles name\n"])
def test_a_text_file_of_smiles_and_names_with_spaces(write, header, encoding):
    text = f"{header}CCO ethanol\nCC(=O)O acetic acid\nClCCCl 1,2-dichloroethane\n"
    graphs = graphchef.load(write("new.txt", text.encode(encoding)))
    assert graphs.ids.tolist() == ["ethanol", "acetic acid", "1,2-dichloroethane"]


@pytest.mark.parametrize("option", ["group", "id_column"])
def test_the_structures_may_have_a_second_job(option):
    frame = pd.DataFrame({"smiles": ["CCO", "CCCN"], "y": [0, 1]})
    assert graphchef.load(frame, **{option: "smiles"}).smiles.tolist() == ["CCO", "CCCN"]


@pytest.mark.parametrize(
    "nodes", ["name,spam\na,spam\nb,ham\nc,spam\n", "name,2020,spam\na,1,spam\nb,5,ham\nc,3,spam\n"]
)
def test_a_row_that_holds_the_targets_name_is_the_header(write, nodes):
    graphs = graphchef.load(write("nodes.csv", nodes), edges=write("edges.csv", "a,b\n"), target="spam")
    assert graphs.y.tolist() == ["spam", "ham", "spam"]


def test_a_first_edge_between_unknown_nodes_is_no_header(write):
    nodes = NODES.assign(id=[f"p{n}" for n in range(6)])
    with pytest.warns(GraphChefWarning, match="1 of the 3 edges, from line 1 .* 'p18', 'p9'"):
        graphchef.load(nodes, edges=write("edges.csv", "p18,p9\np0,p1\np1,p2\n"))


def test_ids_match_although_a_word_processor_curled_them(write):
    nodes = pd.DataFrame({"id": ["O'Neil", "Li-Wu"], "label": ["a", "b"]})
    assert graphchef.load(nodes, edges=write("edges.csv", "from,to\nO\u2019Neil,Li\u2013Wu\n")).n_edges == 1


@pytest.mark.parametrize(
    "option",
    [
        {"header": 0},
        {"directed": "no"},
        {"target": 1},
        {"target": ["label", "id"]},
        {"sheet": 0},
        {"ignore": 3},
        {"threshold": [1, 2]},
    ],
)
def test_an_option_of_another_type_is_refused(refused, option):
    with refused(f"The option '{next(iter(option))}' is .* Give"):
        graphchef.load(NODES, edges=pd.DataFrame(EDGES), **option)


def test_the_first_graphs_label_is_no_header(write):
    edges = write("edges.csv", "graph,from,to\n" + "".join(f"g{n},a,b\n" for n in range(3)))
    labels = write("labels.csv", "g0,ring\ng1,star\ng2,star\n")
    assert graphchef.load(edges, graph_labels=labels).y.tolist() == ["ring", "star", "star"]
