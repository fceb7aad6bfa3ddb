"""Telling what a table describes: molecules, nodes or edges."""

from __future__ import annotations

from graphchef.data.graphs import Graphs
from graphchef.data.options import OF_FILE, OF_LABELS, Options, TableSource
from graphchef.data.tables.reading import read_table
from graphchef.errors import GraphChefError


def read_tabular(source: TableSource, options: Options, *, is_edge_list: bool = False) -> Graphs:
    from graphchef.data.readers.molecules import read_molecule_table, structure_column

    table = read_table(source, options)
    if structure_column(table, options) is None:
        raise GraphChefError(f"{table.name} has no column of SMILES. Name it with --smiles.")
    options.allow((*OF_FILE, *OF_LABELS, "smiles", "edge_type"), f"the molecules in {table.name}")
    return read_molecule_table(table, options)
