"""The raw layout of the Open Graph Benchmark: headerless CSV files in raw/, and ids in split/NAME/."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from graphchef.arrays import Array
from graphchef.data.build import build_graphs, with_edge_type
from graphchef.data.columns import (
    categorical,
    class_labels,
    is_whole,
    labels_or_fault,
    split_note,
    unnamed_columns,
)
from graphchef.data.graphs import TEST, TRAIN, UNUSED, VALIDATION, Column, Graphs, Task
from graphchef.data.options import Options
from graphchef.data.readers.archives import plain_name
from graphchef.data.readers.parts import numbers_in, one_each
from graphchef.errors import GraphChefError, listing

REQUIRED = ("edge", "num-node-list", "num-edge-list")
USED = (*REQUIRED, "node-feat", "edge-feat", "node-label", "graph-label")
SPLIT_FILES = {"train": TRAIN, "valid": VALIDATION, "test": TEST}
MOST_BARE_NODES = 10_000_000  # that only a count vouches for

Files = dict[str, Path]  # by name, without the ending


def is_ogb(path: Path) -> bool:
    """Whether `path` is such a dataset's folder, its raw/ or a file in that."""
    return _raw_folder(path) is not None


def read_ogb(path: Path, options: Options) -> Graphs:
    raw = _raw_folder(path) or path
    files, root = _files_in(raw), raw.resolve().parent if raw.resolve().name == "raw" else raw.resolve()
    if absent := [f"{part}.csv.gz" for part in REQUIRED if part not in files]:
        raise GraphChefError(f"{raw} lacks {listing(absent)}. Put the whole dataset there.")
    sizes = _counts(files["num-node-list"])
    n_nodes = int(sizes.sum())
    edges = _edges(files, sizes)
    task, y = _labels(files, sizes, options.task)
    features = _beside(files, "node-feat", n_nodes, "nodes")
    if features is None and (y is None or task == "graph") and n_nodes > max(MOST_BARE_NODES, edges.size):
        raise GraphChefError(
            f"{files['num-node-list']} counts {n_nodes:,} nodes that no file has. Correct it."
        )
    notes = [f"{file.name} is not used." for part, file in files.items() if part not in USED]
    if options.directed is None:
        notes.append("Edges are read as undirected. With --directed, in and out are separate relations.")
    labels, classes, fault = labels_or_fault(
        lambda: (None, ()) if y is None else class_labels(str(files[f"{task}-label"]), y)
    )
    graphs = build_graphs(
        name=root.name,
        n_nodes=n_nodes,
        edges=edges,
        directed=bool(options.directed),
        labels=labels,
        classes=classes,
        node_graph=np.repeat(np.arange(len(sizes)), sizes),
        n_graphs=len(sizes),
        task=task,
        columns=() if features is None else unnamed_columns(features),
        edge_columns=_edge_columns(files, edges.shape[1], notes),
        given_split=_split(root / "split", n_nodes if task == "node" else len(sizes), notes),
        notes=notes,
        reading=fault,
    )
    return with_edge_type(graphs, options.edge_type)


def _raw_folder(path: Path) -> Path | None:
    if path.is_file() and plain_name(path) not in USED:
        return None
    folders = [path.parent] if path.is_file() else [path, path / "raw"]
    return next((folder for folder in folders if "num-node-list" in _files_in(folder)), None)


def _files_in(folder: Path) -> Files:
    """An unpacked file wins over the packed one beside it."""
    found = [*sorted(folder.glob("*.csv.gz")), *sorted(folder.glob("*.csv"))]
    return {plain_name(file): file for file in found if not file.name.startswith(".")}


def _counts(file: Path) -> Array:
    counts = numbers_in(file, ids=True, width=1)[:, 0].astype(np.int64)
    if len(counts) == 0 or counts.min() < 0:
        raise GraphChefError(f"{file} is empty or has a negative count. Give it a count for each graph.")
    return counts


def _beside(files: Files, part: str, n: int, owners: str) -> Array | None:
    return one_each(files[part], numbers_in(files[part]), n, owners) if part in files else None


def _edges(files: Files, sizes: Array) -> Array:
    """The file counts nodes within each graph; the result, over the whole dataset."""
    counts = one_each(files["num-edge-list"], _counts(files["num-edge-list"]), len(sizes), "graphs")
    pairs = numbers_in(files["edge"], ids=True, width=2)
    one_each(files["edge"], pairs, int(counts.sum()), f"edges by {files['num-edge-list'].name}")
    graph_of = np.repeat(np.arange(len(sizes)), counts)
    if (outside := ((pairs < 0) | (pairs >= sizes[graph_of, None])).any(axis=1)).any():
        row = int(outside.argmax())
        raise GraphChefError(
            f"Edge {row + 1:,} of {files['edge']} joins {pairs[row, 0]} and {pairs[row, 1]}, but its graph "
            f"has the nodes 0 to {sizes[graph_of[row]] - 1:,}. Count the nodes of each graph from 0."
        )
    return np.asarray((pairs + (np.cumsum(sizes) - sizes)[graph_of, None]).T)


def _labels(files: Files, sizes: Array, task: Task | None) -> tuple[Task, Array | None]:
    if "node-label" in files and (task != "graph" or "graph-label" not in files):
        return "node", _beside(files, "node-label", int(sizes.sum()), "nodes")
    if "graph-label" in files:
        return "graph", _beside(files, "graph-label", len(sizes), "graphs")
    return task or ("node" if len(sizes) == 1 else "graph"), None


def _edge_columns(files: Files, n_edges: int, notes: list[str]) -> list[Column]:
    rows = _beside(files, "edge-feat", n_edges, "edges")
    if rows is None:
        return []
    if not is_whole(rows).all():
        notes.append(f"{files['edge-feat'].name} holds weights, which are ignored.")
        return []
    return [categorical(f"edge_feat_{index}", values) for index, values in enumerate(rows.T)]


def _split(folder: Path, n: int, notes: list[str]) -> Array | None:
    kinds = [kind for kind in sorted(folder.glob("*")) if set(SPLIT_FILES) <= set(_files_in(kind))]
    if not kinds:
        return None
    split, files = np.full(n, UNUSED), _files_in(kinds[0])
    for name, part in SPLIT_FILES.items():
        ids = numbers_in(files[name], ids=True, width=1)[:, 0]
        if ((ids < 0) | (ids >= n)).any() or (split[ids] != UNUSED).any():
            raise GraphChefError(
                f"{files[name]} has an id that is outside 0 to {n - 1:,} or in another part too. "
                "Use the split that came with the data."
            )
        split[ids] = part
    notes.append(f"{split_note(split)} It is the one in split/{kinds[0].name}.")
    return split
