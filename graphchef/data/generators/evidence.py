"""Nodes classified by the features of other nodes (Faber, Moghaddam and Wattenhofer, 2021)."""

from __future__ import annotations

from itertools import permutations

import numpy as np

from graphchef.arrays import Array
from graphchef.data.build import build_graphs
from graphchef.data.generators import shapes
from graphchef.data.graphs import UNLABELLED, Column, Graphs
from graphchef.data.truth import with_evidence

COLOURS = ("red", "blue", "white")
DRAWS, SMALLEST_CLASS = 60, 10


def infection(
    *, seed: int = 0, nodes: int = 1000, infected: int = 50, probability: float = 0.004, reach: int = 5
) -> Graphs:
    """How many directed steps is a node from an infected one? The truth is the shortest path, if unique.

    The last distances are rare, so the graph is drawn again until every class can fill ten folds; with sizes
    that never get there, the last draw stands.
    """
    shapes.check_at_least(1, infected=infected, reach=reach)
    shapes.check_at_least(infected, nodes=nodes)
    shapes.check_share(probability=probability)
    rng = shapes.seeded(seed)
    for _ in range(DRAWS):
        edges = shapes.erdos_renyi(rng, nodes, probability, directed=True)
        is_infected = np.isin(np.arange(nodes), rng.choice(nodes, infected, replace=False))
        distance, paths = _spread(edges, is_infected, reach)
        if np.bincount(distance, minlength=reach + 2).min() >= SMALLEST_CLASS:
            break
    graphs = build_graphs(
        name="infection",
        n_nodes=nodes,
        edges=edges.T,
        directed=True,
        labels=distance,
        classes=[*(f"distance {steps}" for steps in range(reach + 1)), "farther"],
        task="node",
        columns=[Column("infected", is_infected)],
    )
    owners = np.array([node for node, path in paths.items() for _ in path], dtype=int)
    steps = edges[[row for path in paths.values() for row in path]]
    return with_evidence(graphs, owners, steps.T, with_targets=True)


def negative_evidence(
    *, seed: int = 0, coloured: int = 10, white: int = 1980, probability: float = 0.015
) -> Graphs:
    """Has a white node more red or more blue neighbours? The `coloured` nodes of each have no label."""
    shapes.check_at_least(2, coloured=coloured)
    shapes.check_at_least(1, white=white)
    shapes.check_share(probability=probability)
    rng, first_white = shapes.seeded(seed), 2 * coloured
    counts = np.resize(np.array(list(permutations(range(1, coloured + 1), 2))), (white, 2))
    ranks = rng.random((white, 2, coloured)).argsort(axis=2)
    node, colour, member = np.nonzero(ranks < counts[:, :, None])
    evidence = np.column_stack([colour * coloured + member, first_white + node])
    among_white = first_white + shapes.erdos_renyi(rng, white, probability, directed=False)
    graphs = build_graphs(
        name="negative-evidence",
        n_nodes=first_white + white,
        edges=np.concatenate([evidence, among_white]).T,
        directed=False,
        labels=np.concatenate([np.full(first_white, UNLABELLED), counts.argmax(axis=1)]),
        classes=COLOURS[:2],
        task="node",
        columns=[Column("colour", np.repeat([0, 1, 2], [coloured, coloured, white]), COLOURS)],
    )
    return with_evidence(graphs, evidence[:, 1], evidence.T, with_targets=False)


def _spread(edges: Array, is_infected: Array, reach: int) -> tuple[Array, dict[int, list[int]]]:
    """Each node's distance, capped at `reach` + 1, and the rows of `edges` on each unique shortest path."""
    source, target = edges.T
    distance = np.where(is_infected, 0, reach + 1)
    paths: dict[int, list[int]] = {node: [] for node in np.flatnonzero(is_infected).tolist()}
    for steps in range(1, reach + 1):
        rows = np.flatnonzero((distance[source] == steps - 1) & (distance[target] > steps))
        distance[target[rows]] = steps
        ways_in = np.bincount(target[rows], minlength=len(distance))
        for row in rows[ways_in[target[rows]] == 1].tolist():
            if int(source[row]) in paths:
                paths[int(target[row])] = [*paths[int(source[row])], row]
    return distance, paths
