from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphchef.data import catalogue
from graphchef.data.generators import shapes
from graphchef.data.loading import load

SEEDS = st.integers(0, 10_000)
SMALL = {"ba-2motifs": {"graphs": 20}, "cycliq": {"graphs": 20}, "negative-evidence": {"white": 90}}
MOTIFS = {
    "ba-shapes": nx.house_graph(),
    "ba-community": nx.house_graph(),
    "tree-cycles": nx.cycle_graph(6),
    "tree-grid": nx.grid_2d_graph(3, 3),
}


def truth_nodes(graphs, index):
    return set(graphs.truth.nodes[[index]].indices.tolist())


@pytest.mark.parametrize("name", [entry.name for entry in catalogue.entries() if entry.generator])
def test_the_seed_decides_the_data(name, content):
    default, zero, other = (load(name, seed=seed, sizes=SMALL.get(name)) for seed in (None, 0, 1))
    assert content(default) == content(zero) != content(other)
    assert (default.name, default.task, default.notes) == (name, catalogue.find(name).task, ())


@pytest.mark.parametrize(
    ("name", "edges", "class_counts"),
    [
        ("ba-shapes", 2055, [300, 160, 160, 80]),
        ("ba-community", 4460, [300, 160, 160, 80] * 2),
        ("tree-cycles", 969, [511, 360]),
        ("tree-grid", 1565, [511, 720]),
    ],
)
def test_each_motif_node_has_its_motif_as_truth(name, edges, class_counts, network):
    graphs = load(name, seed=3)
    assert (graphs.n_edges, graphs.class_counts.tolist()) == (edges, class_counts)
    assert nx.is_connected(network(graphs))
    in_motif = ~np.isin(graphs.y, ["base", "base A", "base B", "tree"])
    np.testing.assert_array_equal(graphs.truth.nodes.diagonal(), in_motif)
    np.testing.assert_array_equal(graphs.truth.edges.sum(axis=1) > 0, in_motif)
    for node in np.flatnonzero(in_motif)[::7]:
        assert nx.is_isomorphic(network(graphs, node), MOTIFS[name])
        assert set(network(graphs, node)) == truth_nodes(graphs, node)


def test_classes_are_places_in_the_house(network):
    graphs = load("ba-shapes", sizes={"base_nodes": 10, "motifs": 12, "noise": 0})
    for node in range(10, graphs.n_nodes):
        house = network(graphs, node)
        place = "middle" if house.degree[node] == 3 else "top" if nx.triangles(house, node) else "bottom"
        assert graphs.y[node] == place
    assert {graphs.y[b] for a, b in graphs.edges.T if a < 10 <= b} == {"middle"}


def test_two_features_tell_the_communities_apart():
    graphs = load("ba-community")
    means = np.array([column.values.reshape(2, 700).mean(axis=1) for column in graphs.columns])
    np.testing.assert_allclose(means, [[-1, 1]] * 2 + [[0, 0]] * 8, atol=0.15)
    assert ((graphs.edges[0] < 700) & (graphs.edges[1] >= 700)).sum() == 350


@settings(max_examples=10)
@given(seed=SEEDS)
def test_infection_agrees_with_shortest_paths(seed, network):
    graphs = load("infection", seed=seed, sizes={"nodes": 120, "infected": 3, "probability": 0.02})
    spread = network(graphs)
    spread.add_edges_from(("origin", node) for node in np.flatnonzero(graphs.columns[0].values).tolist())
    reached = nx.single_source_shortest_path_length(spread, "origin", cutoff=6)
    for node, label in enumerate(graphs.y):
        assert label == (f"distance {reached[node] - 1}" if node in reached else "farther")
        paths = list(nx.all_shortest_paths(spread, "origin", node)) if reached.get(node, 0) > 1 else []
        path = paths[0][1:] if len(paths) == 1 else []
        assert truth_nodes(graphs, node) == set(path)
        assert set(network(graphs, node).edges) == set(nx.utils.pairwise(path))


def test_infection_has_the_published_size():
    graphs = load("infection")
    assert (graphs.directed, graphs.n_nodes, graphs.class_counts[0], len(graphs.classes)) == (
        True,
        1000,
        50,
        7,
    )
    assert graphs.n_edges == pytest.approx(3996, rel=0.05)


def test_negative_evidence_is_the_majority_of_coloured_neighbours(network, content):
    graphs = load("Saturation")
    colour, whole, seen = content(graphs)["columns"]["colour"], network(graphs), Counter()
    assert Counter(colour) == {"red": 10, "blue": 10, "white": 1980}
    assert 2 * graphs.n_edges == pytest.approx(102_400, rel=0.02)
    assert graphs.y[:20].tolist() == [None] * 20
    for node, label in list(enumerate(graphs.y))[20:]:
        coloured = {other for other in whole[node] if colour[other] != "white"}
        counts = Counter(colour[other] for other in coloured)
        seen[counts["red"], counts["blue"]] += 1
        assert label == counts.most_common()[0][0]
        assert truth_nodes(graphs, node) == coloured
    assert seen == {(red, blue): 22 for red in range(1, 11) for blue in range(1, 11) if red != blue}
    assert set(network(graphs, 500)) == truth_nodes(graphs, 500) | {500}


@settings(max_examples=5)
@given(seed=SEEDS)
@pytest.mark.parametrize("name", ["ba-2motifs", "cycliq"])
def test_a_graph_is_a_tree_but_for_the_motifs_of_its_class(name, seed, network):
    motifs = {"cycle": nx.cycle_graph(5), "house": nx.house_graph(), "clique": nx.complete_graph(5)}
    for graph in load(name, seed=seed, sizes={"graphs": 12}):
        whole = network(graph)
        blocks = [whole.subgraph(block) for block in nx.biconnected_components(whole) if len(block) > 2]
        assert nx.is_connected(whole)
        assert len(blocks) in ((1, 2) if name == "cycliq" else (1,))
        assert all(nx.is_isomorphic(block, motifs[graph.y[0]]) for block in blocks)
        assert nx.utils.graphs_equal(network(graph, 0), nx.union_all(blocks))


@pytest.mark.parametrize(("name", "half", "mean_nodes"), [("ba-2motifs", 500, 25), ("cycliq", 1000, 17.4)])
def test_graph_datasets_have_the_published_size(name, half, mean_nodes):
    graphs = load(name)
    assert graphs.class_counts.tolist() == [half, half]
    assert graphs.n_nodes / len(graphs) == pytest.approx(mean_nodes, abs=0.3)


def test_random_trees_are_uniform():
    rng = np.random.default_rng(0)
    trees = Counter(frozenset(map(frozenset, shapes.random_tree(rng, 4).tolist())) for _ in range(1600))
    assert len(trees) == 4**2
    assert 60 < min(trees.values()) <= max(trees.values()) < 140


def test_attachment_is_preferential():
    rng = np.random.default_rng(0)
    ours = [np.bincount(shapes.barabasi_albert(rng, 300, 5).ravel()).std() for _ in range(5)]
    theirs = [np.std([d for _, d in nx.barabasi_albert_graph(300, 5, seed).degree]) for seed in range(5)]
    assert np.mean(ours) == pytest.approx(np.mean(theirs), rel=0.1)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("ba-shapes", {"seed": -1}, "seed is -1"),
        ("ba-shapes", {"sizes": {"houses": 3}}, "no size 'houses'. Choose from 'base_nodes'"),
        ("ba-shapes", {"sizes": {"base_nodes": 5}}, "at least 6"),
        ("tree-grid", {"sizes": {"motifs": 2.5}}, "whole number"),
        ("tree-cycles", {"sizes": {"noise": 2}}, "from 0 to 1"),
        ("infection", {"sizes": {"nodes": 10}}, "at least 50"),
        ("cycliq", {"sizes": {"most_nodes": 4}}, "at least 8"),
    ],
)
def test_bad_sizes_are_refused(refused, name, options, message):
    with refused(message):
        load(name, **options)
