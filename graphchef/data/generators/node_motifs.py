"""Motifs tied to one large graph, whose nodes are classified (Ying et al., GNNExplainer, 2019)."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from graphchef.arrays import Array
from graphchef.data.build import build_graphs
from graphchef.data.columns import unnamed_columns
from graphchef.data.generators import shapes
from graphchef.data.graphs import Column, Graphs
from graphchef.data.truth import with_motifs

HOUSE_CLASSES = ("base", "middle", "bottom", "top")
COMMUNITY_CLASSES = tuple(f"{role} {community}" for community in "AB" for role in HOUSE_CLASSES)
CYCLE_CLASSES = ("tree", "cycle")
GRID_CLASSES = ("tree", "grid")


@dataclass(frozen=True)
class _Planted:
    edges: Array  # rows x 2, the motifs' included
    motif_edges: Array
    labels: Array
    ties: Array  # per motif: its base node, and its own first node


def ba_shapes(
    *, seed: int = 0, base_nodes: int = 300, attachments: int = 5, motifs: int = 80, noise: float = 0.01
) -> Graphs:
    """Houses tied by a middle node to a Barabási-Albert graph. A node's class is its place in a house."""
    houses = _houses(shapes.seeded(seed), base_nodes, attachments, motifs, noise)
    return _graphs("ba-shapes", houses, HOUSE_CLASSES)


def ba_community(
    *,
    seed: int = 0,
    base_nodes: int = 300,
    attachments: int = 5,
    motifs: int = 80,
    noise: float = 0.01,
    bridges: int = 350,
) -> Graphs:
    """Two ba-shapes graphs joined by `bridges` edges. Of ten Gaussian features, two tell them apart."""
    shapes.check_at_least(0, bridges=bridges)
    rng = shapes.seeded(seed)
    first, second = (_houses(rng, base_nodes, attachments, motifs, noise) for _ in range(2))
    n = len(first.labels)
    left, right = np.divmod(rng.choice(n * n, min(bridges, n * n), replace=False), n)
    both = _Planted(
        edges=np.concatenate([first.edges, second.edges + n, np.column_stack([left, right + n])]),
        motif_edges=np.concatenate([first.motif_edges, second.motif_edges + n]),
        labels=np.concatenate([first.labels, second.labels + len(HOUSE_CLASSES)]),
        ties=np.concatenate([first.ties, second.ties + n]),
    )
    x = rng.normal(size=(2 * n, 10))
    x[:, :2] = x[:, :2] * np.sqrt(0.5) + np.repeat([-1, 1], n)[:, None]
    return _graphs("ba-community", both, COMMUNITY_CLASSES, unnamed_columns(x.astype(np.float32)))


def tree_cycles(*, seed: int = 0, base_nodes: int = 511, motifs: int = 60, noise: float = 0.01) -> Graphs:
    """Six-cycles tied to a binary tree, half of them twice. Is a node in a cycle?"""
    shapes.check_at_least(4, base_nodes=base_nodes)
    rng = shapes.seeded(seed)
    planted = _plant(shapes.binary_tree(base_nodes), base_nodes, shapes.cycle(6), [1] * 6, motifs)
    twice = planted.ties[rng.choice(motifs, motifs // 2, replace=False)]
    second_ties = twice + rng.integers(1, 4, size=twice.shape)
    second_ties[:, 0] %= base_nodes
    planted = replace(planted, edges=np.concatenate([planted.edges, second_ties]))
    return _graphs("tree-cycles", _with_noise(rng, planted, noise), CYCLE_CLASSES)


def tree_grid(*, seed: int = 0, base_nodes: int = 511, motifs: int = 80, noise: float = 0.01) -> Graphs:
    """3 x 3 grids tied by a corner to a binary tree. Is a node in a grid?"""
    shapes.check_at_least(1, base_nodes=base_nodes)
    planted = _plant(shapes.binary_tree(base_nodes), base_nodes, shapes.GRID, [1] * 9, motifs)
    return _graphs("tree-grid", _with_noise(shapes.seeded(seed), planted, noise), GRID_CLASSES)


def _houses(
    rng: np.random.Generator, base_nodes: int, attachments: int, motifs: int, noise: float
) -> _Planted:
    shapes.check_at_least(1, attachments=attachments)
    shapes.check_at_least(attachments + 1, base_nodes=base_nodes)
    base = shapes.barabasi_albert(rng, base_nodes, attachments)
    return _with_noise(rng, _plant(base, base_nodes, shapes.HOUSE, [1, 1, 2, 2, 3], motifs), noise)


def _plant(base: Array, n_base: int, motif: Array, roles: list[int], motifs: int) -> _Planted:
    """Copies of `motif`, tied on at evenly spaced base nodes as in the published instances."""
    shapes.check_at_least(1, motifs=motifs)
    firsts = n_base + len(roles) * np.arange(motifs)
    ties = np.column_stack([np.arange(motifs) * max(n_base // motifs, 1) % n_base, firsts])
    inside = (firsts[:, None, None] + motif).reshape(-1, 2)
    labels = np.concatenate([np.zeros(n_base, int), np.tile(roles, motifs)])
    return _Planted(np.concatenate([base, inside, ties]), inside, labels, ties)


def _with_noise(rng: np.random.Generator, planted: _Planted, noise: float) -> _Planted:
    shapes.check_share(noise=noise)
    return replace(planted, edges=shapes.with_random_edges(rng, planted.edges, len(planted.labels), noise))


def _graphs(
    name: str, planted: _Planted, classes: tuple[str, ...], columns: tuple[Column, ...] = ()
) -> Graphs:
    graphs = build_graphs(
        name=name,
        n_nodes=len(planted.labels),
        edges=planted.edges.T,
        directed=False,
        labels=planted.labels,
        classes=classes,
        task="node",
        columns=columns,
    )
    return with_motifs(graphs, planted.motif_edges.T)
