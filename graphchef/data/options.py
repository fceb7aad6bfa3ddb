"""What a user can say about how data is read."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from graphchef.data.graphs import Task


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
    edges: str | os.PathLike[str] | None = None
    from_column: str | None = None
    to_column: str | None = None
    graph_id: str | None = None
    graph_labels: str | os.PathLike[str] | None = None

    # Set when reading for a recipe: what `Graphs.reading` held for its training data. A column named there
    # is used if the file has it, and passed over without complaint if not.
    remembered: Mapping[str, str] = field(default_factory=dict)
