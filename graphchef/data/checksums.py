"""A short mark of each instance's edges, which tells datasets apart where their ids cannot."""

from __future__ import annotations

import numpy as np

from graphchef.arrays import Array
from graphchef.data.edges import simplify
from graphchef.data.graphs import Graphs

_PRIME = 1_048_573  # small enough that sums over any graph stay exact as floats


def checksums(graphs: Graphs) -> Array:
    """From the degrees of the instance's nodes and of their neighbours.

    Labels, features, direction and edge types have no part, so one dataset has the same checksums however it
    is read. Each starts with a letter that keeps a spreadsheet from taking it for a number.
    """
    edges, n = graphs.edges, graphs.n_nodes
    if graphs.directed or graphs.edge_columns:
        edges = simplify(edges, n, directed=False, columns=())[0]
    own = _scrambled(np.bincount(edges[0], minlength=n) + np.bincount(edges[1], minlength=n))
    around = np.bincount(edges[0], own[edges[1]], n) + np.bincount(edges[1], own[edges[0]], n)
    sums = graphs.readout @ _scrambled(3 * own + around) % _PRIME
    return np.array([f"g{each:05x}" for each in sums.tolist()], object)


def _scrambled(values: Array) -> Array:
    shifted = (values.astype(np.int64) + 7_919) % _PRIME
    return np.asarray(shifted * shifted % _PRIME * shifted % _PRIME)
