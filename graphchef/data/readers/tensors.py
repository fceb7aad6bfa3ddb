"""Arrays under PyG's names (edge_index, x, y, masks), which .npz files and PyG objects share."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from graphchef.arrays import Array
from graphchef.data.build import MOST_NODES, build_graphs, checked_edges
from graphchef.data.columns import (
    categorical,
    class_labels,
    is_whole,
    labels_or_fault,
    split_note,
    split_of,
    unnamed_columns,
)
from graphchef.data.edges import count_one_way
from graphchef.data.graphs import Graphs, Task
from graphchef.data.remembering import GUESSED_DIRECTION
from graphchef.data.truth import with_motifs
from graphchef.errors import GraphChefError, listing

MASKS = ("train_mask", "val_mask", "test_mask")
KEYS = ("edge_index", "x", "y", "node_graph", "edge_type", "edge_gt", *MASKS)


def read_tensors(
    name: str,
    arrays: Mapping[str, Array],
    *,
    n_nodes: int,
    n_graphs: int,
    task: Task | None,
    directed: bool | None,
    unused: list[str],
) -> Graphs:
    """Read the arrays named in KEYS. `task` counts only where the length of y does not settle it."""
    notes = [f"Not used: {listing(unused)}."] if unused else []
    edges = checked_edges(name, arrays.get("edge_index", ()), n_nodes)
    types = [categorical(key, _per_edge(name, arrays, key, edges)) for key in {"edge_type"} & {*arrays}]
    reading = {GUESSED_DIRECTION: "yes"} if directed is None else {}
    if directed is None and (one_way := count_one_way(edges, n_nodes, types[0].values if types else None)):
        directed = True
        notes.append(f"Read as directed. Edges without their reverse: {one_way:,}.")
    y = np.atleast_1d(arrays["y"]) if "y" in arrays else None
    task = _task(y, n_nodes, n_graphs, task)
    labels, classes, fault = labels_or_fault(lambda: _labels(name, y, n_nodes, n_graphs, task, notes))
    graphs = build_graphs(
        name=name,
        n_nodes=n_nodes,
        edges=edges,
        directed=bool(directed),
        labels=labels,
        classes=classes,
        node_graph=arrays.get("node_graph"),
        n_graphs=n_graphs,
        task=task,
        columns=unnamed_columns(_features(name, arrays["x"])) if "x" in arrays else (),
        edge_columns=types,
        given_split=_split(name, arrays, n_graphs if task == "graph" else n_nodes, task, notes),
        notes=notes,
        reading=reading | fault,
    )
    if "edge_gt" not in arrays:
        return graphs
    return with_motifs(graphs, edges[:, _per_edge(name, arrays, "edge_gt", edges).astype(bool)])


def count_named(name: str, key: str, ids: Array) -> int:
    """How many things there are if `ids`, counting from 0, names the last."""
    if ids.size and not (is_whole(ids).all() and ids.max() < MOST_NODES):
        raise GraphChefError(f"{key} of {name} holds values that are no ids. Use whole numbers from 0.")
    return max(int(ids.max()) + 1, 0) if ids.size else 0


def _task(y: Array | None, n_nodes: int, n_graphs: int, hint: Task | None) -> Task:
    if y is None or (len(y) == n_nodes) == (len(y) == n_graphs):
        return hint or ("node" if n_graphs == 1 and n_nodes else "graph")
    return "node" if len(y) == n_nodes else "graph"


def _labels(
    name: str, y: Array | None, n_nodes: int, n_graphs: int, task: Task, notes: list[str]
) -> tuple[Array | None, tuple[str, ...]]:
    """By PyG's convention a node labelled -1 has no label, unless the classes are just -1 and 1."""
    if y is None:
        return None, ()
    if len(y) not in (n_nodes, n_graphs):
        raise GraphChefError(
            f"y of {name} has length {len(y):,}, but the nodes number {n_nodes:,} and the graphs "
            f"{n_graphs:,}. Give one class for each node or for each graph."
        )
    if task == "node" and y.dtype.kind in "if" and (y == -1).any() and np.unique(y).tolist() != [-1, 1]:
        notes.append(f"Nodes labelled -1, read as unlabelled: {int((y == -1).sum()):,}.")
        y = np.where(y == -1, np.nan, y)
    return class_labels(f"y of {name}", y.astype(str) if y.dtype.kind == "S" else y)


def _features(name: str, x: Array) -> Array:
    if x.ndim not in (1, 2):
        raise GraphChefError(f"x of {name} has shape {x.shape}. Give a row of features for each node.")
    return x[:, None] if x.ndim == 1 else x


def _per_edge(name: str, arrays: Mapping[str, Array], key: str, edges: Array) -> Array:
    if arrays[key].shape != (edges.shape[1],):
        raise GraphChefError(
            f"{key} of {name} has shape {arrays[key].shape}, but edge_index lists {edges.shape[1]:,} edges. "
            "Give one value for each."
        )
    return arrays[key]


def _split(name: str, arrays: Mapping[str, Array], n: int, task: Task, notes: list[str]) -> Array | None:
    if not any(key in arrays for key in MASKS):
        return None
    masks = [_mask(name, key, arrays.get(key, np.zeros(n, bool)), n, task) for key in MASKS]
    if (shared := int((np.sum(masks, axis=0) > 1).sum())) > 0:
        raise GraphChefError(f"The masks of {name} overlap at {shared:,} {task}s. Put each in one at most.")
    if any(key in arrays and arrays[key].size > n for key in MASKS):
        notes.append("The masks hold several splits; the first is kept.")
    split = split_of(masks)
    notes.append(split_note(split))
    return split


def _mask(name: str, key: str, mask: Array, n: int, task: Task) -> Array:
    if mask.shape[:1] != (n,) or mask.ndim > 2 or mask.size < n or not np.isin(mask, (0, 1)).all():
        raise GraphChefError(
            f"{key} of {name} is not a mask over its {n:,} {task}s. Give True or False for each {task}."
        )
    return (mask if mask.ndim == 1 else mask[:, 0]).astype(bool)
