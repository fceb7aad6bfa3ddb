"""How raw columns and edges become a recipe's features and relations."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse

from graphchef.arrays import Array, Sparse
from graphchef.data.edges import count_one_way
from graphchef.data.graphs import Column, Graphs, natural_order
from graphchef.data.remembering import GUESSED_DIRECTION, LOST_DIRECTION, PASSING, SPARSE_COLUMNS
from graphchef.errors import GraphChefError, listing, warn

Kind = Literal["numeric", "boolean", "categorical"]
Direction = Literal["in", "out"]
UNSEEN = -1.0
FEW_ROWS = 100


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Kind
    categories: tuple[str, ...] = ()
    complete: bool = False  # no value was missing in the training data


@dataclass(frozen=True)
class Relation:
    """Which neighbours are meant. An "in" neighbour has an edge that points at the node."""

    direction: Direction | None = None
    edge_type: str | None = None


ALL_NEIGHBOURS = Relation()


@dataclass(frozen=True)
class Encoding:
    """What the training data looked like, so that new data is read the same way."""

    features: tuple[Feature, ...] = ()
    directed: bool = False
    edge_types: Feature | None = None  # the edge column that separates relations
    unnamed_columns: int = 0  # how many columns x0, x1, ... there were, if any of them is a feature
    reading: tuple[
        tuple[str, str], ...
    ] = ()  # `Graphs.reading` in order of key, so that equal ones compare equal

    @classmethod
    def fit(cls, graphs: Graphs) -> Encoding:
        """Every column that varies in `graphs` becomes a feature."""
        varying = [column for column in graphs.columns if _varies(column.values)]
        typed = None if graphs.edge_type is None else _edge_column(graphs, graphs.edge_type)
        is_counted = (
            _count_unnamed(tuple(varying)) and not graphs.spare
        )  # a table's x0 is a name like any other
        return cls(
            features=tuple(_feature_of(column) for column in varying),
            directed=_is_directed(graphs, typed),
            edge_types=_feature_of(typed) if typed else None,
            unnamed_columns=_count_unnamed(graphs.columns) if is_counted else 0,
            reading=tuple(sorted(pair for pair in graphs.reading.items() if pair[0] not in PASSING)),
        )

    @cached_property
    def relations(self) -> tuple[Relation, ...]:
        """All neighbours first, then each direction, edge type, or pair of the two."""
        directions: tuple[Direction | None, ...] = ("in", "out") if self.directed else (None,)
        types = self.edge_types.categories if self.edge_types else (None,)
        each = (Relation(direction, edge_type) for direction in directions for edge_type in types)
        return tuple(dict.fromkeys((ALL_NEIGHBOURS, *each)))

    @cached_property
    def positions(self) -> dict[str, int]:
        return {feature.name: position for position, feature in enumerate(self.features)}

    def feature(self, name: str) -> Feature:
        return self.features[self.positions[name]]

    def values(self, graphs: Graphs) -> list[Array]:
        """Each feature's value per node: NaN where missing; a category is its position, or UNSEEN."""
        columns = {column.name: column for column in graphs.columns}
        if absent := [feature.name for feature in self.features if feature.name not in columns]:
            raise GraphChefError(
                f"The recipe needs the node features {listing(absent)}, but {graphs.name} has "
                f"{listing(dict.fromkeys(each.name for each in (*graphs.spare, *graphs.columns)))}. "
                "Give it data like that it was cooked from."
            )
        if self.unnamed_columns and (found := _count_unnamed(graphs.columns)) != self.unnamed_columns:
            raise GraphChefError(
                f"The recipe needs {self.unnamed_columns:,} unnamed node features, but {graphs.name} has "
                f"{found:,}. Give it data like that it was cooked from."
            )
        return [_values_of(feature, columns[feature.name]) for feature in self.features]

    def check(self, graphs: Graphs, asked: Collection[str] = ()) -> None:
        """Refuse new data that does not fit, and warn of what the training data never showed.

        `asked` are the features that some tree asks about. A gap in any other changes nothing.
        """
        for feature, values in zip(self.features, self.values(graphs), strict=True):
            if feature.name in asked:
                _warn_of_gaps(feature, values, graphs)
            if feature.kind == "boolean" and not _is_boolean(values):
                warn(
                    f"The training data had only 0 and 1 for {feature.name!r}; a value over 0.5 counts as 1."
                )
        self._check_direction(graphs)
        self._check_categories(graphs)

    def _check_direction(self, graphs: Graphs) -> None:
        if self.directed and LOST_DIRECTION in graphs.reading:
            raise GraphChefError(
                f"The recipe is for directed edges, but {graphs.name} was loaded without their direction. "
                "Load it with directed=True, or give the recipe its path."
            )
        is_exact = GUESSED_DIRECTION in graphs.reading  # undirected only if every edge had its reverse
        if self.directed and not graphs.directed and graphs.edges.size and not is_exact:
            warn(
                f"The recipe is for directed edges, but {graphs.name} is undirected; each counts both ways. "
                "If they have a direction, load them with directed=True."
            )

    def _check_categories(self, graphs: Graphs) -> None:
        columns = {column.name: column for column in graphs.columns}
        pairs = [(feature, columns[feature.name]) for feature in self.features]
        if self.edge_types:
            pairs.append((self.edge_types, _edge_column(graphs, self.edge_types.name)))
        for feature, column in pairs:
            unseen = [name for name in _categories_in(column) if name not in feature.categories]
            is_foreign = len(unseen) > 1 and not set(feature.categories) & set(column.categories or ())
            # A few rows of a table may all be new. Codes in a file without names are another dataset's.
            is_table = bool(graphs.spare) or (
                "target" in dict(self.reading) and SPARSE_COLUMNS not in graphs.reading
            )
            if is_foreign and not (is_table and (column.values >= 0).sum() <= FEW_ROWS):
                raise GraphChefError(
                    f"The recipe knows {feature.name!r} as {listing(feature.categories)}, but {graphs.name} "
                    f"has {listing(unseen)}. Give it data like that it was cooked from."
                )
            if unseen:
                warn(
                    f"The training data had no {feature.name!r} of {listing(unseen)}; "
                    "such a value matches no category that the recipe asks about."
                )

    def edges_of(self, graphs: Graphs, relation: Relation) -> Array:
        """The columns of `graphs.edges` that have the relation's type."""
        if relation.edge_type is None or not self.edge_types:
            return np.arange(graphs.edges.shape[1])
        column = _edge_column(graphs, self.edge_types.name)
        codes = [code for code, name in enumerate(column.categories or ()) if name == relation.edge_type]
        return np.flatnonzero(np.isin(column.values, codes))

    def adjacency(self, graphs: Graphs, relation: Relation) -> Sparse:
        """Nodes x nodes, with a 1 where the column is a neighbour of the row under `relation`."""
        edges = (
            graphs.edges if relation.edge_type is None else graphs.edges[:, self.edges_of(graphs, relation)]
        )
        shape = (graphs.n_nodes, graphs.n_nodes)
        out = sparse.csr_array((np.ones(edges.shape[1], bool), (edges[0], edges[1])), shape=shape)
        if relation.direction is None or not graphs.directed:
            return (out + out.T).tocsr().astype(np.int32)
        return (out if relation.direction == "out" else out.T.tocsr()).astype(np.int32)


def _is_directed(graphs: Graphs, typed: Column | None) -> bool:
    """A guessed direction is guessed anew, since the reader saw the test graphs too."""
    if graphs.directed and GUESSED_DIRECTION in graphs.reading:
        return count_one_way(graphs.edges, graphs.n_nodes, typed.values if typed else None) > 0
    return graphs.directed


def _warn_of_gaps(feature: Feature, values: Array, graphs: Graphs) -> None:
    if not (n_missing := int(np.isnan(values).sum())):
        return
    if n_missing == len(values) and SPARSE_COLUMNS in graphs.reading:
        warn(
            f"No node of {graphs.name} has {feature.name!r}, which the recipe asks about; "
            "it counts as missing."
        )
    elif feature.complete:
        fate = "matches no category" if feature.kind == "categorical" else "is treated like a typical one"
        warn(
            f"The training data had no missing {feature.name!r}, but {graphs.name} has {n_missing:,}; "
            f"such a value {fate}."
        )


def _varies(values: Array) -> bool:
    missing = np.isnan(values)
    return not missing.all() and bool(missing.any() or values.min() < values.max())


def _count_unnamed(columns: tuple[Column, ...]) -> int:
    return sum(re.fullmatch(r"x[0-9]+", column.name) is not None for column in columns)


def _categories_in(column: Column) -> tuple[str, ...]:
    if column.categories is None:
        return ()
    present = (column.categories[code] for code in np.unique(column.values) if code >= 0)
    return tuple(sorted(present, key=natural_order))


def _feature_of(column: Column) -> Feature:
    if column.categories is not None:
        return Feature(column.name, "categorical", _categories_in(column), bool((column.values >= 0).all()))
    kind: Kind = "boolean" if _is_boolean(column.values) else "numeric"
    return Feature(column.name, kind, complete=not np.isnan(column.values).any())


def _is_boolean(values: Array) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def _values_of(feature: Feature, column: Column) -> Array:
    if (feature.kind == "categorical") != (column.categories is not None):
        found = "numeric" if column.categories is None else "categorical"
        raise GraphChefError(
            f"The recipe needs {feature.name!r} to be {feature.kind}, but it is {found} here. "
            "Give it data like that it was cooked from."
        )
    if column.categories is None:
        return column.values
    position = {name: index for index, name in enumerate(feature.categories)}
    recoded = np.array([*(position.get(name, UNSEEN) for name in column.categories), np.nan], dtype=float)
    return recoded[column.values]


def _edge_column(graphs: Graphs, name: str) -> Column:
    for column in graphs.edge_columns:
        if column.name == name and column.categories is not None:
            return column
    if graphs.edges.shape[1] == 0:
        return Column(name, np.zeros(0, np.int32), ())
    raise GraphChefError(
        f"Edges are told apart by {name!r}, but the edge types in {graphs.name} are "
        f"{listing(column.name for column in graphs.edge_columns)}. Give data whose edges have it."
    )
