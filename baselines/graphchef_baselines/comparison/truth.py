"""Ground truth for a comparison: the dataset's own, or a user's table."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from graphchef.arrays import Array, Sparse
from graphchef.data.edges import pair_keys
from graphchef.data.graphs import Graphs
from graphchef.data.names import key_of
from graphchef.data.options import Options
from graphchef.data.tables.reading import read_table
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, listing

COLUMNS = {"id": "id", "from": "from", "source": "from", "to": "to", "target": "to", "node": "node"}


class Marks(NamedTuple):
    """Rows x nodes and rows x edges, and each instance's row: -1 if it has no ground truth."""

    nodes: Sparse
    edges: Sparse
    row_of: Array

    def of(self, position: int) -> tuple[Array, Array] | None:
        """The true nodes and edges of one instance."""
        row = int(self.row_of[position])
        return None if row < 0 else (self.nodes[[row]].nonzero()[1], self.edges[[row]].nonzero()[1])


def marks_of(graphs: Graphs, given: Any) -> Marks | None:
    """`given` is a table's path or a DataFrame, or None for the dataset's own."""
    if given is not None:
        return _from_table(graphs, read_table(given, Options(header=True)))
    if graphs.truth is None:
        return None
    has_truth = graphs.truth.edges.sum(axis=1) > 0
    return Marks(graphs.truth.nodes, graphs.truth.edges, np.where(has_truth, np.arange(len(graphs)), -1))


def _from_table(graphs: Graphs, table: Table) -> Marks:
    columns = {
        COLUMNS[key]: cells for name, cells in table.columns.items() if (key := key_of(name)) in COLUMNS
    }
    kinds = ["from", "to"] if {"from", "to"} <= set(columns) else ["node"]
    if kinds[0] not in columns:
        raise GraphChefError(
            f"{table.name} has the columns {listing(table.names)}. Ground truth needs 'from' and 'to', or "
            "'node'; and 'id' too, unless it is the same for every instance."
        )
    others = [name for name in table.names if COLUMNS.get(key_of(name)) not in kinds]
    if others and "id" not in columns:  # one of them may say whose truth a row is
        raise GraphChefError(
            f"{table.name} has no column 'id', but has {listing(others)}. Call the column of instances 'id', "
            f"or keep only {listing(kinds)} if the truth is the same for all."
        )
    rows = _rows(graphs, table, columns["id"]) if "id" in columns else np.zeros(len(table), int)
    ends = np.array(
        [_nodes(graphs, table, columns[kind], rows if "id" in columns else None) for kind in kinds]
    )
    n_rows = len(graphs) if "id" in columns else 1
    nodes = _matrix(np.tile(rows, len(ends)), ends.ravel(), (n_rows, graphs.n_nodes))
    if len(ends) == 1:  # the edges between true nodes are true
        edges = nodes[:, graphs.edges[0]] * nodes[:, graphs.edges[1]]
    else:
        keys, wanted = pair_keys(graphs, graphs.edges), pair_keys(graphs, ends)
        if (is_absent := ~np.isin(wanted, keys)).any():
            raise _fault(table, int(is_absent.argmax()), f"{graphs.name} has no edge between those nodes")
        distinct, pair_of = np.unique(keys, return_inverse=True)
        edges = _matrix(rows, np.searchsorted(distinct, wanted), (n_rows, len(distinct)))[:, pair_of]
    if "id" in columns:
        return Marks(nodes, edges, np.where(nodes.sum(axis=1) > 0, np.arange(n_rows), -1))
    return Marks(nodes, edges, np.where(graphs.readout @ nodes.toarray()[0].astype(np.int32) > 0, 0, -1))


def _rows(graphs: Graphs, table: Table, ids: Array) -> Array:
    return _looked_up(
        table, _plain(ids, graphs.ids), [str(each) for each in graphs.ids.tolist()], graphs.task
    )


def _plain(cells: Array, known: Array) -> list[str]:
    """pandas writes whole numbers as 1.0 once their column has had a gap."""
    names = set(map(str, known.tolist()))
    return [cell if cell in names else re.sub(r"^(\d+)\.0+$", r"\1", cell) for cell in cells.tolist()]


def _nodes(graphs: Graphs, table: Table, names: Array, rows: Array | None) -> Array:
    """In a graph task, a node is looked for within its instance."""
    known, wanted = [str(each) for each in graphs.node_ids.tolist()], _plain(names, graphs.node_ids)
    if rows is None or graphs.task == "node":
        return _looked_up(table, wanted, known, "node")
    within = list(zip(graphs.node_graph.tolist(), known, strict=True))
    return _looked_up(table, list(zip(rows.tolist(), wanted, strict=True)), within, "node in that graph")


def _looked_up(table: Table, wanted: list[Any], known: list[Any], noun: str) -> Array:
    positions: dict[Any, list[int]] = {name: [] for name in wanted}
    for position, name in enumerate(known):
        if name in positions:
            positions[name].append(position)
    for line, name in enumerate(wanted):
        if len(positions[name]) != 1:
            amount = "more than one" if positions[name] else "no"
            raise _fault(
                table, line, f"{amount} {noun} has the id {name if isinstance(name, str) else name[1]!r}"
            )
    return np.array([positions[name][0] for name in wanted])


def _fault(table: Table, row: int, what: str) -> GraphChefError:
    return GraphChefError(
        f"{table.name}, {table.unit} {table.lines[row]}: {what}. Use the ids that `explain` prints."
    )


def _matrix(rows: Array, columns: Array, shape: tuple[int, int]) -> Sparse:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)
