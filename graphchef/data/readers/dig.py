"""DIG's sentiment graphs: NAME_edge_index.txt, NAME_node_indicator.txt and their companions."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np

from graphchef.arrays import Array
from graphchef.data.build import build_graphs, with_edge_type
from graphchef.data.columns import class_labels, labels_or_fault, split_note, unnamed_columns
from graphchef.data.graphs import TEST, TRAIN, VALIDATION, Graphs
from graphchef.data.options import Options
from graphchef.data.readers.archives import open_limited
from graphchef.data.readers.failures import decoding
from graphchef.data.readers.parts import numbers_in, one_each
from graphchef.data.readers.pickles import read_matrix
from graphchef.errors import GraphChefError, listing

REQUIRED = INDICATOR, EDGES, FEATURES = "node_indicator.txt", "edge_index.txt", "node_features.pkl"
OPTIONAL = LABELS, SPLIT, TOKENS = "graph_labels.txt", "split_indices.txt", "sentence_tokens.json"


def is_dig(path: Path) -> bool:
    """Whether `path` is such a dataset's folder, its raw/ or one of its files."""
    return bool(_indicators(path))


def read_dig(path: Path, options: Options) -> Graphs:
    name, files = _files(path)
    node_graph = _graph_of_nodes(files[INDICATOR])
    n_nodes, n_graphs = len(node_graph), int(node_graph[-1]) + 1
    y = one_each(files[LABELS], numbers_in(files[LABELS]), n_graphs, "graphs") if LABELS in files else None
    labels, classes, fault = labels_or_fault(
        lambda: (None, ()) if y is None else class_labels(str(files[LABELS]), y)
    )
    split = _split(files[SPLIT], n_graphs) if SPLIT in files else None
    notes = [] if split is None else [split_note(split)]
    if options.directed is None:
        notes.append("Edges are read as undirected. With --directed, in and out are separate relations.")
    graphs = build_graphs(
        name=name,
        n_nodes=n_nodes,
        edges=numbers_in(files[EDGES], ids=True, width=2).T,
        directed=bool(options.directed),
        labels=labels,
        classes=classes,
        node_graph=node_graph,
        n_graphs=n_graphs,
        task="graph",
        columns=unnamed_columns(one_each(files[FEATURES], read_matrix(files[FEATURES]), n_nodes, "nodes")),
        node_ids=_tokens(files[TOKENS], np.bincount(node_graph)) if TOKENS in files else None,
        given_split=split,
        notes=notes,
        reading=fault,
    )
    return with_edge_type(graphs, options.edge_type)


def _indicators(path: Path) -> list[Path]:
    if path.is_dir():
        found = sorted(path.glob(f"*_{INDICATOR}")) or sorted(path.glob(f"raw/*_{INDICATOR}"))
        return [file for file in found if not file.name.startswith(".")]
    parts = [part for part in (*REQUIRED, *OPTIONAL) if path.name.endswith(f"_{part}")]
    beside = [path.with_name(path.name.removesuffix(part) + INDICATOR) for part in parts]
    return [file for file in beside if file.is_file()]


def _files(path: Path) -> tuple[str, dict[str, Path]]:
    found = _indicators(path)
    if len(found) != 1:
        raise GraphChefError(f"{path} holds {len(found)} files NAME_{INDICATOR}. Give the path of one.")
    name = found[0].name.removesuffix(f"_{INDICATOR}")
    files = {part: found[0].with_name(f"{name}_{part}") for part in (*REQUIRED, *OPTIONAL)}
    if absent := [files[part].name for part in REQUIRED if not files[part].is_file()]:
        raise GraphChefError(f"{found[0].parent} lacks {listing(absent)}. Put the whole dataset there.")
    return name, {part: file for part, file in files.items() if file.is_file()}


def _graph_of_nodes(file: Path) -> Array:
    graph_of = numbers_in(file, ids=True, width=1)[:, 0] - 1
    if len(graph_of) == 0 or graph_of[0] != 0 or not np.isin(np.diff(graph_of), (0, 1)).all():
        raise GraphChefError(
            f"{file} does not list the graphs in order from 1. Give it a line for each node, graph by graph."
        )
    return graph_of


def _split(file: Path, n_graphs: int) -> Array:
    codes = one_each(file, numbers_in(file, ids=True, width=1), n_graphs, "graphs")[:, 0]
    if (odd := ~np.isin(codes, (0, 1, 2))).any():
        raise GraphChefError(
            f"{file} has the code {codes[odd][0]}. Use 0 for training, 1 for validation and 2 for test."
        )
    return np.asarray(np.array([TRAIN, VALIDATION, TEST])[codes])


def _tokens(file: Path, sizes: Array) -> Array:
    with decoding(file), open_limited(file) as opened:
        sentences = json.load(opened)
    names: list[str] = []
    for graph, size in enumerate(sizes):
        tokens = sentences.get(str(graph)) if isinstance(sentences, dict) else None
        if not isinstance(tokens, list) or len(tokens) != size:
            raise GraphChefError(
                f"{file} has no list of {size:,} tokens for graph {graph}, counting from 0. "
                "Give a token for each node, or remove the file."
            )
        names += map(str, tokens)
    return np.array(names, dtype=object)
