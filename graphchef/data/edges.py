"""Edge lists as sorted integer keys: merging repeats, finding reverses and looking rows up."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from graphchef.arrays import Array, distinct_rows
from graphchef.data.graphs import Column, Graphs

BLOCK = 1 << 20


def blocks(n_rows: int) -> Iterator[slice]:
    """Slices that keep the temporary arrays of a long edge list small."""
    return (slice(start, start + BLOCK) for start in range(0, n_rows, BLOCK))


def simplify(
    edges: Array, n_nodes: int, *, directed: bool, columns: tuple[Column, ...]
) -> tuple[Array, tuple[Column, ...], list[str]]:
    """Sorted edges without self-loops or repeats, their columns, and a note for each kind of change."""
    keys = _keys(edges, n_nodes, directed)
    looped = edges[0, keys < 0]
    loops = len(np.unique(looped))
    if columns:
        rows, repeats, reverses = _merge_equal_rows(keys, columns)
        keys, columns = keys[rows] >> 1, tuple(column.take(rows) for column in columns)
    else:
        keys.sort()
        keys = keys[len(looped) :]
        distinct = int(_starts_run(keys).sum())
        repeats = len(keys) - distinct
        keys >>= 1
        keys = keys[_starts_run(keys)]
        reverses = distinct - len(keys)
    changes = {
        "Self-loops dropped": loops,
        "Repeated edges merged": repeats + len(looped) - loops,
        "Edges listed in both directions, kept once": reverses,
    }
    notes = [f"{change}: {count:,}." for change, count in changes.items() if count]
    return _pairs(keys, n_nodes), columns, notes


def count_one_way(edges: Array, n_nodes: int, types: Array | None = None) -> int:
    """How many distinct edges lack their reverse. With a type for each row, the reverse must share it."""
    if types is not None:
        order = np.argsort(types, kind="stable")
        by_type = np.split(order, np.flatnonzero(_starts_run(types[order]))[1:])
        return sum(count_one_way(edges[:, rows], n_nodes) for rows in by_type)
    keys = _keys(edges, n_nodes, directed=False)
    keys.sort()
    keys = keys[_starts_run(keys) & (keys >= 0)]
    return 2 * int(_starts_run(keys >> 1).sum()) - len(keys)


def pair_keys(graphs: Graphs, pairs: Array) -> Array:
    """A number for each pair of nodes, equal where they are one edge of `graphs`, and in its order."""
    return _keys(pairs, graphs.n_nodes, graphs.directed) >> 1


def _keys(edges: Array, n_nodes: int, directed: bool) -> Array:
    """Twice the edge's number, plus 1 if it was listed backwards; -1 for a self-loop."""
    keys = np.empty(edges.shape[1], np.int64)
    for block in blocks(len(keys)):
        source, target = edges[:, block].astype(np.int64)
        if directed:
            keys[block] = 2 * (source * n_nodes + target)
        else:
            pair = np.minimum(source, target) * n_nodes + np.maximum(source, target)
            keys[block] = 2 * pair + (source > target)
        keys[block][source == target] = -1
    return keys


def _pairs(keys: Array, n_nodes: int) -> Array:
    pairs = np.empty((2, len(keys)), np.int32)
    for block in blocks(len(keys)):
        pairs[0, block], pairs[1, block] = np.divmod(keys[block], n_nodes)
    return pairs


def _starts_run(values: Array) -> Array:
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def _merge_equal_rows(keys: Array, columns: tuple[Column, ...]) -> tuple[Array, int, int]:
    """The rows to keep, in order, and how many were repeats and reverses."""
    kind = distinct_rows(np.column_stack([column.values for column in columns]))[1]
    rows = np.lexsort((keys & 1, kind, keys >> 1))
    rows = rows[keys[rows] >= 0]
    new_kind = _starts_run(kind[rows])
    distinct = int((new_kind | _starts_run(keys[rows])).sum())
    kept = rows[new_kind | _starts_run(keys[rows] >> 1)]
    return kept, len(rows) - distinct, distinct - len(kept)
