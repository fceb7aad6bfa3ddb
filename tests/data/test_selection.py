import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphchef.data.build import build_graphs
from graphchef.data.graphs import Column
from graphchef.data.loading import load
from graphchef.data.truth import with_motifs

CHOICES = st.lists(st.integers(0, 5), min_size=1, max_size=8)


def interleaved(seed):
    """Six graphs whose nodes are shuffled together; the last is empty."""
    rng = np.random.default_rng(seed)
    node_graph = rng.integers(5, size=20)
    edges = rng.integers(20, size=(2, 150))
    edges = edges[:, node_graph[edges[0]] == node_graph[edges[1]]]
    graphs = build_graphs(
        name="mixed",
        n_nodes=20,
        edges=edges,
        directed=bool(seed % 2),
        labels=rng.integers(-1, 2, size=6),
        classes=("a", "b"),
        node_graph=node_graph,
        n_graphs=6,
        task="graph",
        columns=[Column("mass", rng.random(20))],
        edge_columns=[Column("kind", rng.integers(2, size=edges.shape[1]), ("p", "q"))],
        given_split=rng.integers(3, size=6),
    )
    return with_motifs(graphs, edges[:, ::3])


def one_graph(graphs, index):
    """A graph in terms of its nodes' ids, which selection must not change."""
    ids, nodes = graphs.node_ids, graphs.node_graph == index
    rows = nodes[graphs.edges[0]]
    return (
        (graphs.ids[index], graphs.y[index], graphs.given_split[index]),
        list(zip(ids[nodes], graphs.columns[0].values[nodes], strict=True)),
        sorted(zip(*ids[graphs.edges[:, rows]], graphs.edge_columns[0].values[rows], strict=True)),
        sorted(ids[graphs.truth.nodes[[index]].indices]),
        sorted(ids[graphs.edges[:, graphs.truth.edges[[index]].indices]].T.tolist()),
    )


@given(seed=st.integers(0, 99), chosen=CHOICES)
def test_selected_and_rejoined_graphs_are_the_originals_even_if_repeated(seed, chosen):
    graphs = interleaved(seed)
    expected = [one_graph(graphs, index) for index in chosen]
    for result in (graphs[chosen], load([graphs[index] for index in chosen])):
        assert [one_graph(result, position) for position in range(len(result))] == expected


@pytest.mark.parametrize(
    ("key", "ids"),
    [
        (np.array([True, False, False, True, False, False]), [0, 3]),
        (slice(1, None, 2), [1, 3, 5]),
        (-1, [5]),
        ((np.array([4, 2]), ...), [4, 2]),
        ([], []),
    ],
)
def test_keys_mean_what_they_do_in_numpy(key, ids):
    assert interleaved(0)[key].ids.tolist() == ids


def test_selecting_nodes_keeps_the_graph_and_their_truth(network):
    graphs = load("ba-shapes")
    chosen = graphs[[699, 3, 699]]
    assert (chosen.n_nodes, chosen.n_edges) == (graphs.n_nodes, graphs.n_edges)
    assert chosen.y.tolist() == ["top", "base", "top"]
    assert chosen.truth.nodes.sum(axis=1).tolist() == [5, 0, 5]
    assert nx.utils.graphs_equal(network(chosen, 2), network(graphs, 699))


def test_rejoined_nodes_share_their_graph(content):
    graphs = load("tree-grid")
    joined = load([graphs[:600], graphs[600:]])
    assert content(joined) == content(graphs)
    assert (joined.truth.nodes != graphs.truth.nodes).nnz == 0


def test_node_tasks_on_different_graphs_are_set_side_by_side():
    first, second = load("infection", seed=1), load("infection", seed=2)
    joined = load([first[[0]], second[[7]]])
    assert (joined.n_graphs, joined.n_edges) == (2, first.n_edges + second.n_edges)
    assert joined.targets.tolist() == [0, 1007]


def test_joining_goes_by_names_not_codes(content):
    def single(atom, label):
        graph = nx.Graph(y=label)
        graph.add_node(0, atom=atom)
        return load(graph)

    joined = content(load([single("O", "toxic"), single("C", "safe")]))
    assert (joined["columns"], joined["y"]) == ({"atom": ["O", "C"]}, ["toxic", "safe"])


def test_unlike_graphs_are_not_joined(refused):
    with refused("differ in their direction and node columns"):
        load([load("infection"), load("tree-grid")])
