"""Tables of molecules and .smi files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from graphchef.data.graphs import Graphs
from graphchef.data.molecules import smi
from graphchef.data.molecules.assembling import assemble
from graphchef.data.molecules.recognising import are_smiles, is_like_smiles, is_smiles, is_structure_name
from graphchef.data.names import key_of
from graphchef.data.options import Options
from graphchef.data.readers.archives import open_limited
from graphchef.data.readers.failures import decoding
from graphchef.data.readers.texts import read_text, with_reading
from graphchef.data.tables.cells import MISSING
from graphchef.data.tables.reading import read_table
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, listing

_SAMPLE = 200  # cells, spread over the column
_START = 1 << 16  # bytes


def structure_column(table: Table, options: Options) -> str | None:
    """The column of SMILES, judged by its contents; headings only break ties. It needs no RDKit."""
    if options.smiles is not None:
        return table.find(options.smiles, "--smiles")
    if before := table.get(options.remembered.get("smiles")):
        return before
    taken = {table.get(name) for name in (options.target, *options.ignore)}
    found = [name for name in table.names if name not in taken and _holds_smiles(table, name)]
    found = [
        name for name in found if name not in map(table.get, (options.id_column, options.group))
    ] or found
    found = [name for name in found if key_of(name) == "smiles"] or found
    found = [name for name in found if is_structure_name(name)] or found
    if len(found) > 1:
        raise GraphChefError(f"{table.name} has SMILES in {listing(found)}. Choose one with --smiles.")
    return found[0] if found else None


def is_header(cells: Sequence[str]) -> bool | None:
    """For `read_table`: whether a first row heads a table of molecules, or None if it does not show."""
    if any(is_smiles(cell) and (len(cells) == 1 or are_smiles([cell])) for cell in cells):
        return False
    return True if any(map(is_structure_name, cells)) else None


def read_molecule_table(table: Table, options: Options) -> Graphs:
    column = structure_column(table, options)
    if column is None:
        raise GraphChefError(
            f"No column of {table.name} holds SMILES; it has {listing(table.names)}. Name one with --smiles."
        )
    is_guessed = table.has_header and options.header is None and options.smiles is None
    if is_guessed and is_like_smiles(column):
        position, table = table.names.index(column), _header_as_row(table)
        column = table.names[position]
    elif is_guessed and table.separator and not is_structure_name(column) and not options.target:
        note = f"Took the first row of {table.name} for a header; --no-header says otherwise."
        table = replace(table, notes=(*table.notes, note))
    return assemble(table, table.cells(column), column, options)


def is_smi(path: Path) -> bool:
    """Whether a text file is a .smi file in all but name."""
    with decoding(path), open_limited(path) as file:
        start = file.read(_START).replace(b"\0", b"").decode("ascii", errors="ignore")
    return smi.has_spaced_names(smi.filled_lines(start.replace("\r", "\n")))


def read_smi(path: Path, options: Options) -> Graphs:
    text, notes = read_text(path, options)
    lines = smi.filled_lines(text)
    if options.separator or smi.is_delimited(lines):
        return read_molecule_table(read_table(path, options, is_header=is_header), options)
    table = with_reading(smi.smi_table(path.name, lines, options.header), options, notes)
    column = structure_column(table, options) if table.has_header or options.smiles else None
    column = column or table.names[0]
    return assemble(table, table.cells(column), column, options)


def _holds_smiles(table: Table, name: str) -> bool:
    filled = [cell for cell in table.cells(name) if cell not in MISSING]
    sample = filled[:: len(filled) // _SAMPLE + 1]
    if is_structure_name(name) or len(table.names) == 1:
        n_valid = sum(map(is_smiles, sample))
        return key_of(name) == "smiles" or n_valid > (0 if "smiles" in key_of(name) else len(sample) / 2)
    return are_smiles(sample)


def _header_as_row(table: Table) -> Table:
    """A first row such as `CO,methanol` looks like a header until the column is known to hold SMILES."""
    columns = {
        f"column {position}": np.array(["" if name == f"column {position}" else name, *cells], dtype=object)
        for position, (name, cells) in enumerate(table.columns.items(), 1)
    }
    lines = np.array([table.lines[0] - 1, *table.lines])
    note = f"{table.name} has no header, so its first row is data; --header says otherwise."
    return replace(
        table, columns=columns, lines=lines, has_header=False, index=None, notes=(*table.notes, note)
    )
