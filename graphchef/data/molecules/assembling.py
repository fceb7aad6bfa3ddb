"""A table with a column of SMILES as `Graphs`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from graphchef import progress
from graphchef.arrays import Array
from graphchef.data import remembering
from graphchef.data.build import build_graphs
from graphchef.data.graphs import Graphs, LeftOut
from graphchef.data.molecules.atoms import BOND, FEATURES, Atoms, feature_called
from graphchef.data.molecules.ids import id_column_of, row_ids
from graphchef.data.molecules.parsing import Unreadable, canonical, chem, from_smiles, quietly
from graphchef.data.molecules.repeats import USUAL_TARGETS, benchmark_of, group_repeats
from graphchef.data.options import Options
from graphchef.data.readers.archives import plain_name
from graphchef.data.tables.cells import MISSING
from graphchef.data.tables.labels import read_labels
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, listing

NO_EDGE_TYPE = "none"
DEFAULT_EDGE_TYPE = NO_EDGE_TYPE  # measured by benchmarks/molecule_features.py


@dataclass
class _Parsed:
    atoms: Atoms = field(default_factory=Atoms)
    rows: list[int] = field(default_factory=list)
    identities: list[int] = field(default_factory=list)  # per molecule; equal for repeats
    reasons: dict[int, str] = field(default_factory=dict)  # by row, for those that are no molecule


def assemble(
    table: Table, smiles: Array, column: str | None, options: Options, faults: Mapping[int, str] | None = None
) -> Graphs:
    """`smiles` has a cell per row, from `column` if it is the table's. `faults` say why some are empty."""
    chem()
    edge_type = _edge_type(options)
    options, dropped = _ignored_features(table, options)
    if (benchmark := benchmark_of(smiles)) and options.target is None and not options.remembered:
        options = replace(options, target=table.get(USUAL_TARGETS.get(benchmark)))
    id_column = id_column_of(table, column, options)
    labelling = read_labels(table, options, reserved=[name for name in (column, id_column) if name])
    taken = {column, *labelling.used, *map(table.get, options.ignore)}
    ids = row_ids(table, id_column)
    parsed = _parse(table, smiles, faults or {})
    rows, atoms = np.array(parsed.rows), parsed.atoms
    groups, repeats = group_repeats(
        np.array(parsed.identities),
        labelling.labels[rows],
        None if labelling.groups is None else labelling.groups[rows],
        benchmark,
    )
    notes = [*table.notes, *_column_notes(table, column, id_column, taken, options), *labelling.notes]
    graphs = build_graphs(
        name=benchmark or plain_name(Path(table.name)),
        n_nodes=sum(atoms.sizes),
        edges=atoms.edges,
        directed=False,
        labels=labelling.labels[rows],
        classes=labelling.classes,
        node_graph=atoms.node_graph,
        n_graphs=len(rows),
        task="graph",
        columns=[each for each in atoms.columns() if each.name not in dropped],
        edge_columns=[atoms.bond_column()],
        edge_type=edge_type,
        ids=ids[rows],
        node_ids=atoms.node_ids,
        given_split=None if labelling.given_split is None else labelling.given_split[rows],
        notes=[*notes, *repeats],
    )
    return replace(
        graphs,
        rows=rows if parsed.reasons else None,
        left_out=tuple(LeftOut(row, str(ids[row]), smiles[row], why) for row, why in parsed.reasons.items()),
        smiles=smiles[rows],
        groups=groups,
        positive=labelling.positive,
        reading={**labelling.reading, **_named_columns(table, smiles=column, id_column=id_column)},
    )


def _named_columns(table: Table, **columns: str | None) -> dict[str, str]:
    """Positions, which stand in for a header, say nothing about the next file."""
    return {option: name for option, name in columns.items() if name and table.has_header}


def _edge_type(options: Options) -> str | None:
    if options.directed or options.task == "node":
        raise GraphChefError(
            "Molecules are undirected graphs with one class each. "
            "Leave out --directed and --task, or use a recipe that was cooked from molecules."
        )
    chosen = (options.edge_type or DEFAULT_EDGE_TYPE).lower()
    if chosen not in (BOND, NO_EDGE_TYPE):
        raise GraphChefError(
            f"Molecules have no edge type {options.edge_type!r}. Give --edge-type {BOND} or {NO_EDGE_TYPE}."
        )
    return None if chosen == NO_EDGE_TYPE else BOND


def _ignored_features(table: Table, options: Options) -> tuple[Options, set[str | None]]:
    """`options` with only the table's columns to ignore, and the atom features to ignore."""
    if unknown := [name for name in options.ignore if not feature_called(name) and not table.get(name)]:
        raise GraphChefError(
            f"There is no {listing(unknown)} to --ignore. The atom features are {listing(FEATURES)}, and "
            f"{table.name} has the columns {listing(table.names)}."
        )
    columns = tuple(name for name in options.ignore if not feature_called(name))
    return replace(options, ignore=columns), set(map(feature_called, options.ignore))


def _parse(table: Table, smiles: Array, faults: Mapping[int, str]) -> _Parsed:
    parsed, numbers = _Parsed(), dict[str, int]()
    with quietly(), progress.bar("Reading molecules", len(smiles)) as advance:
        for row, text in enumerate(smiles):
            advance(1)
            try:
                molecule = from_smiles("" if text in MISSING else text)
            except Unreadable as fault:
                parsed.reasons[row] = faults.get(row) or str(fault)
                continue
            parsed.atoms.add(molecule)
            parsed.rows.append(row)
            parsed.identities.append(numbers.setdefault(canonical(molecule), len(numbers)))
    if not parsed.rows:
        raise GraphChefError(
            f"No molecule could be read; on {table.place(0)}, {parsed.reasons[0]}. "
            "Correct the structures, or name their column with --smiles."
        )
    return parsed


def _column_notes(
    table: Table, column: str | None, id_column: str | None, taken: set[str | None], options: Options
) -> list[str]:
    notes = []
    if column and options.smiles is None and len(table.names) > 1:
        notes.append(f"Took {column!r} as the structures; --smiles names another.")
    if id_column and options.id_column is None:
        notes.append(f"Took {id_column!r} as the ids; --id-column names another.")
    unused = [name for name in table.names if name not in (*taken, id_column)]
    if unused and not remembering.is_for_recipe(options.remembered):
        notes.append(f"A recipe sees only atoms and bonds, so these columns are not used: {listing(unused)}.")
    return notes
