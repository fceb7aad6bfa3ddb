"""The Planetoid format: ind.NAME.x, .y, .tx, .ty, .allx, .ally, .graph and .test.index."""

from __future__ import annotations

import pickle
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from graphchef.arrays import Array
from graphchef.data.build import build_graphs
from graphchef.data.columns import split_note, unnamed_columns
from graphchef.data.graphs import TEST, TRAIN, UNLABELLED, UNUSED, VALIDATION, Graphs
from graphchef.data.readers.archives import check_size, open_limited
from graphchef.data.readers.failures import damaged, decoding
from graphchef.data.readers.numbers import read_numbers
from graphchef.errors import GraphChefError, listing

PARTS = ("y", "tx", "ty", "allx", "ally", "graph", "test.index")  # x only repeats the top of allx
VALIDATION_NODES = 500


class _Stored:
    """Stands in for a pickled object and only keeps its state, so no library is handed unchecked parts."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _StoredArray(_Stored):
    def dense(self) -> Array:
        _, shape, stored_type, by_column, content = self.state
        kind = np.dtype(stored_type.arguments[0]).newbyteorder(stored_type.state[1])
        if kind.kind not in "biuf":
            raise pickle.UnpicklingError("an array holds something other than numbers")
        raw = content.encode("latin1") if isinstance(content, str) else content
        return np.frombuffer(raw, kind).reshape(shape, order="F" if by_column else "C")


class _StoredMatrix(_Stored):
    def dense(self) -> Array:
        parts = tuple(self.state[key].dense() for key in ("data", "indices", "indptr"))
        matrix = sparse.csr_array(parts, shape=self.state["_shape"], copy=True)
        matrix.check_format(full_check=True)
        check_size("A Planetoid matrix", matrix.shape[0] * matrix.shape[1] * matrix.dtype.itemsize)
        return np.asarray(matrix.toarray())


_ALLOWED: dict[str, type] = {
    "__builtin__.list": list,
    "builtins.list": list,
    "collections.defaultdict": defaultdict,
    "numpy.dtype": _Stored,
    "numpy.ndarray": _Stored,
    "numpy.core.multiarray._reconstruct": _StoredArray,
    "numpy._core.multiarray._reconstruct": _StoredArray,
    "scipy.sparse.csr.csr_matrix": _StoredMatrix,
    "scipy.sparse._csr.csr_matrix": _StoredMatrix,
}


class _Unpickler(pickle.Unpickler):
    where: Path

    def find_class(self, module: str, name: str) -> Any:
        if (wanted := f"{module}.{name}") not in _ALLOWED:
            raise GraphChefError(
                f"{self.where} asks for {wanted[:60]!r}, which Planetoid files do not need and which could "
                "run code. Use the published files."
            )
        return _ALLOWED[wanted]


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
    matrices = {part: _matrix(files[part]) for part in ("y", "tx", "ty", "allx", "ally")}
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


def _unpickle(path: Path) -> Any:
    with open_limited(path) as file:
        unpickler = _Unpickler(file, encoding="latin1")
        unpickler.where = path
        return unpickler.load()


def _matrix(path: Path) -> Array:
    with decoding(path):
        stored = _unpickle(path)
        matrix = stored.dense() if isinstance(stored, _StoredArray | _StoredMatrix) else None
    if matrix is None or matrix.ndim != 2 or matrix.shape[1] == 0:
        raise damaged(path, "it holds no matrix")
    return matrix


def _edges(path: Path) -> tuple[Array, int]:
    """The edges, and how many nodes have a list of neighbours."""
    with decoding(path):
        neighbours = _unpickle(path)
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
