"""Data that was loaded without a recipe's help, brought to the form that the recipe knows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from graphchef.data.absent import with_absent_as_missing
from graphchef.data.build import with_edge_type
from graphchef.data.edges import simplify
from graphchef.data.encoding import Encoding, Feature
from graphchef.data.graphs import UNLABELLED, Column, Graphs, Listed
from graphchef.data.names import key_of, matching
from graphchef.data.remembering import GUESSED_TARGET, NO_TARGET, SPARSE_COLUMNS
from graphchef.errors import GraphChefError


def conform(graphs: Graphs, encoding: Encoding) -> Graphs:
    """What cannot be brought to that form is left as it is, for `Encoding.check` to refuse."""
    graphs = _with_features(graphs, encoding)
    if SPARSE_COLUMNS in graphs.reading:
        graphs = with_absent_as_missing(graphs, encoding)
    if graphs.listed is not None:
        graphs = _with_relations(graphs, graphs.listed, encoding)
    elif encoding.edge_types:
        graphs = _with_edge_column(graphs, encoding.edge_types.name)
    return _without_wrong_guess(graphs, dict(encoding.reading).get("target"))


def _named(columns: tuple[Column, ...], name: str) -> Column | None:
    by_name = {column.name: column for column in columns}
    return by_name.get(matching(name, by_name) or name)


def _with_features(graphs: Graphs, encoding: Encoding) -> Graphs:
    columns = {column.name: column for column in graphs.columns}
    spare = {column.name: column for column in graphs.spare}
    changed = {}
    for feature in encoding.features:
        if (name := matching(feature.name, columns.keys() | spare.keys() if spare else columns)) is None:
            continue
        is_number = name in columns and columns[name].categories is None and feature.kind != "categorical"
        if name in spare and not is_number:
            changed[feature.name] = _reread(graphs.name, spare[name], feature, encoding)
        elif name != feature.name:
            changed[feature.name] = replace(columns[name], name=feature.name)
    return replace(graphs, columns=tuple((columns | changed).values())) if changed else graphs


def _reread(name: str, written: Column, feature: Feature, encoding: Encoding) -> Column:
    from graphchef.data.tables.features import read_as
    from graphchef.data.tables.kinds import Profile
    from graphchef.data.tables.table import Table

    cells = np.array(written.categories, dtype=object)[written.values]
    table = Table(name, {written.name: cells}, np.arange(1, len(cells) + 1), unit="row")
    profile = Profile(table, written.name, dict(encoding.reading).get("decimal"))
    return read_as(profile, feature.name, feature.kind, feature.categories)


def _with_edge_column(graphs: Graphs, name: str) -> Graphs:
    own = _named(graphs.edge_columns, name)
    if own is None or (own.name == name and own.categories is not None):
        return graphs
    columns = tuple(replace(own, name=name) if column is own else column for column in graphs.edge_columns)
    return with_edge_type(replace(graphs, edge_columns=columns), name)


def _with_relations(graphs: Graphs, listed: Listed, encoding: Encoding) -> Graphs:
    """The edges afresh from their table, with the recipe's direction and edge type."""
    directed = encoding.directed and listed.may_direct
    is_reversed = _has_ends_reversed(graphs, listed, encoding) and directed
    if not encoding.edge_types and not is_reversed and (graphs.directed or not directed):
        return graphs
    typed: tuple[Column, ...] = ()
    if encoding.edge_types and (written := _named(listed.columns, encoding.edge_types.name)):
        typed = (_reread(graphs.name, written, encoding.edge_types, encoding),)
    ends = listed.edges[::-1] if is_reversed else listed.edges
    edges, typed, _ = simplify(ends, graphs.n_nodes, directed=directed, columns=typed)
    return replace(
        graphs, edges=edges, directed=directed, edge_columns=typed, edge_type=typed[0].name if typed else None
    )


def _has_ends_reversed(graphs: Graphs, listed: Listed, encoding: Encoding) -> bool:
    """Whether the reader guessed the recipe's two columns the wrong way round. Other columns are refused."""
    known = dict(encoding.reading)
    if listed.passed_over is None or "from_column" not in known:
        return False
    if set(_ends(known)) <= {*map(key_of, listed.passed_over), *_ends(graphs.reading)} and set(
        _ends(known)
    ) != set(_ends(graphs.reading)):
        raise GraphChefError(
            f"The recipe's edges go from {known['from_column']!r} to {known.get('to_column')!r}, but "
            f"{graphs.name} was loaded with other columns. Load it with from_column and to_column."
        )
    return _ends(graphs.reading)[::-1] == _ends(known)


def _ends(reading: Mapping[str, str]) -> tuple[str, str]:
    return key_of(reading.get("from_column", "")), key_of(reading.get("to_column", ""))


def _without_wrong_guess(graphs: Graphs, target: str | None) -> Graphs:
    """Scores against a column that only looked like the target would mean nothing."""
    guess = graphs.reading.get(GUESSED_TARGET)
    if guess is None or target is None or key_of(guess) == key_of(target) or not graphs.classes:
        return graphs
    why = f"The recipe's target is {target!r}, but {graphs.name} was loaded with {guess!r}. Name the target."
    labels = np.full(len(graphs), UNLABELLED, np.int32)
    return replace(
        graphs, labels=labels, classes=(), positive=None, reading={**graphs.reading, NO_TARGET: why}
    )
