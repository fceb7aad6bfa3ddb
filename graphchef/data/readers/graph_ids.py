"""Many small graphs in one table: which graph each row is in, and a table with a row for each graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import UNLABELLED, UNUSED
from graphchef.data.names import key_of
from graphchef.data.options import Options
from graphchef.data.readers.node_ids import candidates_in, ids_in, look_up
from graphchef.data.remembering import BAD_LABELS, is_for_recipe
from graphchef.data.tables.cells import MISSING, distinct
from graphchef.data.tables.labels import TARGET_NAMES, Labelling, read_labels
from graphchef.data.tables.numbers import is_number
from graphchef.data.tables.reading import read_table
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, listing, warn

_GRAPH_NAMES = ("graphid", "graph")


@dataclass(frozen=True, eq=False)
class Membership:
    column: str
    of_row: Array  # a position in `ids`
    ids: list[str]  # in order of appearance

    def is_header(self, cells: Sequence[str]) -> bool | None:
        """For `read_table`: a first row that names a graph is data. A number may be a heading too."""
        return False if any(cell in self.ids and not is_number(cell) for cell in cells) else None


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
    table: Table, graphs: Membership, options: Options, reserved: list[str], edges: Table | None = None
) -> Labelling | None:
    """The graphs' labels, or None if it is the nodes that have labels. `edges` has graph ids too."""
    if options.task == "node" and options.graph_labels is None:
        return None
    if options.graph_labels is not None:
        own = read_table(options.graph_labels, options.for_second_table(), is_header=graphs.is_header)
        found = _from_own_table(own, table, graphs, options)
        unused = [name for name in own.names if name not in found.used]
        notes = [f"Columns of {own.name} not used: {listing(unused)}."] * bool(unused)
        return _in_terms_of(table, replace(found, notes=(*own.notes, *found.notes, *notes)))
    named = options.target or options.remembered.get("target")
    if edges and edges.get(named) and not table.get(named):
        return _in_terms_of(table, _from_own_table(edges, table, graphs, options))
    shared, mixed = _shared_columns(table, graphs, reserved)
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
    for name in options.ignore:
        table.find(name, "--ignore")
    if target in mixed and options.target is None and is_for_recipe(options.remembered):
        fault = {BAD_LABELS: _differs(table, target, mixed)}
        return replace(_of_graphs(table, shared, mixed, options), reading=fault)
    return _of_graphs(
        table, shared, mixed, replace(options, target=options.target or (target if target in mixed else None))
    )


def _differs(table: Table, name: str, mixed: dict[str, list[str]]) -> str:
    return f"{name!r} differs inside the graph {mixed[name][0]!r} of {table.name}. Give each graph one value."


def _of_graphs(table: Table, shared: Table, mixed: dict[str, list[str]], options: Options) -> Labelling:
    """The labels in `shared`, once no column with a job is among those of `table` that are `mixed`."""
    jobs = {"--target": options.target, "--split-column": options.split_column, "--group": options.group}
    for name in (table.find(given, flag) for flag, given in jobs.items() if given):
        if name in mixed:
            raise GraphChefError(_differs(table, name, mixed))
    ignore = tuple(name for name in options.ignore if shared.get(name))
    return read_labels(shared, replace(options, ignore=ignore), reserved=())


def _in_terms_of(nodes: Table, found: Labelling) -> Labelling:
    """A copy of the target in the node table counts as used, since it would give the labels away."""
    return replace(found, used=tuple(copy for name in found.used if (copy := nodes.get(name))))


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


def _from_own_table(table: Table, nodes: Table, graphs: Membership, options: Options) -> Labelling:
    """A graph may have several rows there, if they agree."""
    column = table.get(graphs.column) or candidates_in(table, None, [table.get(options.target)]).referred_to(
        graphs.ids, nodes.name, f"the heading {graphs.column!r}"
    )
    for name in options.ignore:
        if not table.get(name):
            nodes.find(name, "--ignore")
    graph_of_row = look_up(ids_in(table, column), graphs.ids, table.name)
    if not (is_known := graph_of_row >= 0).all():
        unknown = distinct(ids_in(table, column)[~is_known])[1]
        problem = f"{table.name} has rows for graphs that {nodes.name} lacks: {listing(unknown, most=3)}"
        if not is_known.any():
            raise GraphChefError(f"{problem}. Check that the files belong together.")
        warn(f"{problem}. They are left out.")
    present, of_row = np.unique(graph_of_row[is_known], return_inverse=True)
    own = Membership(column, of_row, [graphs.ids[graph] for graph in present])
    shared, mixed = _shared_columns(table.take(is_known), own, [column])
    if options.target is None and mixed and not shared.names:
        options = replace(options, target=next(iter(mixed)))
    found = _spread(_of_graphs(table, shared, mixed, options), present, len(graphs.ids))
    n_without = len(graphs.ids) - len(present)
    notes = [f"Graphs without a row in {table.name}, unlabelled: {n_without:,}."] * bool(n_without)
    return replace(found, used=(column, *found.used), notes=(*found.notes, *notes))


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
