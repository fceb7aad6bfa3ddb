"""The Planetoid format: ind.NAME.x, .y, .tx, .ty, .allx, .ally, .graph and .test.index."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from graphchef.arrays import Array
from graphchef.data.build import build_graphs
from graphchef.data.columns import split_note, unnamed_columns
from graphchef.data.graphs import TEST, TRAIN, UNLABELLED, UNUSED, VALIDATION, Graphs
from graphchef.data.readers.archives import open_limited
from graphchef.data.readers.failures import decoding
from graphchef.data.readers.numbers import read_numbers
from graphchef.data.readers.pickles import read_matrix, unpickle
from graphchef.errors import GraphChefError, listing

PARTS = ("y", "tx", "ty", "allx", "ally", "graph", "test.index")  # x only repeats the top of allx
VALIDATION_NODES = 500


def dataset_name(file_name: str) -> str | None:
    """The dataset that a file of this name is a part of."""
    match = re.fullmatch(r"ind\.(.+?)\.(x|y|tx|ty|allx|ally|graph|test\.index)", file_name)
    return match[1] if match else None


def read_planetoid(path: Path, *, directed: bool | None = None) -> Graphs:
    """Read the dataset that the file `path` is a part of."""
    name = dataset_name(path.name) or path.name
    files = {part: path.with_name(f"ind.{name}.{part}") for part in PARTS}
    if absent := [file.name for file in files.values() if not file.is_file()]:
        raise GraphChefError(f"{path.parent} lacks {listing(absent)}. Put the whole dataset there.")
    matrices = {part: read_matrix(files[part]) for part in ("y", "tx", "ty", "allx", "ally")}
    with decoding(files["test.index"]), open_limited(files["test.index"]) as file:
        test = read_numbers(file, str(files["test.index"]), ids=True, width=1)[:, 0]
    edges, n_listed = _edges(files["graph"])
    _check_shapes(name, matrices, test, n_listed)
    known = np.concatenate([np.arange(len(matrices["allx"])), test])
    n_nodes = max(n_listed, len(known))
    x = np.zeros(
        (n_nodes, matrices["allx"].shape[1]), np.result_type(matrices["allx"], np.float32), order="F"
    )
    x[known] = np.concatenate([matrices["allx"], matrices["tx"]])
    one_hot = np.concatenate([matrices["ally"], matrices["ty"]])
    labels = np.full(n_nodes, UNLABELLED)
    labels[known] = np.where(one_hot.any(axis=1), one_hot.argmax(axis=1), UNLABELLED)
    split = _split(n_nodes, len(matrices["y"]), len(matrices["ally"]), test)
    gaps = n_nodes - len(known)
    return build_graphs(
        name=name,
        n_nodes=n_nodes,
        edges=edges,
        directed=bool(directed),
        labels=labels,
        classes=[str(index) for index in range(one_hot.shape[1])],
        task="node",
        columns=unnamed_columns(x),
        given_split=split,
        notes=[split_note(split), *[f"Nodes without a row, unlabelled and all zero: {gaps:,}."] * (gaps > 0)],
    )


def _edges(path: Path) -> tuple[Array, int]:
    """The edges, and how many nodes have a list of neighbours."""
    with decoding(path):
        neighbours = unpickle(path)
        pairs = [(node, other) for node, others in neighbours.items() for other in others]
        return np.array(pairs).reshape(-1, 2).T, len(neighbours)


def _check_shapes(name: str, matrices: dict[str, Array], test: Array, n_listed: int) -> None:
    y, tx, ty, allx, ally = matrices.values()
    n_nodes = max(n_listed, len(allx) + len(test))
    agreements = {
        "allx and ally differ in length": len(allx) == len(ally),
        "y is longer than ally": len(y) <= len(ally),
        "tx, ty and test.index differ in length": len(tx) == len(ty) == len(test),
        "allx and tx differ in width": allx.shape[1] == tx.shape[1],
        "ally and ty differ in width": ally.shape[1] == ty.shape[1],
        "test.index names a node twice": len(np.unique(test)) == len(test),
        "test.index names a node out of its range": ((test >= len(allx)) & (test < n_nodes)).all(),
    }
    for fault, holds in agreements.items():
        if not holds:
            raise GraphChefError(f"The files ind.{name}.* disagree: {fault}. Download them again.")


def _split(n_nodes: int, n_train: int, n_before_test: int, test: Array) -> Array:
    split = np.full(n_nodes, UNUSED)
    split[:n_train] = TRAIN
    split[n_train : min(n_train + VALIDATION_NODES, n_before_test)] = VALIDATION
    split[test] = TEST
    return split
