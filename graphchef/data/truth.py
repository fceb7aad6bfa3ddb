"""Ground truth, from what a generator planted or a file marks."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import sparse

from graphchef.arrays import Array, Sparse
from graphchef.data.edges import pair_keys
from graphchef.data.graphs import Graphs, Truth


def with_motifs(graphs: Graphs, pairs: Array) -> Graphs:
    """Mark the edges `pairs` (2 x rows) as planted: a graph's truth is all of its own, a node's its motif."""
    rows = np.flatnonzero(np.isin(pair_keys(graphs, graphs.edges), pair_keys(graphs, pairs)))
    edges = graphs.edges[:, rows]
    nodes = np.unique(edges)
    if graphs.targets is None:
        group_of, own_group = graphs.node_graph, np.arange(graphs.n_graphs)
    else:
        from scipy.sparse.csgraph import connected_components

        group_of = connected_components(_marks(edges[0], edges[1], graphs.n_nodes, graphs.n_nodes))[1]
        own_group = group_of[graphs.targets]
    n_groups = max(graphs.n_nodes, graphs.n_graphs)
    truth = Truth(
        nodes=_marks(group_of[nodes], nodes, n_groups, graphs.n_nodes)[own_group],
        edges=_marks(group_of[edges[0]], rows, n_groups, graphs.edges.shape[1])[own_group],
    )
    return replace(graphs, truth=truth)


def with_evidence(graphs: Graphs, instances: Array, pairs: Array, *, with_targets: bool) -> Graphs:
    """Give node `instances[i]` the edge `pairs[:, i]` and its ends; itself only if `with_targets`."""
    rows = np.searchsorted(pair_keys(graphs, graphs.edges), pair_keys(graphs, pairs))
    owners, ends = np.tile(instances, 2), pairs.reshape(-1)
    counted = (owners != ends) | with_targets
    truth = Truth(
        nodes=_marks(owners[counted], ends[counted], len(graphs), graphs.n_nodes),
        edges=_marks(instances, rows, len(graphs), graphs.edges.shape[1]),
    )
    return replace(graphs, truth=truth)


def _marks(rows: Array, columns: Array, n_rows: int, n_columns: int) -> Sparse:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(n_rows, n_columns))
