import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphchef.data.loading import load

NODES = st.sampled_from([0, 7, "a", "b c", (1, 2), 2.5])


def with_nodes(*attributes, **of_graph):
    graph = nx.Graph(**of_graph)
    graph.add_nodes_from(enumerate(attributes))
    return graph


@given(
    kind=st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]),
    pairs=st.lists(st.tuples(NODES, NODES), min_size=1, max_size=12),
)
def test_any_kind_of_graph_keeps_its_edges(kind, pairs):
    graphs = load(kind(pairs))
    edge = tuple if kind().is_directed() else frozenset
    found = [edge(map(str, pair)) for pair in graphs.node_ids[graphs.edges].T]
    assert set(found) == {edge((str(a), str(b))) for a, b in pairs if a != b}
    assert len(found) == len(set(found))


def test_attributes_become_typed_columns(content):
    graph = with_nodes(
        {"age": 3, "member": True, "town": "Ulm", "pos": (1, 2), "x": np.array([5.0]), "extra": {}, "zip": 1},
        {"age": pd.NA, "member": np.False_, "town": np.nan, "zip": "n/a"},
    )
    graphs = load(graph)
    assert content(graphs)["columns"] == {
        "age": [3, None],
        "member": [1, 0],
        "town": ["Ulm", None],
        "pos[0]": [1, None],
        "pos[1]": [2, None],
        "x0": [5, None],
        "zip": ["1", "n/a"],
    }
    assert "'extra' is left out" in graphs.notes[1]
    assert "'zip' mixes numbers and text" in graphs.notes[2]


def test_the_target_is_no_feature():
    graphs = load(nx.karate_club_graph(), target="club")
    assert (graphs.task, graphs.columns, graphs.n_edges) == ("node", (), 78)
    assert dict(zip(graphs.classes, graphs.class_counts, strict=True)) == {"Mr. Hi": 17, "Officer": 17}


def test_a_usual_name_is_taken_as_the_target_and_noted():
    graphs = load(with_nodes({"label": "b"}, {}, {"label": "a"}))
    assert (graphs.y.tolist(), graphs.columns) == (["b", None, "a"], ())
    assert "node attribute 'label' is taken" in graphs.notes[0]


def test_node_labels_are_features_of_labelled_graphs(content):
    molecules = [with_nodes({"label": "C"}, y=1), with_nodes({"label": "N"}), with_nodes(y=np.array([0]))]
    assert content(load(molecules))["y"] == [1, None, 0]
    assert content(load(molecules))["columns"] == {"label": ["C", "N"]}
    assert content(load(molecules[1], task="graph"))["columns"] == {"label": ["N"]}


def test_a_coordinate_is_not_taken_as_the_target():
    assert [column.name for column in load(with_nodes({"x": 0.5, "y": 0.25})).columns] == ["x", "y"]


def test_nodes_of_several_graphs_get_distinct_ids():
    assert load([nx.path_graph(2)] * 2, task="node").ids.tolist() == ["0:0", "0:1", "1:0", "1:1"]


def test_parallel_edges_stay_only_if_they_differ(content):
    graph = nx.MultiGraph([(0, 1, {"tie": "kin"}), (1, 0, {"tie": "kin"}), (0, 1, {"tie": "work"})])
    graphs = load(graph, edge_type="tie")
    assert (content(graphs)["edge_columns"], graphs.n_edges) == ({"tie": ["kin", "work"]}, 1)


def test_direction_can_be_dropped_or_added(content):
    assert content(load(nx.DiGraph([(0, 1), (1, 0)]), directed=False))["edges"] == [(0, 1)]
    assert content(load(nx.Graph([(0, 1)]), directed=True))["edges"] == [(0, 1), (1, 0)]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (with_nodes({"y": 1, "label": 1}), {}, "could be the node attribute 'y' or"),
        (with_nodes({"y": 1}, y=1), {}, "could be the graph attribute 'y' or"),
        (with_nodes({"club": 1}), {"target": "Club"}, "no graph or node attribute 'Club'; there are 'club'"),
        (with_nodes({"club": 1}), {"target": "club", "task": "graph"}, "no graph attribute"),
        (with_nodes({"y": 0.5}), {}, "regression"),
        (with_nodes({"y": [0, 1]}), {}, "several values"),
        (with_nodes({"v": [1]}, {"v": [1, 2]}), {}, "lists of 1 to 2"),
        (with_nodes({"v": np.inf}), {}, "infinite"),
        (with_nodes({"x": [1], "x0": 2}), {}, "several node columns called 'x0'"),
        (with_nodes({1: 1, "1": 2}), {}, "read the same"),
        ([nx.path_graph(2), nx.DiGraph()], {}, "some are not"),
        (nx.Graph(), {}, "no nodes"),
    ],
)
def test_bad_graphs_are_refused(refused, source, options, message):
    with refused(message):
        load(source, **options)
