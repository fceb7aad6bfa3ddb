"""Pickled arrays of numbers, decoded without calling anything that the file names."""

from __future__ import annotations

import pickle
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from graphchef.arrays import Array
from graphchef.data.readers.archives import check_size, open_limited
from graphchef.data.readers.failures import damaged, decoding
from graphchef.errors import GraphChefError


class _Stored:
    """Stands in for a pickled object and only keeps its state, so no library is handed unchecked parts."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _StoredArray(_Stored):
    def dense(self) -> Array:
        _, shape, stored_type, by_column, content = self.state
        return _array(content, stored_type, shape, "F" if by_column else "C")


class _StoredBuffer(_StoredArray):
    """An array as pickle's protocol 5 writes it."""

    def dense(self) -> Array:
        return _array(*self.arguments)


class _StoredMatrix(_Stored):
    def sparse(self) -> Any:
        parts = tuple(self.state[key].dense() for key in ("data", "indices", "indptr"))
        matrix = sparse.csr_array(parts, shape=self.state["_shape"], copy=True)
        matrix.check_format(full_check=True)
        return matrix


class _StoredBytes(_Stored):
    """Bytes as Python 3 writes them for Python 2: a call that encodes text as Latin-1."""


def _array(content: Any, stored_type: _Stored, shape: Any, order: Any) -> Array:
    kind = np.dtype(stored_type.arguments[0]).newbyteorder(stored_type.state[1])
    if kind.kind not in "biuf":
        raise pickle.UnpicklingError("an array holds something other than numbers")
    content = content.arguments[0] if isinstance(content, _StoredBytes) else content
    raw = content.encode("latin1") if isinstance(content, str) else content
    return np.frombuffer(raw, kind).reshape(shape, order=order)


_ALLOWED: dict[str, type] = {
    "__builtin__.list": list,
    "builtins.list": list,
    "collections.defaultdict": defaultdict,
    "_codecs.encode": _StoredBytes,
    "numpy.dtype": _Stored,
    "numpy.ndarray": _Stored,
    "numpy.core.multiarray._reconstruct": _StoredArray,
    "numpy._core.multiarray._reconstruct": _StoredArray,
    "numpy.core.numeric._frombuffer": _StoredBuffer,
    "numpy._core.numeric._frombuffer": _StoredBuffer,
    "scipy.sparse.csr.csr_matrix": _StoredMatrix,
    "scipy.sparse._csr.csr_matrix": _StoredMatrix,
}


class _Unpickler(pickle.Unpickler):
    where: Path

    def find_class(self, module: str, name: str) -> Any:
        if (wanted := f"{module}.{name}") not in _ALLOWED:
            raise GraphChefError(
                f"{self.where} asks for {wanted[:60]!r}, which arrays of numbers do not need and which could "
                "run code. Use the published files."
            )
        return _ALLOWED[wanted]


def unpickle(path: Path) -> Any:
    """Lists, dictionaries and numbers. Call it within `decoding`."""
    with open_limited(path) as file:
        unpickler = _Unpickler(file, encoding="latin1")
        unpickler.where = path
        return unpickler.load()


def read_matrix(path: Path) -> Array:
    """A pickled NumPy array or SciPy CSR matrix, dense."""
    with decoding(path):
        stored, matrix = unpickle(path), None
        if isinstance(stored, _StoredArray):
            matrix = stored.dense()
        elif isinstance(stored, _StoredMatrix):
            packed = stored.sparse()
            check_size(path, packed.shape[0] * packed.shape[1] * packed.dtype.itemsize)
            matrix = np.asarray(packed.toarray())
    if matrix is None or matrix.ndim != 2 or matrix.shape[1] == 0:
        raise damaged(path, "it holds no matrix")
    return matrix
