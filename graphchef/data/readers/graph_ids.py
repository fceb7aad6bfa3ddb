"""Many small graphs in one table: which graph each row is in, and a table with a row for each graph."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import UNLABELLED, UNUSED
from graphchef.data.names import key_of
from graphchef.data.options import Options, TableSource
from graphchef.data.readers.node_ids import candidates_in, ids_in, look_up
from graphchef.data.tables.cells import MISSING, distinct
from graphchef.data.tables.labels import TARGET_NAMES, Labelling, read_labels
from graphchef.data.tables.reading import read_table
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, listing, warn

_GRAPH_NAMES = ("graphid", "graph")


@dataclass(frozen=True, eq=False)
class Membership:
    column: str
    of_row: Array  # a position in `ids`
    ids: list[str]  # in order of appearance


def find_membership(table: Table, options: Options) -> Membership | None:
    if options.graph_id is not None:
        column: str | None = table.find(options.graph_id, "--graph-id")
    else:
        named = (name for name in table.names if key_of(name) in _GRAPH_NAMES)
        is_open = "format" not in options.remembered or "graph_id" in options.remembered
        column = table.get(options.remembered.get("graph_id")) or (next(named, None) if is_open else None)
    if column is None:
        if options.graph_labels is not None or "graph_id" in options.remembered:
            raise GraphChefError(
                f"{table.name} does not say which graph each row is in. Name that column with --graph-id."
            )
        return None
    of_row, ids = distinct(ids_in(table, column))
    if "" in ids:
        row = (of_row == ids.index("")).argmax()
        raise GraphChefError(f"{column!r} is empty on {table.place(row)}. Give every row its graph's id.")
    return Membership(column, of_row, ids)


def graph_labelling(
    table: Table, graphs: Membership, options: Options, reserved: list[str]
) -> Labelling | None:
    """The graphs' labels, or None if it is the nodes that have labels."""
    if options.task == "node" and options.graph_labels is None:
        return None
    if options.graph_labels is not None:
        return _from_own_table(options.graph_labels, table, graphs, options)
    shared, mixed = _shared_columns(table, graphs, reserved)
    named = options.target or options.remembered.get("target")
    if named is None and not any(key_of(name) in TARGET_NAMES for name in shared.names):
        named = next((name for name in mixed if key_of(name) in TARGET_NAMES), None)
    target = table.get(named)
    if target is not None and target in mixed and options.task is None:
        if 10 * len(mixed[target]) < len(graphs.ids):
            warn(
                f"{target!r} differs inside the graphs {listing(mixed[target], most=3)} only, and so the "
                "nodes are classified. To classify the graphs, give each one value."
            )
        return None
    for name in (target, table.get(options.split_column), table.get(options.group)):
        if name is not None and name in mixed:
            raise GraphChefError(
                f"{name!r} differs inside the graph {mixed[name][0]!r} of {table.name}. "
                "Give each graph one value."
            )
    for name, flag in ((options.target, "--target"), *((each, "--ignore") for each in options.ignore)):
        if name is not None:
            table.find(name, flag)
    return read_labels(shared, _ignoring_within(shared, options), reserved=())


def _ignoring_within(table: Table, options: Options) -> Options:
    return replace(options, ignore=tuple(name for name in options.ignore if table.get(name)))


def _shared_columns(
    table: Table, graphs: Membership, reserved: list[str]
) -> tuple[Table, dict[str, list[str]]]:
    """A row per graph, of the columns that have one value in each; and for the others, where they differ."""
    shared, mixed = {}, {}
    for name in (name for name in table.names if name not in reserved):
        codes, texts = distinct(table.cells(name))
        filled = np.array([text not in MISSING for text in texts])[codes]
        value = np.full(len(graphs.ids), len(texts))
        value[graphs.of_row[filled]] = codes[filled]
        if (differs := filled & (value[graphs.of_row] != codes)).any():
            mixed[name] = [graphs.ids[graph] for graph in np.unique(graphs.of_row[differs])]
        else:
            shared[name] = np.array([*texts, ""], dtype=object)[value]
    first_rows = np.unique(graphs.of_row, return_index=True)[1]
    return replace(table.take(first_rows), columns=shared), mixed


def _from_own_table(source: TableSource, nodes: Table, graphs: Membership, options: Options) -> Labelling:
    table = read_table(source, options.for_second_table())
    column = table.get(graphs.column) or candidates_in(table, None, [table.get(options.target)]).referred_to(
        graphs.ids, nodes.name, f"the heading {graphs.column!r}"
    )
    graph_of_row = look_up(ids_in(table, column), graphs.ids, table.name)
    known = np.flatnonzero(graph_of_row >= 0)
    if len(known) < len(table):
        unknown = ids_in(table, column)[graph_of_row < 0]
        problem = f"{table.name} has rows for graphs that {nodes.name} lacks: {listing(unknown, most=3)}"
        if not len(known):
            raise GraphChefError(f"{problem}. Check that the files belong together.")
        warn(f"{problem}. They are left out.")
    if (twice := np.bincount(graph_of_row[known]) > 1).any():
        raise GraphChefError(
            f"{table.name} has two rows for the graph {graphs.ids[twice.argmax()]!r}. Keep one."
        )
    for name in options.ignore:
        if not table.get(name):
            nodes.find(name, "--ignore")
    found = read_labels(table.take(known), _ignoring_within(table, options), reserved=[column])
    notes = [*table.notes, *found.notes]
    if unused := [name for name in table.names if name not in (column, *found.used)]:
        notes.append(f"Columns of {table.name} not used: {listing(unused)}.")
    if n_without := len(graphs.ids) - len(known):
        notes.append(f"Graphs without a row in {table.name}, unlabelled: {n_without:,}.")
    # A copy of the target in the node table would give the labels away.
    copies = tuple(copy for name in found.used if (copy := nodes.get(name)))
    return replace(_spread(found, graph_of_row[known], len(graphs.ids)), used=copies, notes=tuple(notes))


def _spread(found: Labelling, graph_of_row: Array, n_graphs: int) -> Labelling:
    def per_graph(values: Array, absent: Array | int) -> Array:
        spread = np.full(n_graphs, absent, np.int32)
        spread[graph_of_row] = values
        return spread

    split, groups = found.given_split, found.groups
    return replace(
        found,
        labels=per_graph(found.labels, UNLABELLED),
        given_split=None if split is None else per_graph(split, UNUSED),
        groups=None if groups is None else per_graph(groups, groups.max() + 1 + np.arange(n_graphs)),
    )
