"""Telling what a table describes: molecules, nodes or edges."""

from __future__ import annotations

from graphchef.data.graphs import Graphs
from graphchef.data.options import OF_EDGES, OF_FILE, OF_LABELS, OF_NETWORK_TABLES, Options, TableSource
from graphchef.data.readers.edge_tables import looks_like_edges, read_edge_table
from graphchef.data.readers.node_tables import read_edge_list, read_node_table
from graphchef.data.tables.reading import read_table
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError

_OF_NETWORKS = (*OF_FILE, *OF_LABELS, *OF_EDGES, *OF_NETWORK_TABLES)


def read_tabular(source: TableSource, options: Options, *, is_edge_list: bool = False) -> Graphs:
    if options.edges is not None:
        options.allow(_OF_NETWORKS, "a node table")
        return read_node_table(_checked(read_table(source, options), options), options.edges, options)
    before = options.remembered.get("format")
    table = _checked(read_edge_table(source, options, None), options)
    is_edge_list = is_edge_list or any((options.from_column, options.to_column)) or before == "edges"
    if before == "nodes":
        raise GraphChefError(
            f"The recipe was cooked from a node table and an edge table. If {table.name} holds the "
            "nodes, add the edges with --edges."
        )
    if not is_edge_list and (molecules := _molecules(table, options)) is not None:
        return molecules
    if not (is_edge_list or looks_like_edges(table) or options.graph_id or options.graph_labels is not None):
        raise GraphChefError(
            f"{table.name} has neither SMILES nor the two ends of edges. For a node table add --edges FILE, "
            "for molecules --smiles COLUMN, and for an edge table --from-column and --to-column."
        )
    options.allow(tuple(set(_OF_NETWORKS) - {"id_column"}), f"the edge table {table.name}")
    return read_edge_list(table, options)


def _checked(table: Table, options: Options) -> Table:
    if table.separator is not None:
        options.allow((*set(_OF_NETWORKS) - {"sheet"}, "smiles"), f"the text file {table.name}")
    elif options.edges is None and options.graph_labels is None:
        options.allow((*set(_OF_NETWORKS) - {"separator", "text_encoding"}, "smiles"), table.name)
    return table


def _molecules(table: Table, options: Options) -> Graphs | None:
    from graphchef.data.readers.molecules import read_molecule_table, structure_column

    if structure_column(table, options) is None:
        return None
    options.allow((*OF_FILE, *OF_LABELS, "smiles", "edge_type"), f"the molecules in {table.name}")
    return read_molecule_table(table, options)
