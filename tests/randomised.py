"""Random graphs and recipes that reach every kind of column, relation and test."""

from dataclasses import replace

import numpy as np

from graphchef.data.encoding import Encoding
from graphchef.data.graphs import Column, Graphs
from graphchef.recipe.recipe import READOUT_SCOPE, Layer, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureAtMost, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf


def random_graphs(rng, task=None, instances=30):
    task = task or ("graph", "node")[rng.integers(2)]
    sizes = rng.integers(0, 9, instances) if task == "graph" else np.array([instances])
    node_graph = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    n_nodes, directed, typed = len(node_graph), rng.random() < 0.4, rng.random() < 0.4
    rows = set()
    for start, size in zip(np.cumsum(sizes) - sizes, sizes, strict=True):
        for _ in range(int(size * 1.5)):
            u, v = start + rng.integers(size, size=2)
            if u != v:
                rows.add((*((u, v) if directed else sorted((u, v))), rng.integers(2) if typed else 0))
    table = np.array(sorted(rows), np.int32).reshape(-1, 3).T
    mass = np.where(rng.random(n_nodes) < 0.15, np.nan, rng.integers(0, 4, n_nodes) / 2)
    columns = (
        Column("kind", rng.integers(-1, 3, n_nodes).astype(np.int32), ("a", "b", "c")),
        Column("mass", mass),
        Column("flag", rng.integers(0, 2, n_nodes).astype(float)),
    )
    n_classes = rng.integers(2, 4)
    return Graphs(
        name="random",
        n_graphs=len(sizes),
        node_graph=node_graph,
        edges=table[:2],
        directed=directed,
        targets=None if task == "graph" else np.arange(n_nodes),
        labels=rng.permutation(np.arange(instances) % n_classes).astype(np.int32),
        classes=("low", "mid", "top")[:n_classes],
        ids=np.arange(instances),
        node_ids=np.arange(n_nodes),
        columns=tuple(column for column in columns if rng.random() < 0.6),
        edge_columns=(Column("bond", table[2], ("single", "double")),) if typed else (),
        edge_type="bond" if typed else None,
    )


def random_recipe(rng, graphs, height=3):
    encoding = Encoding.fit(graphs)
    n_states = rng.integers(2, 5, rng.integers(1, 5)).tolist()

    def some(items):
        chosen = [item for item in items if rng.random() < 0.3]
        return frozenset(chosen or [items[rng.integers(len(items))]])

    def feature_test():
        feature = encoding.features[rng.integers(len(encoding.features))]
        if feature.kind == "categorical":
            return FeatureIn(feature.name, some(feature.categories))
        threshold = 0.5 if feature.kind == "boolean" else int(rng.integers(0, 7)) / 4
        return FeatureAtMost(feature.name, threshold, bool(rng.integers(2)))

    def count_test(draw):
        count = draw()
        if rng.random() < 0.3:
            other = replace(count, states=some(range(n_states[count.layer])))
            return CountExceeds(count, other if rng.random() < 0.6 else draw())
        return CountAtLeast(count, 1 if count.scope == "self" else int(rng.integers(1, 4)))

    def nearby(layer):
        if rng.random() < 0.3:
            return Count("self", layer, some(range(n_states[layer])))
        relation = encoding.relations[rng.integers(len(encoding.relations))]
        return Count("neighbours", layer, some(range(n_states[layer])), relation)

    def pooled():
        layer = int(rng.integers(len(n_states)))
        return Count(READOUT_SCOPE[graphs.task], layer, some(range(n_states[layer])))

    def class_leaf():
        counts = rng.integers(0, 2, len(graphs.classes))
        counts[rng.integers(len(counts))] += 1
        return ClassLeaf(tuple(counts.tolist()), int(counts.sum()))

    def grow(test, leaf, left):
        if left == 0 or rng.random() < (0.05 if left == height else 0.25):
            return leaf()
        return Decision(test(), grow(test, leaf, left - 1), grow(test, leaf, left - 1))

    def layer(number):
        tree = grow(
            (lambda: count_test(lambda: nearby(number - 1))) if number else feature_test,
            lambda: StateLeaf(int(rng.integers(n_states[number])), int(rng.integers(1, 9))),
            height if number or encoding.features else 0,
        )
        return Layer(tree, (None,) * n_states[number])

    return Recipe(
        task=graphs.task,
        classes=graphs.classes,
        class_weights=(1.0,) * len(graphs.classes),
        encoding=encoding,
        layers=tuple(layer(number) for number in range(len(n_states))),
        decoder=grow(lambda: count_test(pooled), class_leaf, height),
        name="random",
    )


def renumbered(rng, graphs):
    """The same graphs and instances, with the nodes in another order."""
    order = rng.permutation(graphs.n_nodes)
    new = np.argsort(order).astype(np.int32)
    edges = new[graphs.edges]
    return replace(
        graphs,
        node_graph=graphs.node_graph[order],
        edges=edges if graphs.directed else np.sort(edges, axis=0),
        targets=None if graphs.targets is None else new[graphs.targets],
        node_ids=graphs.node_ids[order],
        columns=tuple(column.take(order) for column in graphs.columns),
    )
