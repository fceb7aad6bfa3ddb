"""`Graphs` to and from PyG's `Data`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.data.data import BaseData

from graphchef.arrays import Array
from graphchef.data.build import checked_edges, with_edge_type
from graphchef.data.columns import labels_or_fault
from graphchef.data.graphs import TEST, TRAIN, UNLABELLED, VALIDATION, Column, Graphs, Task
from graphchef.data.readers.tensors import KEYS, MASKS, count_named, read_tensors
from graphchef.errors import GraphChefError

_BOOKKEEPING = ("num_nodes", "batch", "ptr")


def from_pyg(
    data: Data | Iterable[Data],
    *,
    name: str = "PyG data",
    task: Task | None = None,
    directed: bool | None = None,
    edge_type: str | None = None,
) -> Graphs:
    """Read a Data, a Batch, a Dataset or a list of Data. `Graphs.check_target` raises any fault of y."""
    given = [data] if isinstance(data, BaseData) else list(data)
    items = [item for each in given for item in _unbatched(each)]
    if not items:
        raise GraphChefError(f"{name} has no graphs. Give data with at least one.")
    parts = [_arrays_of(f"graph {index} of {name}", item, task) for index, item in enumerate(items)]
    sizes = np.array([len(part["node_graph"]) for part in parts])
    starts = np.cumsum(sizes) - sizes
    for index, part in enumerate(parts):
        part["edge_index"] = part["edge_index"] + starts[index]
        part["node_graph"] += index
    y, _, fault = labels_or_fault(lambda: (_labels(name, parts, task), ()))
    arrays = {
        key: _stacked(name, key, parts) for key in KEYS if key != "y" and any(key in part for part in parts)
    }
    graphs = read_tensors(
        name,
        arrays if y is None else {**arrays, "y": y},
        n_nodes=int(sizes.sum()),
        n_graphs=len(parts),
        task=task,
        directed=directed,
        unused=sorted({key for item in items for key in item.to_dict()} - {*KEYS, *_BOOKKEEPING}),
    )
    graphs = replace(graphs, reading={**graphs.reading, **fault})
    if graphs.task == "graph":
        graphs = replace(graphs, node_ids=graphs.node_ids - starts[graphs.node_graph].astype(np.int32))
    return with_edge_type(graphs, edge_type)


def to_pyg(graphs: Graphs) -> Data | list[Data]:
    """One Data for a node task, or a list with one for each graph.

    `x` holds the columns in order, a categorical one as a 0/1 column per category. `y` holds positions in
    `graphs.classes`: -1 for a node without a label, NaN for such a graph. An undirected edge is listed in
    both directions, all of `graphs.edges` first.
    """
    if graphs.targets is not None:
        data = structure(graphs)
        for key, values in _per_instance(graphs).items():
            per_node = np.full(graphs.n_nodes, UNLABELLED if key == "y" else False, values.dtype)
            per_node[graphs.targets] = values
            data[key] = torch.from_numpy(per_node)
        return data
    ordered = replace(graphs, truth=None)[:]
    values_of = _per_instance(ordered)
    if "y" in values_of and (graphs.labels == UNLABELLED).any():
        values_of["y"] = np.where(graphs.labels == UNLABELLED, np.nan, graphs.labels).astype(np.float32)
    items = _each_graph(ordered)
    for index, data in enumerate(items):
        data.update({key: torch.tensor(values[index : index + 1]) for key, values in values_of.items()})
    return items


def _unbatched(data: Any) -> list[Data]:
    if not isinstance(data, Data):
        raise GraphChefError(
            f"Cannot read a {type(data).__name__}. Give Data objects, such as to_homogeneous() makes."
        )
    if isinstance(data, Batch) and hasattr(data, "_slice_dict"):
        return list(data.to_data_list())
    if "batch" in data and len(data.batch.unique()) > 1:
        raise GraphChefError(
            "This Data has a batch vector, but was not made by Batch.from_data_list. Give a Data per graph."
        )
    return [data]


def _array(value: Any) -> Array:
    if not isinstance(value, torch.Tensor):
        return np.atleast_1d(value)
    dense = value.detach().cpu().to_dense()
    return np.atleast_1d((dense.float() if dense.dtype == torch.bfloat16 else dense).numpy())


def _arrays_of(where: str, data: Data, task: Task | None) -> dict[str, Array]:
    if "edge_index" not in data and ("adj_t" in data or "adj" in data):
        raise GraphChefError(f"The edges of {where} are a sparse matrix. Give them as edge_index.")
    arrays = {key: _array(data[key]) for key in KEYS if key in data}
    edges = arrays.get("edge_index", np.zeros((2, 0), int))
    if "num_nodes" in data:
        n_nodes = int(data.num_nodes)
    elif sized := [len(_array(data[key])) for key in ("x", "pos") if key in data]:
        n_nodes = sized[0]
    else:
        n_labels = 0 if task == "graph" else len(arrays.get("y", ()))
        n_nodes = n_labels if n_labels > 1 else count_named(where, "edge_index", edges)
    if "x" in arrays and len(arrays["x"]) != n_nodes:
        raise GraphChefError(
            f"x of {where} has {len(arrays['x']):,} rows for {n_nodes:,} nodes. Give one for each node."
        )
    edges = checked_edges(where[0].upper() + where[1:], edges, n_nodes)
    return {**arrays, "edge_index": edges, "node_graph": np.zeros(n_nodes, np.int32)}


def _labels(name: str, parts: list[dict[str, Array]], task: Task | None) -> Array | None:
    """All the y in one, each per graph or each per node. A graph without one is unlabelled."""
    lengths = {(len(part["y"]), len(part["node_graph"])) for part in parts if "y" in part}
    if not lengths:
        return None
    per_graph = all(n_labels == 1 for n_labels, _ in lengths)
    per_node = all(n_labels == n_nodes for n_labels, n_nodes in lengths)
    if not (per_graph or per_node):
        n_labels, n_nodes = max(lengths, key=lambda pair: (pair[0] not in (1, pair[1]), pair))
        raise GraphChefError(
            f"A graph of {n_nodes:,} nodes has a y of length {n_labels:,}. "
            "Give one class for each graph throughout, or one for each node."
        )
    if task is not None and not (per_graph if task == "graph" else per_node):
        raise GraphChefError(
            f"y of {name} has a class for each {'graph' if per_graph else 'node'}, so the task cannot be "
            f"{task!r}. Remove y, or give a class for each {task}."
        )
    is_numeric = all(part["y"].dtype.kind in "iuf" for part in parts if "y" in part)
    for part in parts:
        n = len(part["node_graph"]) if per_node and (task == "node" or not per_graph) else 1
        y = part.get("y", np.full(n, np.nan if is_numeric else None))
        part["y"] = y.reshape(-1) if y.size == len(y) else y
    return _stacked(name, "y", parts)


def _stacked(name: str, key: str, parts: list[dict[str, Array]]) -> Array:
    if key == "edge_index":
        return np.concatenate([part[key] for part in parts], axis=1)
    shapes = [part[key].shape[1:] if key in part else None for part in parts]
    if len(set(shapes)) > 1:
        other = next(index for index, shape in enumerate(shapes) if shape != shapes[0])
        raise GraphChefError(
            f"Graphs 0 and {other} of {name} differ in whether they have {key}, or in its width. "
            "Give every graph the same attributes."
        )
    return np.concatenate([part[key] for part in parts])


def _per_instance(graphs: Graphs) -> dict[str, Array]:
    values: dict[str, Array] = {"y": graphs.labels.astype(np.int64)} if graphs.classes else {}
    if graphs.given_split is not None:
        parts = (TRAIN, VALIDATION, TEST)
        values |= {key: graphs.given_split == part for key, part in zip(MASKS, parts, strict=True)}
    return values


def _as_numbers(column: Column) -> Array:
    if column.categories is None:
        return column.values[:, None]
    return np.asarray(column.values[:, None] == np.arange(len(column.categories)))


def structure(graphs: Graphs) -> Data:
    data = Data(num_nodes=graphs.n_nodes)
    edges = graphs.edges if graphs.directed else np.hstack([graphs.edges, graphs.edges[::-1]])
    data.edge_index = torch.from_numpy(edges.astype(np.int64))
    if graphs.columns:
        data.x = torch.from_numpy(np.hstack([_as_numbers(c) for c in graphs.columns], dtype=np.float32))
    for column in graphs.edge_columns:
        if column.name == graphs.edge_type:
            data.edge_type = torch.from_numpy(np.resize(column.values, edges.shape[1]).astype(np.int64))
    return data


def _each_graph(ordered: Graphs) -> list[Data]:
    """Cut up graphs whose nodes and edges are grouped by graph."""
    bounds = np.arange(ordered.n_graphs + 1)
    first_node = np.searchsorted(ordered.node_graph, bounds)
    first_edge = np.searchsorted(ordered.node_graph[ordered.edges[0]], bounds)
    items = []
    for index in range(ordered.n_graphs):
        nodes, rows = np.arange(*first_node[index : index + 2]), np.arange(*first_edge[index : index + 2])
        one = replace(
            ordered,
            node_graph=ordered.node_graph[nodes],
            edges=ordered.edges[:, rows] - first_node[index],
            columns=tuple(column.take(nodes) for column in ordered.columns),
            edge_columns=tuple(column.take(rows) for column in ordered.edge_columns),
        )
        items.append(structure(one))
    return items
