"""What `graphchef inspect` reports."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import numpy as np

from graphchef.data.encoding import Encoding
from graphchef.data.graphs import UNLABELLED, Graphs, LeftOut


def described(row: LeftOut) -> str:
    """A left-out row for a message."""
    text = row.text if len(row.text) <= 40 else f"{row.text[:37]}..."
    known_as = ", ".join(each for each in (row.id if row.id != str(row.row) else "", text) if each)
    return f"row {row.row:,}{f' ({known_as})' if known_as else ''}: {row.reason}"


def summarise(graphs: Graphs) -> dict[str, Any]:
    encoding = Encoding.fit(graphs)
    return {
        "name": graphs.name,
        "task": graphs.task,
        "graphs": graphs.n_graphs,
        "nodes": graphs.n_nodes,
        "edges": graphs.n_edges,
        "directed": graphs.directed,
        "classes": dict(zip(graphs.classes, graphs.class_counts.tolist(), strict=True)),
        "unlabelled": int((graphs.labels == UNLABELLED).sum()),
        "features": [feature.name for feature in encoding.features],
        "categories": {each.name: list(each.categories) for each in encoding.features if each.categories},
        "constant": [column.name for column in graphs.columns if column.name not in encoding.positions],
        "edge_columns": [column.name for column in graphs.edge_columns],
        "edge_type": graphs.edge_type,
        "ground_truth": graphs.truth is not None,
        "skipped": graphs.skipped,
        "left_out": [asdict(row) for row in graphs.left_out],
        "positive": graphs.positive,
        "groups": None if graphs.groups is None else len(np.unique(graphs.groups)),
        "kinds": {feature.name: feature.kind for feature in encoding.features},
        "reading": dict(encoding.reading),
        "notes": list(graphs.notes),
    }
