"""Running trees on graphs, all nodes at once and without colouring them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from graphchef.arrays import Array, Sparse
from graphchef.data.encoding import Encoding, Relation
from graphchef.data.graphs import Graphs
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureAtMost, FeatureIn, Test
from graphchef.recipe.tree import Decision, StateLeaf, Tree, leaves

Ask = Callable[[Test, Array], Array]  # a test's answers for the given rows


def route(tree: Tree, n_rows: int, ask: Ask) -> Array:
    """For each row, the position in `leaves(tree)` of the leaf that it reaches."""
    reached = np.zeros(n_rows, np.int32)
    stack, position = [(tree, np.arange(n_rows))], 0
    while stack:
        node, rows = stack.pop()
        if isinstance(node, Decision):
            yes = ask(node.test, rows)
            stack += [(node.no, rows[~yes]), (node.yes, rows[yes])]
        else:
            reached[rows] = position
            position += 1
    return reached


def leaf_states(tree: Tree) -> Array:
    return np.array([leaf.state for leaf in leaves(tree) if isinstance(leaf, StateLeaf)], np.int32)


def feature_asker(encoding: Encoding, features: Sequence[Array]) -> Ask:
    """Answers the encoder's tests, given every row's features as `Encoding.values` gives them."""

    def ask(test: Test, rows: Array) -> Array:
        assert isinstance(test, FeatureAtMost | FeatureIn)
        values = features[encoding.positions[test.feature]][rows].astype(np.float64)
        if isinstance(test, FeatureAtMost):
            return np.where(np.isnan(values), test.if_missing, values <= test.threshold)
        known = encoding.feature(test.feature).categories
        return np.isin(values, [known.index(category) for category in test.categories])

    return ask


def count_asker(count: Callable[[Count], Array]) -> Ask:
    """Answers the layers' and the decoder's tests, given a way to count for all rows."""
    counted = cache(count)

    def ask(test: Test, rows: Array) -> Array:
        assert isinstance(test, CountAtLeast | CountExceeds)
        limit = test.least - 1 if isinstance(test, CountAtLeast) else counted(test.other)[rows]
        return np.asarray(counted(test.count)[rows] > limit)

    return ask


def decoder_leaves(encoding: Encoding, trees: Sequence[Tree], graphs: Graphs) -> Array:
    """For each instance, the position of the leaf that it reaches in the last of `trees`."""
    states: list[Array] = []

    @cache
    def adjacency(relation: Relation) -> Sparse:
        return encoding.adjacency(graphs, relation)

    def marked(count: Count) -> Array:
        is_counted = np.isin(np.arange(states[count.layer].max(initial=0) + 1), list(count.states))
        return is_counted.astype(np.int32)[states[count.layer]]

    def around_nodes(count: Count) -> Array:
        return marked(count) if count.scope == "self" else adjacency(count.relation) @ marked(count)

    for tree in trees[:-1]:
        ask = count_asker(around_nodes) if states else feature_asker(encoding, encoding.values(graphs))
        states.append(leaf_states(tree)[route(tree, graphs.n_nodes, ask)])
    return route(trees[-1], len(graphs), count_asker(lambda count: graphs.readout @ marked(count)))
