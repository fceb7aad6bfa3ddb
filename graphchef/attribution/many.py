"""The importances of all instances at once."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator

import numpy as np

from graphchef import progress
from graphchef.arrays import Array
from graphchef.attribution.explanation import classes_to_explain
from graphchef.attribution.field import distinct_ids
from graphchef.attribution.importances import Importances, Scores
from graphchef.data.formulas import as_text
from graphchef.data.graphs import Graphs
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.running import Run

BATCH = 256  # instances whose scores are in memory together
HEADER = ("index", "id", "prediction", "for_class", "kind", "item", "to", "importance")


def all_scores(recipe: Recipe, graphs: Graphs, for_class: object = None) -> Iterator[tuple[Array, Scores]]:
    """Batches of instances with their scores. `graphs` must have passed `Recipe.fitting`."""
    run = Run(recipe.encoding, recipe.trees, graphs)
    return _in_batches(run, classes_to_explain(recipe, run.fired(), for_class))


def _in_batches(run: Run, classes: Array) -> Iterator[tuple[Array, Scores]]:
    importances = Importances(run, classes)
    with progress.bar("Explaining", len(classes)) as advance:
        for start in range(0, len(classes), BATCH):
            batch = np.arange(start, min(start + BATCH, len(classes)))
            yield batch, importances.scores(batch)
            advance(len(batch))


def importances_csv(recipe: Recipe, graphs: Graphs, for_class: object = None) -> Iterator[str]:
    """In pieces: a line for each node, edge and feature with a score, by instance and then by magnitude."""
    run = Run(recipe.encoding, recipe.trees, graphs)
    fired = run.fired()
    chosen = classes_to_explain(recipe, fired, for_class)
    classes = np.array([*map(as_text, recipe.classes)], object)
    predicted, explained = classes[recipe.labels_of(fired)], classes[chosen]
    ids = [as_text(str(each)) for each in graphs.ids.tolist()]
    rows, nodes = graphs.input_rows, _node_names(graphs)
    features = np.array([as_text(feature.name) for feature in recipe.encoding.features], object)
    items = (nodes, nodes[graphs.edges[0]], features)
    yield ",".join(HEADER) + "\r\n"
    for batch, scores in _in_batches(run, chosen):
        writer = csv.writer(text := io.StringIO())
        for row, at in enumerate(batch.tolist()):
            start = (rows[at], ids[at], predicted[at], explained[at])
            for kind, matrix, names in zip(("node", "edge", "feature"), scores, items, strict=True):
                span = slice(*matrix.indptr[row : row + 2])
                order = np.lexsort((matrix.indices[span], -np.abs(matrix.data[span]).round(12)))
                columns, values = matrix.indices[span][order], matrix.data[span][order].tolist()
                ends = nodes[graphs.edges[1, columns]] if kind == "edge" else [""] * len(columns)
                lines = zip(names[columns], ends, values, strict=True)
                writer.writerows((*start, kind, name, end, f"{value:.6g}") for name, end, value in lines)
        yield text.getvalue()


def _node_names(graphs: Graphs) -> Array:
    ids = graphs.node_ids.astype(object)
    if graphs.node_ids.dtype.kind not in "iu":
        order = np.argsort(graphs.node_graph, kind="stable")
        for nodes in np.split(order, np.flatnonzero(np.diff(graphs.node_graph[order])) + 1):
            ids[nodes] = distinct_ids(ids[nodes])
    return np.array([as_text(str(each)) for each in ids.tolist()], object)
