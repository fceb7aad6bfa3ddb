"""The TU format: NAME_A.txt, NAME_graph_indicator.txt and their optional companions, zipped or not."""

from __future__ import annotations

import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np

from graphchef import progress
from graphchef.arrays import Array
from graphchef.data.build import build_graphs
from graphchef.data.columns import categorical, class_labels, is_whole, labels_or_fault, unnamed_columns
from graphchef.data.edges import count_one_way
from graphchef.data.graphs import Column, Graphs, Task
from graphchef.data.readers.archives import check_zip, open_limited
from graphchef.data.readers.failures import decoding
from graphchef.data.readers.numbers import read_numbers
from graphchef.data.truth import with_motifs
from graphchef.errors import GraphChefError, listing, warn

NODE_LABEL, EDGE_LABEL = "node_label", "edge_label"
REQUIRED = ("A", "graph_indicator")
UNUSED_PARTS = ("edge_attributes", "graph_attributes")
PARTS = (*REQUIRED, "graph_labels", "node_labels", "node_attributes", "edge_labels", "edge_gt", *UNUSED_PARTS)


@dataclass(frozen=True)
class _Files:
    """The files of one dataset, by the part of their name that follows the dataset's."""

    name: str
    source: Path
    members: dict[str, str]
    opener: Callable[[str], IO[bytes]]

    def title(self, part: str) -> str:
        return f"{self.name}_{part}.txt"

    def read(self, part: str, *, ids: bool = False, width: int | None = None) -> Array:
        where = f"{self.title(part)} in {self.source}"
        with decoding(where), progress.bar(f"Reading {self.title(part)}"):
            return read_numbers(self.opener(self.members[part]), where, ids=ids, width=width)

    def beside(self, part: str, other: str, n_lines: int, width: int | None = None) -> Array | None:
        """An optional part, which has a line for each line of `other`."""
        if part not in self.members:
            return None
        rows = self.read(part, width=width)
        if len(rows) != n_lines:
            raise GraphChefError(
                f"{self.title(part)} has {len(rows):,} lines, but {self.title(other)} has {n_lines:,}. "
                "They must match line by line: check whether one is cut short."
            )
        return rows


def dataset_name(file_name: str) -> str | None:
    """The dataset that a file of this name is a part of."""
    for part in PARTS:
        if file_name.lower().endswith(suffix := f"_{part.lower()}.txt") and not file_name.startswith("."):
            return file_name[: -len(suffix)]
    return None


def read_tu(path: Path, *, task: Task | None = None, directed: bool | None = None) -> Graphs:
    """Read a zip, or the dataset that the text file `path` is a part of."""
    if (name := dataset_name(path.name)) is not None:
        with decoding(path.parent):
            names = [file.name for file in path.parent.iterdir() if dataset_name(file.name) == name]
        files = _gather(path.parent, names, lambda member: open_limited(path.parent / member))
        return _read(files, task, directed)
    with decoding(path):
        archive = zipfile.ZipFile(path)
    with archive:
        check_zip(path, archive)
        return _read(_gather(path, archive.namelist(), archive.open), task, directed)


def _gather(source: Path, names: Iterable[str], opener: Callable[[str], IO[bytes]]) -> _Files:
    datasets: dict[PurePosixPath, dict[str, str]] = {}
    parts = {part.lower(): part for part in PARTS}
    for member in names:
        path = PurePosixPath(member.replace("\\", "/"))
        if (name := dataset_name(path.name)) and "__MACOSX" not in path.parts:
            datasets.setdefault(path.parent / name, {})[parts[path.stem[len(name) + 1 :].lower()]] = member
    if not datasets:
        raise GraphChefError(
            f"{source} holds no TU dataset. Give a zip with NAME_A.txt and NAME_graph_indicator.txt."
        )
    if len(datasets) > 1:
        raise GraphChefError(f"{source} holds several datasets: {listing(datasets)}. Unpack it and give one.")
    ((stem, members),) = datasets.items()
    files = _Files(stem.name, source, members, opener)
    if absent := [files.title(part) for part in REQUIRED if part not in members]:
        raise GraphChefError(f"{source} lacks {listing(absent)}. Put the whole dataset there.")
    return files


def _read(files: _Files, task: Task | None, directed: bool | None) -> Graphs:
    node_graph = _graph_of_nodes(files)
    y = _graph_labels(files, node_graph)
    labels, classes, fault = labels_or_fault(
        lambda: (None, ()) if y is None else class_labels(files.title("graph_labels"), y)
    )
    edges = _edges(files, node_graph)
    n_nodes, n_lines = len(node_graph), edges.shape[1]
    attributes = files.beside("node_attributes", "graph_indicator", n_nodes)
    graphs = build_graphs(
        name=files.name,
        n_nodes=n_nodes,
        edges=edges,
        directed=bool(directed),
        labels=labels,
        classes=classes,
        node_graph=node_graph,
        n_graphs=None if y is None else len(y),
        task=task if task and y is None else "graph",
        columns=(
            *_label_columns(files, NODE_LABEL, "graph_indicator", n_nodes),
            *(() if attributes is None else unnamed_columns(attributes)),
        ),
        edge_columns=_label_columns(files, EDGE_LABEL, "A", n_lines),
        notes=_notes(files),
        reading=fault,
    )
    if directed is None:
        graphs = replace(graphs, notes=(*graphs.notes, *_check_direction(files, edges, node_graph)))
    _warn_if_edges_stop(files, graphs)
    marks = files.beside("edge_gt", "A", n_lines, width=1)
    return graphs if marks is None else with_motifs(graphs, edges[:, marks[:, 0] > 0])


def _graph_of_nodes(files: _Files) -> Array:
    indicator = files.title("graph_indicator")
    node_graph = files.read("graph_indicator", ids=True, width=1)[:, 0] - 1
    if len(node_graph) == 0:
        raise GraphChefError(f"{indicator} is empty. Give it a line for each node, with the node's graph.")
    if node_graph.min() < 0:
        raise GraphChefError(f"{indicator} names graph {node_graph.min() + 1}. Count the graphs from 1.")
    return node_graph


def _graph_labels(files: _Files, node_graph: Array) -> Array | None:
    """Their number is checked even where they are not used, since it shows a file that is cut short."""
    if "graph_labels" not in files.members:
        return None
    indicator = files.title("graph_indicator")
    y = files.read("graph_labels")
    if len(y) != node_graph.max() + 1:
        raise GraphChefError(
            f"{files.title('graph_labels')} has {len(y):,} lines, but {indicator} counts "
            f"{node_graph.max() + 1:,} graphs. Give a label for each: check whether one file is cut short."
        )
    return y


def _edges(files: _Files, node_graph: Array) -> Array:
    edges = files.read("A", ids=True, width=2).T
    if edges.size == 0:
        return edges
    for node in (edges.min(), edges.max()):
        if not 1 <= node <= len(node_graph):
            raise GraphChefError(
                f"{files.title('A')} names node {node}, but {files.title('graph_indicator')} has the nodes "
                f"1 to {len(node_graph):,}. Count the nodes from 1, and check that no file is cut short."
            )
    edges -= 1
    return edges


def _check_direction(files: _Files, edges: Array, node_graph: Array) -> list[str]:
    """A list cut between two lines still parses, but it leaves edges of its last graph unanswered."""
    edge_graph = node_graph[edges[0]]
    ends = [edges[:, edge_graph == graph] for graph in (*edge_graph[:1], *edge_graph[-1:])]
    if not any(one_way := [count_one_way(end, len(node_graph)) for end in ends]):
        return []
    is_one_graph = edge_graph[0] == edge_graph[-1]
    if one_way[0] == 0 or (is_one_graph and one_way[0] < ends[0].shape[1] / 2):
        raise GraphChefError(
            f"{files.title('A')} lists most edges in both directions, but not all, so it seems cut short. "
            "Get it again, or say whether the edges are directed to read it as it is."
        )
    return ["Edges are read as undirected, though not all are listed in both directions."]


def _warn_if_edges_stop(files: _Files, graphs: Graphs) -> None:
    edge_graph = graphs.node_graph[graphs.edges[0]]
    bare = np.bincount(graphs.node_graph) > 1
    bare[edge_graph] = False
    if bare.any() and bare.argmax() > edge_graph.max(initial=-1):
        warn(
            f"{files.title('A')} has no edges from graph {bare.argmax() + 1:,} of {len(bare):,} on. "
            "Check that it is not cut short."
        )


def _label_columns(files: _Files, name: str, other: str, n_lines: int) -> tuple[Column, ...]:
    rows = files.beside(f"{name}s", other, n_lines)
    if rows is None:
        return ()
    if (odd := ~is_whole(rows) & ~np.isnan(rows)).any():
        raise GraphChefError(
            f"{files.title(f'{name}s')} holds {rows[odd][0]:g}, but labels are whole numbers. "
            "Move measurements to the attributes file."
        )
    if rows.shape[1] == 1:
        return (categorical(name, rows[:, 0]),)
    return tuple(categorical(f"{name}_{index}", values) for index, values in enumerate(rows.T))


def _notes(files: _Files) -> list[str]:
    notes = [f"{files.title(part)} is not used." for part in UNUSED_PARTS if part in files.members]
    if "graph_labels" not in files.members:
        notes.append(f"There is no {files.title('graph_labels')}, so the data is unlabelled.")
    return notes
