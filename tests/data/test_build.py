import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphchef.data import edges as edge_lists
from graphchef.data.build import build_graphs
from graphchef.data.graphs import Column

ROWS = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(-1, 1)), max_size=30)


def build(**changes):
    parts = {
        "name": "toy",
        "n_nodes": 5,
        "edges": [[0, 3], [1, 4]],
        "directed": False,
        "labels": [0, 1],
        "classes": ("no", "yes"),
        "node_graph": [0, 0, 0, 1, 1],
        "task": "graph",
    }
    return build_graphs(**parts | changes)


@given(rows=ROWS, directed=st.booleans(), typed=st.booleans())
def test_edges_are_the_set_of_those_listed_and_every_change_is_counted(rows, directed, typed):
    table = np.array(rows, dtype=int).reshape(-1, 3).T
    columns = [Column("kind", table[2], ("a", "b"))] if typed else []
    graphs = build(edges=table[:2], directed=directed, node_graph=None, labels=[0], edge_columns=columns)

    listed = {(a, b, kind * typed) for a, b, kind in rows if a != b}
    expected = listed if directed else {(min(a, b), max(a, b), kind) for a, b, kind in listed}
    kinds = graphs.edge_columns[0].values if typed else np.zeros(graphs.edges.shape[1], int)
    assert sorted(zip(*graphs.edges.tolist(), kinds.tolist(), strict=True)) == sorted(expected)
    assert graphs.edges.dtype == np.int32
    loops = len({a for a, b, _ in rows if a == b})
    counts = {
        "Self-loops dropped": loops,
        "Repeated edges merged": len(rows) - len(listed) - loops,
        "Edges listed in both directions, kept once": len(listed) - len(expected),
    }
    assert graphs.notes == tuple(f"{change}: {count}." for change, count in counts.items() if count)


@given(rows=ROWS)
def test_one_way_edges_are_counted(rows):
    pairs = {(a, b) for a, b, _ in rows}
    edges = np.array(rows, dtype=int).reshape(-1, 3).T[:2]
    assert edge_lists.count_one_way(edges, 5) == sum((b, a) not in pairs for a, b in pairs)


def test_blocks_do_not_change_the_result(monkeypatch, content):
    edges = np.random.default_rng(0).integers(5, size=(2, 40))
    whole = build(edges=edges, node_graph=None, labels=[0])
    monkeypatch.setattr(edge_lists, "BLOCK", 3)
    assert content(build(edges=edges, node_graph=None, labels=[0])) == content(whole)


def test_large_node_numbers_do_not_overflow():
    graphs = build(n_nodes=100_000, edges=np.int32([[99_999], [99_998]]), node_graph=None, labels=[0])
    assert graphs.edges.tolist() == [[99_998], [99_999]]


def test_graphs_need_no_nodes_edges_features_or_labels():
    graphs = build(n_nodes=0, edges=[], node_graph=[], n_graphs=2, labels=None, classes=())
    assert (len(graphs), graphs.n_nodes, graphs.n_edges) == (2, 0, 0)
    assert graphs.y.tolist() == [None, None]
    assert graphs.ids.tolist() == [0, 1]


def test_a_node_task_spans_graphs_and_is_named_after_its_nodes():
    graphs = build(task="node", labels=[0, -1, 1, 1, 0], node_ids=list("abcde"))
    assert graphs.n_graphs == 2
    assert graphs.targets.tolist() == [0, 1, 2, 3, 4]
    assert graphs.ids.tolist() == list("abcde")
    assert graphs.y.tolist() == ["no", None, "yes", "yes", "no"]


def test_whole_numbers_can_be_edge_types():
    graphs = build(edge_columns=[Column("order", np.array([2.0, 1.0]))], edge_type="order")
    assert graphs.edge_columns[0].categories == ("1", "2")
    assert graphs.edge_columns[0].values.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"edges": [[0], [5]]}, "edge to node 5, outside the range 0 to 4"),
        ({"edges": [[-1], [0]]}, "edge to node -1"),
        ({"edges": [[0], [2**32 + 1]]}, "edge to node 4294967297"),
        ({"edges": [[0], [1.5]]}, "'1.5'. Use whole numbers"),
        ({"edges": [[0, 1], [1, 2], [3, 4]]}, r"shape \(3, 2\)"),
        ({"edges": [[2], [3]]}, "node 2 in graph 0 to node 3 in graph 1"),
        (
            {"columns": [Column("mass", np.array([0, 0, -np.inf, 0, 0]))]},
            "'mass' of toy is infinite at node 2",
        ),
        ({"columns": [Column("mass", np.zeros(4))]}, "4 values of 'mass' for 5 nodes"),
        ({"columns": [Column("mass", np.zeros(5, complex))]}, "Give real numbers"),
        ({"columns": [Column("mass", np.zeros(5))] * 2}, "several node columns called 'mass'"),
        ({"columns": [Column("atom", np.arange(5), ("C", "N"))]}, "'atom' of 4"),
        ({"edge_columns": [Column("bond", np.zeros(3))]}, "3 values of 'bond' for 2 edges"),
        ({"edge_type": "bond"}, "no edge column 'bond'"),
        ({"edge_type": "w", "edge_columns": [Column("w", np.array([0.5, 1]))]}, "holds fractions"),
        ({"labels": [0]}, "1 labels for 2 graphs"),
        ({"labels": [0, 2]}, "the label 2"),
        ({"classes": ("a", "a")}, "several classes"),
        ({"ids": [1]}, "1 ids for 2 graphs"),
        ({"given_split": [0, 3]}, "split code 3"),
        ({"node_graph": [0, 0, 0, 1]}, "4 graph ids for 5 nodes"),
        ({"node_graph": [0, 0, 0, 2, 2], "n_graphs": 2}, "node in graph 2"),
        ({"n_nodes": 0, "edges": [], "node_graph": []}, "no graphs"),
        ({"n_nodes": 0, "edges": [], "node_graph": None, "task": "node"}, "no nodes"),
        ({"task": "edge"}, "no task 'edge'"),
    ],
)
def test_bad_parts_are_refused(changes, message, refused):
    with refused(message):
        build(**changes)
