"""Graphs from a node table with an edge table, or from an edge table alone."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from graphchef import progress
from graphchef.arrays import Array
from graphchef.data.build import build_graphs
from graphchef.data.graphs import Graphs, LeftOut, Listed
from graphchef.data.options import Options, TableSource
from graphchef.data.readers.edge_tables import EdgeTable, edge_columns, find_ends, read_edge_table
from graphchef.data.readers.graph_ids import Membership, find_membership, graph_labelling
from graphchef.data.readers.node_ids import INDEX, candidates_in, ids_in, look_up
from graphchef.data.remembering import NO_TARGET
from graphchef.data.tables.cells import distinct
from graphchef.data.tables.features import Features, read_features
from graphchef.data.tables.labels import Labelling, read_labels
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, listing, warn


@dataclass(frozen=True, eq=False)
class _Network:
    """The nodes and edges, before any labels or features."""

    name: str
    node_ids: Array
    graphs: Membership | None  # of the nodes
    edges: EdgeTable
    pairs: Array  # 2 x rows of `edges`; -1 for an end that is no node
    others: list[str]  # the edge columns that have no job yet
    reading: dict[str, str]
    notes: tuple[str, ...]


def read_node_table(table: Table, edge_source: TableSource, options: Options) -> Graphs:
    graphs = find_membership(table, options)
    column, edges, edge_graph = _id_column_and_edges(table, edge_source, options, graphs)
    ignore = tuple(name for name in options.ignore if table.get(name) or not edges.table.get(name))
    options = replace(options, ignore=ignore)  # an edge column is no feature in any case
    with progress.bar("Matching edges to nodes", 3) as advance:
        rows, left_out = _distinct_nodes(table, column, graphs if edge_graph else None, edges.table)
        if left_out:
            table = table.take(rows)
            graphs = find_membership(table, options)
        network = _network_of_nodes(table, column, graphs, edges, edge_graph, options)
        advance(1)
        reserved = [column, *([graphs.column] if graphs else [])]
        of_graphs = graphs and graph_labelling(
            table, graphs, options, reserved, edges.table if edge_graph else None
        )
        labelling = of_graphs or read_labels(table, options, reserved=reserved)
        free = [name for name in table.names if name not in (*reserved, *labelling.used)]
        features = read_features(table, free, options)
        advance(1)
        built = _build(network, labelling, features, options, is_graph_task=of_graphs is not None)
    if left_out and of_graphs:
        warn(f"Rows of {table.name} that repeat another or have no id, left out: {len(left_out):,}.")
    return replace(built, rows=rows, left_out=left_out) if left_out and not of_graphs else built


def read_edge_list(table: Table, options: Options) -> Graphs:
    """The nodes are those that the edges name, in order of appearance. Only graphs can have labels."""
    graphs = find_membership(table, options)
    edges = find_ends(table, options, None, graphs.column if graphs else None)
    reserved = [edges.source, edges.target, *([graphs.column] if graphs else [])]
    labelling = graphs and graph_labelling(table, graphs, options, reserved)
    why = f"{table.name} holds only edges. For labels, give a node table as DATA and this file as --edges."
    if labelling is None and any((options.target, options.group, options.split_column, options.positive)):
        raise GraphChefError(why)
    with progress.bar("Finding the nodes"):
        node_ids, of_nodes, pairs = _nodes_of_edges(edges, graphs)
        taken = (*reserved, *(labelling.used if labelling else ()))
        others = [name for name in table.names if name not in taken]
        network = _Network(table.name, node_ids, of_nodes, edges, pairs, others, {"format": "edges"}, ())
        none = Labelling(np.full(len(node_ids), -1), (), None, None, None, (), {NO_TARGET: why}, ())
        features = Features((), (), {}, ())
        return _build(network, labelling or none, features, options, is_graph_task=labelling is not None)


def _id_column_and_edges(
    table: Table, source: TableSource, options: Options, graphs: Membership | None
) -> tuple[str, EdgeTable, str | None]:
    """The nodes' id column, the edges, and their column of graph ids if they have one."""
    named = table.find(options.id_column, "--id-column") if options.id_column else None
    named = named or table.get(options.remembered.get("id_column"))
    others = (table.get(options.target), graphs.column if graphs else None)
    candidates = candidates_in(table, named, others, graphs.of_row if graphs else None)
    edge_table = read_edge_table(source, options, candidates)
    edge_graph = edge_table.get(graphs.column) if graphs else None
    edges = find_ends(edge_table, options, candidates, edge_graph)
    references = [text for text in distinct(edges.ends.ravel())[1] if text]
    column = named or candidates.referred_to(references, edge_table.name, "--id-column")
    is_guessed = table.has_header and options.header is None and not named
    if is_guessed and column in references and column not in candidates.values[column]:
        raise GraphChefError(
            f"The edges name {column!r}, which was taken for a heading of {table.name}. "
            "Give --no-header if its first row is a node, and --header if not."
        )
    return column, edges, edge_graph


def _distinct_nodes(
    table: Table, column: str, graphs: Membership | None, edges: Table
) -> tuple[Array, tuple[LeftOut, ...]]:
    """The rows to keep, and those that have no id or repeat another in full."""
    ids = ids_in(table, column)
    codes, texts = distinct(ids)
    keys = pd.factorize(codes if graphs is None else _pair_keys(graphs.of_row, codes, len(texts)))[0]
    first = np.unique(keys, return_index=True)[1][keys]
    repeats = np.flatnonzero((first != np.arange(len(table))) & (ids != ""))
    for name in (name for name in table.names if name != column):
        if len(differing := repeats[table.cells(name)[repeats] != table.cells(name)[first[repeats]]]):
            row = differing[0]
            raise GraphChefError(
                f"The id {ids[row]!r} is on {table.place(first[row])} and again on {table.unit} "
                f"{table.lines[row]:,}, with another {name!r}. Give each node one row, name another "
                f"--id-column, or, for many graphs, give {edges.name} the --graph-id column too."
            )
    reasons = {row: f"it repeats {table.unit} {table.lines[first[row]]:,}" for row in repeats.tolist()}
    reasons |= dict.fromkeys(np.flatnonzero(ids == "").tolist(), f"its {column!r} is empty")
    left_out = tuple(LeftOut(row, ids[row], "", reasons[row]) for row in sorted(reasons))
    return np.delete(np.arange(len(table)), list(reasons)), left_out


def _pair_keys(graph: Array, code: Array, n_codes: int) -> Array:
    return np.where((graph < 0) | (code < 0), -1, graph.astype(np.int64) * n_codes + code)


def _network_of_nodes(
    table: Table,
    column: str,
    graphs: Membership | None,
    edges: EdgeTable,
    edge_graph: str | None,
    options: Options,
) -> _Network:
    ids = ids_in(table, column)
    codes, texts = distinct(ids)
    pairs = look_up(edges.ends.ravel(), texts, edges.table.name).reshape(-1, 2).T
    if graphs and edge_graph:
        graph = look_up(edges.table.cells(edge_graph), graphs.ids, edges.table.name)
        nodes = pd.Index(_pair_keys(graphs.of_row, codes, len(texts)))
        pairs = nodes.get_indexer(pd.Index(_pair_keys(graph, pairs, len(texts)).ravel())).reshape(2, -1)
    reading = {"format": "nodes"} | ({} if column == INDEX else {"id_column": column})
    notes = table.notes
    if options.id_column is None and "id_column" not in options.remembered:
        shown = "unnamed first column" if column == INDEX else f"column {column!r}"
        notes += (f"The edges refer to the {shown}; --id-column names another.",)
    others = [name for name in edges.table.names if name not in (edges.source, edges.target, edge_graph)]
    return _Network(table.name, ids, graphs, edges, pairs, others, reading, notes)


def _nodes_of_edges(edges: EdgeTable, graphs: Membership | None) -> tuple[Array, Membership | None, Array]:
    cells = edges.ends.ravel()
    cells = ids_in(Table(edges.table.name, {"end": cells}, np.zeros(0)), "end")
    codes, texts = distinct(cells)
    graph = np.zeros(len(codes), np.int32) if graphs is None else np.repeat(graphs.of_row, 2)
    filled, node = cells != "", np.full(len(codes), -1)
    node[filled], keys = pd.factorize(_pair_keys(graph, codes, len(texts))[filled])
    of_nodes = graphs and replace(graphs, of_row=keys // len(texts))
    return np.array(texts, dtype=object)[keys % len(texts)], of_nodes, node.reshape(-1, 2).T


def _build(
    network: _Network, labelling: Labelling, features: Features, options: Options, *, is_graph_task: bool
) -> Graphs:
    edges, graphs = network.edges, network.graphs
    rows, dropped = _whole_edges(network)
    pairs, columns = network.pairs[:, rows], edge_columns(edges.table, network.others, options).take(rows)
    directed = options.with_remembered_direction().directed
    reading = {**network.reading, **labelling.reading, **features.reading}
    notes = [*network.notes, *edges.table.notes, *edges.notes]
    if edges.table.has_header:
        reading |= {"from_column": edges.source, "to_column": edges.target}
    if graphs:
        reading["graph_id"] = graphs.column
        kind = "graphs" if is_graph_task else "nodes"
        notes.append(f"The column {graphs.column!r} divides the rows into graphs; the {kind} are classified.")
    notes += [*labelling.notes, *features.notes, *columns.notes, *dropped]
    if directed is None and not options.remembered:
        notes.append("Edges are read as undirected. With --directed, in and out are separate relations.")
    built = build_graphs(
        name=_dataset_name(network.name),
        n_nodes=len(network.node_ids),
        edges=pairs,
        directed=bool(directed),
        labels=labelling.labels,
        classes=labelling.classes,
        node_graph=graphs.of_row if graphs else None,
        n_graphs=len(graphs.ids) if graphs else None,
        task="graph" if is_graph_task else "node",
        columns=features.columns,
        edge_columns=columns.typed,
        edge_type=columns.typed[0].name if columns.typed else None,
        ids=np.array(graphs.ids, dtype=object) if graphs and is_graph_task else None,
        node_ids=network.node_ids,
        given_split=labelling.given_split,
        notes=notes,
        groups=labelling.groups,
        positive=labelling.positive,
        reading=reading,
        spare=features.spare,
    )
    passed_over = None if options.from_column or options.to_column else tuple(network.others)
    return replace(
        built, listed=Listed(pairs.astype(np.int32), columns.written, directed is not False, passed_over)
    )


def _dataset_name(file_name: str) -> str:
    return file_name.removesuffix(".gz").rsplit(".", 1)[0] or file_name


def _whole_edges(network: _Network) -> tuple[Array, list[str]]:
    """The rows that join two nodes of one graph, and a note. Any other row is warned of or refused."""
    table, pairs = network.edges.table, network.pairs
    is_whole = (pairs >= 0).all(axis=0)
    if network.graphs:
        sides = network.graphs.of_row[pairs]
        if (crossing := is_whole & (sides[0] != sides[1])).any():
            one, other = (network.graphs.ids[side] for side in sides[:, crossing.argmax()])
            raise GraphChefError(
                f"The edge on {table.place(crossing.argmax())} joins the graphs {one!r} and {other!r}. "
                "Keep each edge inside one graph."
            )
    if not (n_broken := int((~is_whole).sum())):
        return np.flatnonzero(is_whole), []
    unknown = distinct(network.edges.ends[(pairs < 0).T])[1]
    problem = (
        f"{n_broken:,} of the {len(table):,} edges, from {table.place(is_whole.argmin())} on, have an "
        f"end that is empty or no node of {network.name}: {listing(unknown, most=5)}"
    )
    if 2 * n_broken > len(table):
        raise GraphChefError(f"{problem}. Add rows for those nodes, or name another --id-column.")
    warn(f"{problem}. These edges are dropped; add rows for those nodes to keep them.")
    return np.flatnonzero(is_whole), [f"Edges to unknown nodes dropped: {n_broken:,}."]
