"""Tables that would pass for something else."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

import graphchef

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
