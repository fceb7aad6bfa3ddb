"""What the teacher learns from: far more about each instance than a small recipe can ask."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphchef.arrays import Array, Sparse
from graphchef.colours import Colours
from graphchef.scaling import Scaling

RAREST = 2  # a colour that fewer graphs have says nothing about other graphs
MOST_COLOURS, MOST_CELLS = 1500, 30_000_000  # in the forest's table
STEP = 1.5  # the ratio between two thresholds on a degree
OWN, AROUND = 0.3, 2.0  # the scales of a node's features and of their mean, which the penalty acts on


class Evidence(NamedTuple):
    """Tables with a row per instance."""

    for_regression: Sparse | Array
    for_forest: Array
    of_nodes: Sparse | None  # nodes x the regression's columns, if those count nodes


def evidence(colours: Colours, rounds: int) -> Evidence:
    features = Scaling.fit(colours).apply(colours).astype(np.float32)
    return (_of_graphs if colours.graphs.task == "graph" else _of_nodes)(colours, features, rounds)


def _of_graphs(colours: Colours, features: Array, rounds: int) -> Evidence:
    """Counts of colours. The forest also gets sums of features, and how many nodes reach each degree."""
    pools = [colours[number].pool for number in range(rounds + 1)]
    counts = sparse.hstack(pools, format="csc").astype(np.float32)
    n_graphs = np.diff(counts.indptr)
    commonest = np.argsort(-n_graphs, kind="stable")[: min(MOST_COLOURS, MOST_CELLS // counts.shape[0])]
    sums = [pools[0].sum(axis=1), pools[0] @ features]
    for pool, degrees in zip(pools[1:], _degrees(colours, rounds), strict=True):
        for values in degrees.T:
            thresholds = np.unique((STEP ** np.arange(1, 40)).round())
            sums.append(pool @ (values[:, None] >= thresholds[thresholds <= values.max(initial=0)]))
    table = np.column_stack(sums).astype(np.float32)
    shares = table / np.maximum(table[:, :1], 1)
    one_hot = [
        sparse.eye_array(len(colours[n]), format="csr")[colours[n].colour_of] for n in range(rounds + 1)
    ]
    return Evidence(
        counts[:, n_graphs >= RAREST].tocsr().log1p(),
        np.hstack([counts[:, commonest[n_graphs[commonest] >= RAREST]].toarray(), table, shares]),
        sparse.hstack(one_hot, format="csr")[:, n_graphs >= RAREST],
    )


def _of_nodes(colours: Colours, features: Array, rounds: int) -> Evidence:
    """A node's features, their mean around it and their sums by relation. The forest also gets degrees."""
    graphs, encoding = colours.graphs, colours.encoding
    own = around = features[colours[0].colour_of]
    near = encoding.adjacency(graphs, encoding.relations[0]) + sparse.eye_array(len(own))
    mean = (sparse.diags_array(1 / near.sum(axis=1)) @ near).astype(np.float32)
    for _ in range(rounds):
        around = mean @ around
    blocks = [graphs.readout @ own * OWN, graphs.readout @ around * AROUND]
    if rounds and blocks[0].size * len(encoding.relations) <= MOST_CELLS:
        sums = (graphs.readout @ encoding.adjacency(graphs, each) @ own for each in encoding.relations[1:])
        blocks += [np.sign(each) * np.log1p(np.abs(each)) for each in sums]
    table = np.hstack(blocks, dtype=np.float32)
    degrees = [colours[n].pool @ each for n, each in enumerate(_degrees(colours, rounds), start=1)]
    return Evidence(table, np.hstack([table, *degrees], dtype=np.float32), None)


def _degrees(colours: Colours, rounds: int) -> list[Array]:
    """Colours x relations: in round 1 the degree, in round 2 the neighbours' mean degree, and so on."""
    found: list[Array] = []
    before = np.ones(len(colours[0]))
    for number in range(1, rounds + 1):
        sees = colours[number].sees
        values = sees @ before / (np.maximum(sees.sum(axis=1), 1) if found else 1)
        found.append(values.reshape(-1, colours.blocks)[:, 1:])
        before = found[-1][:, 0]
    return found
