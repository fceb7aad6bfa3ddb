"""What a user can say about how data is read."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from graphchef.data.graphs import Task
from graphchef.data.remembering import UNDIRECTED, is_for_recipe
from graphchef.errors import GraphChefError

if TYPE_CHECKING:
    import pandas as pd

TableSource: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

# The options that each kind of source takes are put together from these.
OF_FILE = ("separator", "decimal", "text_encoding", "header", "sheet")
OF_LABELS = ("target", "threshold", "positive", "split_column", "group", "id_column", "ignore")
OF_EDGES = ("directed", "edge_type")
OF_NETWORK_TABLES = ("edges", "from_column", "to_column", "graph_id", "graph_labels")
OF_ANY_GRAPHS = (*OF_EDGES, "positive", "ignore")
_SWITCHES = ("directed", "header")
_NOT_TEXT = (*_SWITCHES, "task", "threshold", "ignore", "edges", "graph_labels", "remembered")


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves a choice to the reader, which notes what it guessed or says which option settles it."""

    task: Task | None = None
    directed: bool | None = None
    edge_type: str | None = None

    # Any table
    separator: str | None = None
    decimal: str | None = None
    text_encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None
    id_column: str | None = None
    ignore: tuple[str, ...] = ()

    # Labels and splits
    target: str | None = None
    threshold: float | None = None
    positive: str | None = None
    split_column: str | None = None
    group: str | None = None

    # Molecules
    smiles: str | None = None

    # Networks
    edges: TableSource | None = None
    from_column: str | None = None
    to_column: str | None = None
    graph_id: str | None = None
    graph_labels: TableSource | None = None

    # Set when reading for a recipe: what `Graphs.reading` held for its training data. A column named there
    # is used if the file has it, and passed over without complaint if not.
    remembered: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Python's callers bring the habits of pandas, where header=0 says that there is a header."""
        for name in (each.name for each in fields(self) if each.name not in _NOT_TEXT):
            _check(name, getattr(self, name), (str,), "one name, as text")
        for column in self.ignore:
            _check("ignore", column, (str,), "names, as text")
        _check("threshold", self.threshold, (Real, str), "one number")
        for name in _SWITCHES:
            _check(name, value := getattr(self, name), (bool, np.bool_), "True or False")
            object.__setattr__(self, name, None if value is None else bool(value))

    def with_remembered_direction(self) -> Options:
        if self.directed is None and self.remembered.keys() & {"directed", UNDIRECTED}:
            return replace(self, directed="directed" in self.remembered)
        return self

    def with_direction_of_recipe(self) -> Options:
        """For the sources that would otherwise state or guess a direction of their own."""
        if self.directed is None and is_for_recipe(self.remembered):
            return replace(self, directed="directed" in self.remembered)
        return self

    def for_second_table(self) -> Options:
        """The header and the sheet that were given are those of the first."""
        return replace(self, header=None, sheet=None)

    def allow(self, names: tuple[str, ...], source: str) -> None:
        """Refuse any option that was given but is not among `names`. `source` says what is being read."""
        for name in (each.name for each in fields(self)):
            value = getattr(self, name)
            is_given = value is not None and not (isinstance(value, tuple) and not value)
            if is_given and name not in (*names, "task", "remembered"):
                flag = "encoding" if name == "text_encoding" else name.replace("_", "-")
                raise GraphChefError(
                    f"The option {name!r} (--{flag}) does not apply to {source}. Leave it out."
                )


def _check(option: str, value: object, kinds: tuple[type, ...], wanted: str) -> None:
    if value is not None and not isinstance(value, kinds):
        shown = repr(value) if isinstance(value, str | Real) else f"of type {type(value).__name__}"
        raise GraphChefError(f"The option {option!r} is {shown}. Give {wanted}.")
