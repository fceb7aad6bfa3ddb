"""scikit-learn's `X` and `y` as `Graphs`, and the classes as the caller wrote them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sized
from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import UNLABELLED, Graphs, class_values, plain_labels
from graphchef.data.loading import load, load_for_labels


def labelled(X: Any, y: Any) -> Graphs:
    """`X` with its own labels or, whatever those hold, with `y`."""
    if y is None:
        return load(X)
    y = plain_labels(y)
    if isinstance(X, Graphs):
        return X.with_labels(y)
    is_one_per_graph = y.shape[:1] == (_count_graphs(X),)
    graphs = load_for_labels(X, "graph" if is_one_per_graph else None)
    if y.shape[:1] == (graphs.n_nodes,) and len(graphs) != graphs.n_nodes:
        graphs = load_for_labels(X, "node")
    return graphs.with_labels(y)


def sorted_classes(graphs: Graphs, y: Any) -> Array:
    """The classes that occur in `labelled(X, y)`, as the caller wrote them."""
    if y is None:
        return np.sort(class_values(graphs.classes)[graphs.class_counts > 0])
    labels, first = np.unique(graphs.labels, return_index=True)
    return np.sort(np.array(plain_labels(y).ravel()[first[labels != UNLABELLED]].tolist()))


def _count_graphs(X: Any) -> int | None:
    """None unless `X` is a collection of graphs. One graph or a table has a length too."""
    if hasattr(X, "num_graphs"):  # a PyG Batch
        return int(X.num_graphs)
    is_one = (
        isinstance(X, str | os.PathLike | Mapping) or hasattr(X, "is_directed") or getattr(X, "ndim", 1) != 1
    )
    return len(X) if isinstance(X, Sized) and not is_one else None
