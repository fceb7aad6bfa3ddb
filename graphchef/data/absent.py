"""Features that new networkx graphs lack: there, a column exists only if some node has a value for it."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from graphchef.data.columns import categorical
from graphchef.data.encoding import Encoding, Feature
from graphchef.data.graphs import Column, Graphs


def with_absent_as_missing(graphs: Graphs, encoding: Encoding) -> Graphs:
    """Data with none of the features that every training node had is left as it is, to be refused."""
    columns = {column.name: column for column in graphs.columns}
    complete = {feature.name for feature in encoding.features if feature.complete}
    if graphs.n_nodes and complete and not complete & columns.keys():
        return graphs
    # A list that is too short, or an attribute that was taken for the class, is not absent.
    present = {*map(_attribute, columns), graphs.reading.get("target") if graphs.task == "node" else None}
    for feature in encoding.features:
        if feature.name in columns:
            columns[feature.name] = _as_kind(feature, columns[feature.name])
        elif _attribute(feature.name) not in present:
            columns[feature.name] = _missing(feature, graphs.n_nodes)
    if "x" not in present:
        for name in (f"x{index}" for index in range(encoding.unnamed_columns)):
            columns.setdefault(name, _missing(Feature(name, "numeric"), graphs.n_nodes))
    return _with_edge_types(replace(graphs, columns=tuple(columns.values())), encoding.edge_types)


def _attribute(column: str) -> str:
    """pos for pos[1], and x for x1."""
    return re.sub(r"\[[0-9]+\]$|(?<=^x)[0-9]+$", "", column)


def _missing(feature: Feature, n: int) -> Column:
    if feature.kind == "categorical":
        return Column(feature.name, np.full(n, -1, np.int32), ())
    return Column(feature.name, np.full(n, np.nan))


def _as_kind(feature: Feature, column: Column) -> Column:
    """A few nodes may show only None, or only the numbers, of an attribute that also holds text."""
    if feature.kind != "categorical" or column.categories is not None:
        return column
    coded = categorical(column.name, column.values)
    return coded if set(coded.categories or ()) <= set(feature.categories) else column


def _with_edge_types(graphs: Graphs, types: Feature | None) -> Graphs:
    if types is None or types.complete or any(each.name == types.name for each in graphs.edge_columns):
        return graphs
    return replace(graphs, edge_columns=(*graphs.edge_columns, _missing(types, graphs.edges.shape[1])))
