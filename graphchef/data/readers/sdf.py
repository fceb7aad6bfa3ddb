"""SDF files: mol blocks, each followed by its properties.

RDKit parses the blocks. Its file readers are passed over, since they lose a bad record's name and properties.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from graphchef import progress
from graphchef.arrays import Array
from graphchef.data.graphs import Graphs
from graphchef.data.molecules.assembling import assemble
from graphchef.data.molecules.parsing import Unreadable, chem, quietly, smiles_of_block
from graphchef.data.options import Options
from graphchef.data.readers.molecules import read_molecule_table
from graphchef.data.readers.texts import read_text, with_reading
from graphchef.data.tables import limits
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, warn

TITLE = "title"
_END_OF_RECORD = re.compile(r"^\$\$\$\$[ \t]*(?:\n|\Z)", re.MULTILINE)
_END_OF_BLOCK = re.compile(r"^M +END[ \t]*$", re.MULTILINE)
_COUNTS = re.compile(r"^[ 0-9]{6,}[Vv][23]000[ \t]*$", re.MULTILINE)
_PROPERTY = re.compile(r">[^<]*<(.*)>.*")


@dataclass(frozen=True)
class _Record:
    line: int
    block: str
    title: str
    properties: dict[str, str]
    fault: str | None


def read_sdf(path: Path, options: Options) -> Graphs:
    chem()
    text, notes = read_text(path, options)
    if not _END_OF_BLOCK.search(text):
        raise GraphChefError(f"{path.name} has no line 'M  END', so it is no SDF file. Save it as one.")
    records = list(_records(path.name, text))
    del text
    table = with_reading(_table(path.name, records), options, notes)
    if options.smiles is not None:
        return read_molecule_table(table, options)
    smiles, faults = _structures(records)
    return assemble(table, smiles, None, options, faults)


def _records(name: str, text: str) -> Iterator[_Record]:
    pieces, line = _END_OF_RECORD.split(text), 1
    if len(pieces) > 1 and pieces[-1].strip():
        warn(f"{name} does not end with $$$$. Check that it is not cut short.")
    for piece in pieces:
        if piece.strip():
            yield _record(line, piece)
        line += piece.count("\n") + 1


def _record(line: int, text: str) -> _Record:
    end = _END_OF_BLOCK.search(text)
    block, rest = (text[: end.end()], text[end.end() :]) if end else (text, text)
    if counts := _COUNTS.search(block):
        # Exactly three lines stand above the counts, but editors add and strip blank ones.
        above = block[: counts.start()].split("\n")[:-1]
        title = next(iter(above[-3:]), "") if len(above) >= 3 else ""
        block = "\n\n\n" + block[counts.start() :]
    else:
        title = block.partition("\n")[0]
    fault = None if end else "its mol block does not end with 'M  END'"
    if end and _END_OF_BLOCK.search(rest):
        fault = "it holds two mol blocks, with no $$$$ between them"
    return _Record(line, block + "\n", title.strip(), _properties(rest), fault)


def _properties(text: str) -> dict[str, str]:
    """A value ends at a blank line or the next heading, so it may itself begin with >, as in >10000."""
    found: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in text.split("\n"):
        if heading := _PROPERTY.fullmatch(line):
            lines = found.setdefault(heading[1].strip(), [])
        elif line.strip():
            lines.append(line.strip())
        else:
            lines = []
    return {name: " ".join(dict.fromkeys(lines)) for name, lines in found.items()}


def _table(name: str, records: list[_Record]) -> Table:
    keys = dict.fromkeys(key for record in records for key in record.properties)
    limits.check_shape(name, len(records), len(keys))
    columns = {key: [record.properties.get(key, "") for record in records] for key in keys}
    if any(record.title for record in records):
        is_taken = TITLE in map(str.lower, keys)
        columns[f"mol {TITLE}" if is_taken else TITLE] = [record.title for record in records]
    return replace(Table.of(name, columns), lines=np.array([record.line for record in records]))


def _structures(records: list[_Record]) -> tuple[Array, dict[int, str]]:
    """Each record's SMILES, so that it becomes the same graph as that would, and why a record has none."""
    smiles, faults = np.full(len(records), "", object), {}
    with quietly(), progress.bar("Reading mol blocks", len(records)) as advance:
        for row, record in enumerate(records):
            try:
                if record.fault:
                    raise Unreadable(record.fault)
                smiles[row] = smiles_of_block(record.block)
            except Unreadable as fault:
                faults[row] = str(fault)
            advance(1)
    return smiles, faults
