"""Many small graphs, each classified by the motif that it holds."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphchef.arrays import Array
from graphchef.data.build import build_graphs
from graphchef.data.generators import shapes
from graphchef.data.graphs import Graphs
from graphchef.data.truth import with_motifs

TWO_MOTIF_CLASSES = ("cycle", "house")
CYCLIQ_CLASSES = ("cycle", "clique")
MOTIF_NODES = 5


class _Small(NamedTuple):
    n_nodes: int
    other_edges: Array  # rows x 2
    motif_edges: Array


def ba_2motifs(*, seed: int = 0, graphs: int = 1000, base_nodes: int = 20) -> Graphs:
    """A five-cycle or a house, tied to the first node of a Barabási-Albert tree (Luo et al., 2020)."""
    shapes.check_at_least(2, graphs=graphs, base_nodes=base_nodes)
    rng, labels = shapes.seeded(seed), _two_halves(graphs)
    motifs = (shapes.cycle(MOTIF_NODES), shapes.HOUSE)
    trees = (np.vstack([shapes.barabasi_albert(rng, base_nodes, 1), (0, base_nodes)]) for _ in labels)
    small = [
        _Small(base_nodes + MOTIF_NODES, tree, motifs[label] + base_nodes)
        for tree, label in zip(trees, labels, strict=True)
    ]
    return _graphs("ba-2motifs", small, labels, TWO_MOTIF_CLASSES)


def cycliq(*, seed: int = 0, graphs: int = 2000, fewest_nodes: int = 8, most_nodes: int = 15) -> Graphs:
    """Random trees in which one or two nodes grow into five-cycles or five-cliques (Faber et al., 2020)."""
    shapes.check_at_least(2, graphs=graphs, fewest_nodes=fewest_nodes)
    shapes.check_at_least(fewest_nodes, most_nodes=most_nodes)
    rng, labels = shapes.seeded(seed), _two_halves(graphs)
    motifs = (shapes.cycle(MOTIF_NODES), shapes.clique(MOTIF_NODES))
    sizes = rng.integers(fewest_nodes, most_nodes + 1, size=graphs).tolist()
    small = [_grown_tree(rng, size, motifs[label]) for size, label in zip(sizes, labels, strict=True)]
    return _graphs("cycliq", small, labels, CYCLIQ_CLASSES)


def _two_halves(n: int) -> Array:
    return np.repeat([0, 1], [n // 2, n - n // 2])


def _grown_tree(rng: np.random.Generator, n: int, motif: Array) -> _Small:
    tree, inside = shapes.random_tree(rng, n), []
    for node in rng.choice(n, rng.integers(1, 3), replace=False):
        members = np.array([node, *range(n, n + MOTIF_NODES - 1)])
        ends = tree == node
        tree[ends] = rng.choice(members, ends.sum())
        inside.append(members[motif])
        n += MOTIF_NODES - 1
    return _Small(n, tree, np.concatenate(inside))


def _graphs(name: str, small: list[_Small], labels: Array, classes: tuple[str, ...]) -> Graphs:
    sizes = np.array([graph.n_nodes for graph in small])
    placed = list(zip(small, np.cumsum(sizes) - sizes, strict=True))
    motif_edges = np.concatenate([graph.motif_edges + start for graph, start in placed])
    graphs = build_graphs(
        name=name,
        n_nodes=int(sizes.sum()),
        edges=np.concatenate([motif_edges, *(graph.other_edges + start for graph, start in placed)]).T,
        directed=False,
        labels=labels,
        classes=classes,
        node_graph=np.repeat(np.arange(len(small)), sizes),
        task="graph",
    )
    return with_motifs(graphs, motif_edges.T)
