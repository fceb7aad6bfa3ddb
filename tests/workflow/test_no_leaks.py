"""Given a split, test data has no way into the recipe."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

import graphchef
from graphchef.data.graphs import Column
from graphchef.fit import refine
from graphchef.recipe.writing import to_json
from randomised import random_graphs

pytestmark = pytest.mark.filterwarnings("ignore:Refinement found nothing")
SPLIT = graphchef.Split(np.arange(10, 40), np.arange(40, 50), np.arange(10))


def cooked(graphs, **settings):
    dish = graphchef.train(graphs, SPLIT, epochs=10, **settings)
    distilled = graphchef.distill(dish, graphs, SPLIT, **settings)
    pruned = graphchef.prune(distilled, graphs, SPLIT, **settings)
    # Random labels mostly end in an empty recipe, so the search's best are compared as well.
    with mock.patch.object(refine, "offer", wraps=refine.offer) as offer:
        refined = graphchef.refine(pruned, graphs, SPLIT, effort=0.01, **settings)
    losses = {size: found.loss for size, found in offer.call_args.args[0].best.items()}
    return *map(to_json, (distilled, pruned, refined)), losses


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize(("seed", "task"), [(0, "graph"), (1, "node")])
def test_changing_test_labels_changes_no_recipe(seed, task, preset):
    graphs = random_graphs(np.random.default_rng(seed), task, 50)
    names = graphs.y.tolist()
    names[:10] = ["a new class"] * 5 + [graphs.classes[0]] * 5
    assert cooked(graphs.with_labels(names), preset=preset) == cooked(graphs, preset=preset)


@pytest.mark.filterwarnings("ignore:The training data had")
@pytest.mark.parametrize("seed", range(3))
def test_changing_test_graphs_changes_no_recipe(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, "graph", 50)
    in_test = graphs.node_graph < 10

    def changed(column):
        if column.categories is None:
            return replace(
                column, values=np.where(in_test, 1e3 * rng.normal(size=len(in_test)), column.values)
            )
        codes = np.where(in_test, 0, np.where(column.values < 0, -1, column.values + 1))
        return Column(column.name, codes, ("0 new", *column.categories))

    kept = ~in_test[graphs.edges[0]]
    other = replace(
        graphs,
        columns=(*map(changed, graphs.columns), Column("only varies in test", in_test.astype(float))),
        edges=graphs.edges[:, kept],
        edge_columns=tuple(column.take(kept) for column in graphs.edge_columns),
    )
    assert cooked(other) == cooked(graphs)


def test_changing_training_labels_does_change_it():
    graphs = random_graphs(np.random.default_rng(0), "graph", 50)
    assert cooked(graphs.with_labels(np.roll(graphs.y, 1))) != cooked(graphs)
