"""The one place where what a reader found is checked and becomes `Graphs`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from graphchef.arrays import Array
from graphchef.data.columns import categorical, is_whole
from graphchef.data.edges import blocks, simplify
from graphchef.data.graphs import TEST, UNLABELLED, UNUSED, Column, Graphs, Task
from graphchef.data.names import matching
from graphchef.errors import GraphChefError, listing

MOST_NODES = int(np.iinfo(np.int32).max)
_SAME_COLUMN = {"bond": "edge_label", "edge_label": "bond"}  # TU's name, and a known dataset's for it


def build_graphs(
    *,
    name: str,
    n_nodes: int,
    edges: ArrayLike,
    directed: bool,
    labels: ArrayLike | None,
    classes: Sequence[str],
    node_graph: ArrayLike | None = None,
    n_graphs: int | None = None,
    task: Task,
    columns: Sequence[Column] = (),
    edge_columns: Sequence[Column] = (),
    edge_type: str | None = None,
    ids: ArrayLike | None = None,
    node_ids: ArrayLike | None = None,
    given_split: ArrayLike | None = None,
    notes: Sequence[str] = (),
    groups: ArrayLike | None = None,
    positive: str | None = None,
    reading: Mapping[str, str] | None = None,
    spare: Sequence[Column] = (),
) -> Graphs:
    """Check the parts of a dataset and bring them to the form that `Graphs` promises.

    `edges` is 2 x rows, with nodes counted from 0 over the whole dataset; it may hold self-loops, repeats
    and both directions, and comes out sorted. `labels` are positions in `classes` or UNLABELLED, and None
    if there are none. Without `node_graph`, all nodes form one graph.
    """
    check_task(task)
    graph_of, n_graphs = _graph_of_nodes(name, n_nodes, node_graph, n_graphs)
    n = n_graphs if task == "graph" else n_nodes
    if n == 0:
        raise GraphChefError(f"{name} has no {task}s to classify. Give data with at least one.")
    listed = checked_edges(name, edges, n_nodes)
    _check_within_graphs(name, listed, graph_of)
    per_row = _checked_columns(name, edge_columns, listed.shape[1], "edge")
    kept, per_edge, changes = simplify(listed, n_nodes, directed=directed, columns=per_row)
    node_names = _ids(name, node_ids, n_nodes, "node")
    graphs = Graphs(
        name=name,
        n_graphs=n_graphs,
        node_graph=graph_of,
        edges=kept,
        directed=bool(directed),
        targets=None if task == "graph" else np.arange(n_nodes, dtype=np.int32),
        labels=_labels(name, labels, classes, n, task),
        classes=tuple(classes),
        ids=node_names if task == "node" and ids is None else _ids(name, ids, n, task),
        node_ids=node_names,
        columns=_checked_columns(name, columns, n_nodes, "node"),
        edge_columns=per_edge,
        given_split=None if given_split is None else _split(name, given_split, n, task),
        notes=(*notes, *changes),
        groups=None if groups is None else _one_each(name, groups, n, "groups", task),
        positive=positive,
        reading=dict(reading or {}),
        spare=tuple(spare),
    )
    return with_edge_type(graphs, edge_type)


def check_task(task: object) -> None:
    if task not in ("graph", "node"):
        raise GraphChefError(f"There is no task {task!r}. Choose 'graph' or 'node'.")


def with_edge_type(graphs: Graphs, edge_type: str | None) -> Graphs:
    """Make each category of one edge column a relation."""
    if edge_type is None:
        return graphs
    columns = {column.name: column for column in graphs.edge_columns}
    edge_type = (
        matching(edge_type, columns) or matching(_SAME_COLUMN.get(edge_type, ""), columns) or edge_type
    )
    if edge_type not in columns and graphs.edges.shape[1]:
        raise GraphChefError(
            f"{graphs.name} has no edge column {edge_type!r}; it has {listing(columns)}. "
            "Name one that it has, or leave the edge type out."
        )
    column = columns.get(edge_type, Column(edge_type, np.zeros(0)))
    if column.categories is None:
        if not is_whole(column.values[~np.isnan(column.values)]).all():
            raise GraphChefError(
                f"The edge column {edge_type!r} of {graphs.name} holds fractions, so it cannot be the "
                "edge type. Name a column of categories."
            )
        columns[edge_type] = categorical(edge_type, column.values)
    return replace(graphs, edge_columns=tuple(columns.values()), edge_type=edge_type)


def checked_edges(name: str, edges: ArrayLike, n_nodes: int) -> Array:
    """`edges` as 2 x rows of int32, each end a node that exists."""
    pairs = np.asarray(edges)
    if pairs.size == 0:
        return np.zeros((2, 0), np.int32)
    if pairs.ndim != 2 or len(pairs) != 2:
        raise GraphChefError(
            f"The edges of {name} have shape {pairs.shape}. Give two rows: the sources and the targets."
        )
    return _indices(name, pairs, 0, n_nodes - 1, "an edge to node")


def _indices(name: str, values: Array, lowest: int, highest: int, what: str) -> Array:
    if values.size == 0:
        return values.astype(np.int32)
    if values.dtype.kind not in "iu" and not (whole := is_whole(values)).all():
        raise GraphChefError(f"{name} has {what} {str(values[~whole][0])!r}. Use whole numbers.")
    for extreme in (int(values.min()), int(values.max())):
        if not lowest <= extreme <= highest:
            raise GraphChefError(
                f"{name} has {what} {extreme}, outside the range {lowest} to {highest}. "
                "Check that the data is complete and counts from 0."
            )
    return values.astype(np.int32, copy=False)


def _one_each(name: str, values: Any, n: int, what: str, owner: str) -> Array:
    array = np.asarray(values)
    if array.shape != (n,):
        found = f"{len(array):,} {what}" if array.ndim == 1 else f"{what} of shape {array.shape}"
        raise GraphChefError(f"{name} has {found} for {n:,} {owner}s. Give one for each {owner}.")
    return array


def _graph_of_nodes(
    name: str, n_nodes: int, node_graph: ArrayLike | None, n_graphs: int | None
) -> tuple[Array, int]:
    if not 0 <= n_nodes <= MOST_NODES:
        raise GraphChefError(f"{name} has {n_nodes:,} nodes. Give between 0 and {MOST_NODES:,}.")
    if node_graph is None:
        node_graph, n_graphs = np.zeros(n_nodes, np.int32), 1 if n_graphs is None else n_graphs
    if n_graphs == 0 or (n_graphs is None and n_nodes == 0):
        raise GraphChefError(f"{name} has no graphs. Give data with at least one.")
    given = _one_each(name, node_graph, n_nodes, "graph ids", "node")
    # Unless the graphs were counted, an id past the number of nodes is a slip, not a run of empty graphs.
    graph_of = _indices(name, given, 0, (n_graphs or n_nodes) - 1, "a node in graph")
    return graph_of, int(n_graphs or graph_of.max() + 1)


def _check_within_graphs(name: str, edges: Array, node_graph: Array) -> None:
    for block in blocks(edges.shape[1]):
        sides = node_graph[edges[:, block]]
        if (crossing := np.flatnonzero(sides[0] != sides[1])).size:
            source, target = edges[:, block][:, crossing[0]]
            raise GraphChefError(
                f"{name} has an edge from node {source} in graph {node_graph[source]} to node {target} in "
                f"graph {node_graph[target]}, counting from 0. Keep each edge inside one graph, and check "
                "that no file is cut short."
            )


def _check_distinct(name: str, names: Sequence[str], what: str) -> None:
    if repeated := [each for each, count in Counter(names).items() if count > 1]:
        raise GraphChefError(f"{name} has several {what} called {listing(repeated)}. Give each its own name.")


def _checked_columns(name: str, columns: Sequence[Column], n: int, owner: str) -> tuple[Column, ...]:
    _check_distinct(name, [column.name for column in columns], f"{owner} columns")
    return tuple(replace(column, values=_column_values(name, column, n, owner)) for column in columns)


def _column_values(name: str, column: Column, n: int, owner: str) -> Array:
    values = _one_each(name, column.values, n, f"values of {column.name!r}", owner)
    if column.categories is not None:
        _check_distinct(name, column.categories, f"categories of {column.name!r}")
        return _indices(name, values, -1, len(column.categories) - 1, f"a {column.name!r} of")
    if values.dtype.kind not in "biuf":
        raise GraphChefError(
            f"The {owner} column {column.name!r} of {name} holds {values.dtype} values. Give real numbers."
        )
    if (infinite := np.isinf(values)).any():
        raise GraphChefError(
            f"The {owner} column {column.name!r} of {name} is infinite at {owner} {infinite.argmax()}, "
            "counting from 0. Use a finite value, or NaN for a missing one."
        )
    return values if values.dtype == np.float32 else values.astype(np.float64, copy=False)


def _labels(name: str, labels: ArrayLike | None, classes: Sequence[str], n: int, task: Task) -> Array:
    _check_distinct(name, classes, "classes")
    if labels is None:
        return np.full(n, UNLABELLED, np.int32)
    given = _one_each(name, labels, n, "labels", task)
    return _indices(name, given, UNLABELLED, len(classes) - 1, "the label")


def _ids(name: str, ids: ArrayLike | None, n: int, owner: str) -> Array:
    return np.arange(n, dtype=np.int32) if ids is None else _one_each(name, ids, n, "ids", owner)


def _split(name: str, split: ArrayLike, n: int, task: Task) -> Array:
    return _indices(name, _one_each(name, split, n, "split codes", task), UNUSED, TEST, "the split code")
