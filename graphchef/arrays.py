"""Names for array types, and index arithmetic that several modules share."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # a scipy.sparse.csr_array


def members(group_of: Array, n_groups: int, chosen: Array) -> tuple[Array, Array]:
    """The items of each chosen group in turn, and for each item its group's position in `chosen`."""
    is_chosen = np.zeros(n_groups, bool)
    is_chosen[chosen] = True
    items = np.flatnonzero(is_chosen[group_of])
    groups = group_of[items]
    order, sizes = items[np.argsort(groups, kind="stable")], np.bincount(groups, minlength=n_groups)
    starts, taken = (np.cumsum(sizes) - sizes)[chosen], sizes[chosen]
    position = np.repeat(np.arange(len(chosen), dtype=np.int32), taken)
    shift = starts - (np.cumsum(taken) - taken)
    return order[np.arange(len(position)) + shift[position]], position


def distinct_rows(matrix: Array) -> tuple[Array, Array]:
    """The first index of each distinct row, and each row's number among them.

    Rows are compared by their bytes, so NaN equals NaN, and their numbers do not depend on their order.
    """
    if matrix.size == 0:
        return np.zeros(min(len(matrix), 1), np.intp), np.zeros(len(matrix), np.intp)
    packed = np.ascontiguousarray(matrix)
    rows = packed.view(np.dtype((np.void, packed.itemsize * packed.shape[1]))).ravel()
    _, first, inverse = np.unique(rows, return_index=True, return_inverse=True)
    return first, inverse
