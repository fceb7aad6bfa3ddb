"""`Graphs`, the one dataset type."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy import sparse

from graphchef.arrays import Array, Sparse, members
from graphchef.data.remembering import BAD_LABELS, NO_TARGET
from graphchef.errors import GraphChefError

Task = Literal["graph", "node"]
UNLABELLED = -1
TRAIN, VALIDATION, TEST, UNUSED = 0, 1, 2, -1
PER_INSTANCE = ("given_split", "rows", "smiles", "groups")  # optional fields of `Graphs`


@dataclass(frozen=True, eq=False)
class Column:
    """One named value per node or per edge.

    A numeric column (`categories` is None) holds floats, NaN where missing; booleans are 0 and 1.
    A categorical column holds positions in `categories`, -1 where missing.
    """

    name: str
    values: Array
    categories: tuple[str, ...] | None = None

    def take(self, rows: Array) -> Column:
        return replace(self, values=self.values[rows])

    def names(self, missing: str) -> list[str]:
        """Each value's category, in a categorical column."""
        known = (*(self.categories or ()), missing)
        return [known[code] for code in self.values]


@dataclass(frozen=True, eq=False)
class Truth:
    """What really decides each instance's class. An instance with an empty row is not scored."""

    nodes: Sparse  # instances x nodes, boolean
    edges: Sparse  # instances x edges, boolean


@dataclass(frozen=True, eq=False)
class Listed:
    """An edge table's rows as they stand, for a recipe that needs a direction or type that was not read."""

    edges: Array  # 2 x rows
    columns: tuple[Column, ...]  # as text, like `Graphs.spare`
    may_direct: bool  # False if the user said that the edges have no direction
    # If the reader chose the columns of the two ends, the names of the others. None if the user did.
    passed_over: tuple[str, ...] | None = None


@dataclass(frozen=True)
class LeftOut:
    """An input row that became no instance."""

    row: int  # from 0, among the input's rows
    id: str
    text: str  # what could not be read, such as a SMILES
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Graphs:
    """Graphs with named columns, and the *instances* to classify: the graphs, or their nodes.

    Get one from `graphchef.load`. `len(graphs)` counts the instances and `graphs[indices]` selects some.
    Selecting nodes keeps the whole graph around them, so only the other nodes' labels are hidden.
    """

    name: str
    n_graphs: int
    node_graph: Array  # per node
    edges: Array  # 2 x rows; no self-loops; an undirected edge stands once, lower node first
    directed: bool
    targets: Array | None  # the node of each instance; None when the graphs are the instances
    labels: Array  # per instance: a position in `classes`, or UNLABELLED
    classes: tuple[str, ...]
    ids: Array  # per instance: what the input calls it
    node_ids: Array  # per node, likewise
    columns: tuple[Column, ...] = ()
    edge_columns: tuple[Column, ...] = ()  # two rows of `edges` join the same nodes only if these differ
    edge_type: str | None = None  # the edge column whose categories are separate relations
    given_split: Array | None = None  # per instance: TRAIN, VALIDATION, TEST or UNUSED
    truth: Truth | None = None
    notes: tuple[str, ...] = ()  # what the reader changed or guessed
    rows: Array | None = None  # per instance: its row in the input table, from 0; None if none was left out
    left_out: tuple[LeftOut, ...] = ()
    smiles: Array | None = None  # per instance, as the input has it; its atoms are in the order of the nodes
    groups: Array | None = None  # per instance: a number. Equal ones stay on one side of a split.
    positive: str | None = None  # the class that the user cares about
    reading: Mapping[str, str] = field(default_factory=dict)  # how it was read, for a recipe to remember
    # Per node, a table's columns as text, features or not. A few new rows may look unlike the training data,
    # so a recipe reads its features from these. Nothing is fitted to them.
    spare: tuple[Column, ...] = ()
    listed: Listed | None = None

    @property
    def skipped(self) -> int:
        return len(self.left_out)

    @property
    def input_rows(self) -> Array:
        """Each instance's row in the input, where rows that were left out count too."""
        return self.rows if self.rows is not None and self.left_out else np.arange(len(self))

    @property
    def task(self) -> Task:
        return "graph" if self.targets is None else "node"

    @property
    def n_nodes(self) -> int:
        return len(self.node_graph)

    @cached_property
    def n_edges(self) -> int:
        """Distinct edges; an undirected one counts once."""
        if not self.edge_columns:
            return int(self.edges.shape[1])
        return len(np.unique(self.edges[0].astype(np.int64) * self.n_nodes + self.edges[1]))

    @property
    def shape(self) -> tuple[int]:
        """With `__len__` and `__getitem__`, this lets scikit-learn's splitters take a `Graphs`."""
        return (len(self),)

    @property
    def y(self) -> Array:
        """Each instance's class as `Recipe.predict` gives it (see `class_values`); None if unlabelled."""
        values = class_values(self.classes)
        if (self.labels == UNLABELLED).any():
            values = np.array([*values.tolist(), None], dtype=object)
        return values[self.labels]

    @property
    def class_counts(self) -> Array:
        return np.bincount(self.labels[self.labels != UNLABELLED], minlength=len(self.classes))

    @cached_property
    def readout(self) -> Sparse:
        """Instances x nodes: the nodes whose states the decoder sees."""
        nodes = np.arange(self.n_nodes) if self.targets is None else self.targets
        rows = self.node_graph if self.targets is None else np.arange(len(self))
        ones = np.ones(len(nodes), np.int32)
        return sparse.csr_array((ones, (rows, nodes)), shape=(len(self), self.n_nodes))

    def nodes_around(self, instances: Array) -> Array:
        """Which nodes `self[instances]` keeps, as a mask."""
        if self.targets is not None:
            return np.ones(self.n_nodes, bool)
        return np.isin(self.node_graph, instances)

    def check_target(self) -> None:
        """Refuse data whose target was left open or holds no classes, with what would settle it."""
        if (why := self.reading.get(BAD_LABELS) or self.reading.get(NO_TARGET)) and not self.classes:
            raise GraphChefError(why)

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[Graphs]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, key: Any) -> Graphs:
        if isinstance(key, tuple) and len(key) == 2 and key[1] is Ellipsis:
            key = key[0]
        chosen = np.atleast_1d(np.arange(len(self))[key])
        kept = replace(
            self,
            labels=self.labels[chosen],
            ids=self.ids[chosen],
            left_out=(),
            **{name: value[chosen] for name in PER_INSTANCE if (value := getattr(self, name)) is not None},
            truth=self.truth and Truth(self.truth.nodes[chosen], self.truth.edges[chosen]),
        )
        if self.targets is None:
            return kept._only_graphs(chosen)
        return replace(kept, targets=self.targets[chosen])

    def _only_graphs(self, chosen: Array) -> Graphs:
        nodes, node_graph = members(self.node_graph, self.n_graphs, chosen)
        starts = np.searchsorted(node_graph, np.arange(len(chosen))).astype(np.int32)
        within_graph = np.zeros(self.n_nodes, np.int32)
        within_graph[nodes] = np.arange(len(nodes)) - starts[node_graph]

        def kept(edges: Array, columns: tuple[Column, ...]) -> tuple[Array, tuple[Column, ...], Array, Array]:
            rows, graph = members(self.node_graph[edges[0]], self.n_graphs, chosen)
            renumbered = within_graph[edges[:, rows]] + starts[graph]
            return renumbered, tuple(column.take(rows) for column in columns), rows, graph

        edges, edge_columns, rows, edge_graph = kept(self.edges, self.edge_columns)
        if listed := self.listed:
            own, own_columns, _, _ = kept(listed.edges, listed.columns)
            listed = replace(listed, edges=own, columns=own_columns)
        truth = self.truth and Truth(
            _own_graph(self.truth.nodes[:, nodes], node_graph),
            _own_graph(self.truth.edges[:, rows], edge_graph),
        )
        return replace(
            self,
            n_graphs=len(chosen),
            node_graph=node_graph,
            edges=edges,
            node_ids=self.node_ids[nodes],
            columns=tuple(column.take(nodes) for column in self.columns),
            edge_columns=edge_columns,
            spare=tuple(column.take(nodes) for column in self.spare),
            listed=listed,
            truth=truth,
        )

    def with_labels(self, y: Any) -> Graphs:
        """The same instances with other labels: any values, None or NaN where there is none."""
        y = plain_labels(y)
        labels, classes = encode_labels(y)
        if len(labels) != len(self):
            raise GraphChefError(
                f"There are {len(labels):,} labels for {len(self):,} {self.task}s. Give one for each."
            )
        given = np.asarray(y, dtype=object).ravel()[labels != UNLABELLED]
        if fraction := next(
            (value for value in given if isinstance(value, float | np.floating) and value % 1), 0
        ):
            raise GraphChefError(
                f"Labels such as {fraction:g} are measurements, not classes. Divide them into classes first."
            )
        return replace(self, labels=labels, classes=classes)

    def with_classes(self, classes: tuple[str, ...]) -> Graphs:
        """The same labels as positions in `classes`. An instance of any other class becomes unlabelled."""
        position = {name: index for index, name in enumerate(classes)}
        new = np.array([*(position.get(name, UNLABELLED) for name in self.classes), UNLABELLED], np.int32)
        return replace(self, labels=new[self.labels], classes=classes)

    def __repr__(self) -> str:
        return (
            f"Graphs({self.name!r}, task={self.task!r}, instances={len(self)}, graphs={self.n_graphs}, "
            f"nodes={self.n_nodes}, edges={self.n_edges}, classes={len(self.classes)})"
        )


def _own_graph(marks: Sparse, graph_of: Array) -> Sparse:
    """Keep a graph that was selected twice from marking its other copy."""
    rows, columns = marks.nonzero()
    own = graph_of[columns] == rows
    return sparse.csr_array((np.ones(own.sum(), bool), (rows[own], columns[own])), shape=marks.shape)


def class_values(classes: Sequence[str]) -> Array:
    """Class names as labels: integers if every name is one, so that they compare equal to the user's."""
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in classes):
        return np.array([int(name) for name in classes], dtype=np.int64)
    return np.array(classes, dtype=str)


def name_of(value: Any) -> str:
    """A label or category as text; 1.0 and 1 are the same one."""
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value)) if is_whole else str(value)


def plain_labels(y: Any) -> Array:
    """`y` as an array, with Python's scalars in place of tensors and arrays that hold one value."""
    if hasattr(y, "detach"):  # a tensor may be on another device, or of a type that NumPy lacks
        y = y.tolist()
    if not isinstance(y, list | tuple):
        y = array = np.asarray(y)
        if array.dtype != object or array.ndim == 0:
            return array
    values = np.empty(len(y), object)
    for index, value in enumerate(y):
        values[index] = _one_label(value)
    return values


def _one_label(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple) and len(value) == 1:
        return _one_label(value[0])
    if isinstance(value, list | tuple | set | dict):
        raise GraphChefError(f"A label holds {len(value):,} values. Give one class for each instance.")
    return value


def encode_labels(y: Any) -> tuple[Array, tuple[str, ...]]:
    """Each value's position among the distinct values (-1 for None or NaN), and their names in order."""
    import pandas as pd

    values = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise GraphChefError(f"The labels have shape {values.shape}. Give one class for each instance.")
    codes, found = pd.factorize(values)
    names = [name_of(value) for value in found]
    classes = tuple(sorted(set(names), key=natural_order))
    position = {name: index for index, name in enumerate(classes)}
    return np.array([*(position[name] for name in names), UNLABELLED], dtype=np.int32)[codes], classes


def natural_order(name: str) -> tuple[bool, float, str]:
    """A sort key that puts numbers first, by value."""
    is_number = re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", name) is not None
    return (not is_number, float(name) if is_number else 0.0, name)
