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


def asker(encoding: Encoding, features: Sequence[Array], count: Callable[[Count], Array]) -> Ask:
    """What each kind of test means, given every row's features and a way to count."""

    def ask(test: Test, rows: Array) -> Array:
        match test:
            case FeatureAtMost(name, threshold, if_missing):
                values = features[encoding.positions[name]][rows].astype(np.float64)
                return np.where(np.isnan(values), if_missing, values <= threshold)
            case FeatureIn(name, categories):
                codes = [encoding.feature(name).categories.index(category) for category in categories]
                return np.isin(features[encoding.positions[name]][rows], codes)
            case CountAtLeast(counted, least):
                return count(counted)[rows] >= least
            case CountExceeds(counted, other):
                return count(counted)[rows] > count(other)[rows]

    return ask


def decoder_leaves(encoding: Encoding, trees: Sequence[Tree], graphs: Graphs) -> Array:
    """For each instance, the position of the leaf that it reaches in the last of `trees`."""
    features = encoding.values(graphs)
    states: list[Array] = []

    @cache
    def adjacency(relation: Relation) -> Sparse:
        return encoding.adjacency(graphs, relation)

    def marked(count: Count) -> Array:
        return np.isin(states[count.layer], list(count.states)).astype(np.int32)

    def around_nodes(count: Count) -> Array:
        return marked(count) if count.scope == "self" else adjacency(count.relation) @ marked(count)

    for tree in trees[:-1]:
        reached = route(tree, graphs.n_nodes, asker(encoding, features, cache(around_nodes)))
        states.append(leaf_states(tree)[reached])
    pooled = cache(lambda count: graphs.readout @ marked(count))
    return route(trees[-1], len(graphs), asker(encoding, features, pooled))
