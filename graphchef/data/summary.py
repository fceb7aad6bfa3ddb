"""What `graphchef inspect` reports."""

from __future__ import annotations

from typing import Any

from graphchef.data.encoding import Encoding
from graphchef.data.graphs import UNLABELLED, Graphs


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
        "notes": list(graphs.notes),
    }
