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
            stack += [(node.no, rows.compress(~yes)), (node.yes, rows.compress(yes))]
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
        limit = test.least - 1 if isinstance(test, CountAtLeast) else counted(test.other).take(rows)
        return np.asarray(counted(test.count).take(rows) > limit)

    return ask


class Run:
    """`trees` on `graphs`: every node's state in each layer, and all that a tree can count."""

    def __init__(self, encoding: Encoding, trees: Sequence[Tree], graphs: Graphs) -> None:
        self.graphs, self.encoding, self.trees = graphs, encoding, trees
        self.features = encoding.values(graphs)
        self.states: list[Array] = []
        self._adjacencies: dict[Relation, Sparse] = {}
        self._pools: dict[int, Array] = {}
        self._fired: Array | None = None
        self._widths = [int(leaf_states(tree).max()) + 1 for tree in trees[:-1]]
        for number, tree in enumerate(trees[:-1]):
            self.states.append(leaf_states(tree).take(route(tree, graphs.n_nodes, self.asker(number))))

    def fired(self) -> Array:
        """For each instance, the position of the leaf that it reaches in the decoder."""
        if self._fired is None:
            self._fired = route(self.trees[-1], len(self.graphs), self.asker(len(self.trees) - 1))
        return self._fired

    def asker(self, tree: int) -> Ask:
        if tree == 0:
            return feature_asker(self.encoding, self.features)
        return count_asker(lambda count: self.count(tree, count))

    def count(self, tree: int, count: Count) -> Array:
        """Per row of that tree: its nodes or, in the decoder, its instances."""
        if tree == len(self.trees) - 1:
            pooled = self._pooled(count.layer)
            return np.asarray(
                pooled[:, [each for each in count.states if each < pooled.shape[1]]].sum(axis=1)
            )
        seen = self.seen(tree, count)
        return self.marked(count) if seen is None else seen @ self.marked(count)

    def seen(self, tree: int, count: Count) -> Sparse | None:
        """Rows x nodes: those within the count's scope. None if each node sees just itself."""
        if tree == len(self.trees) - 1:
            return self.graphs.readout
        if count.scope == "self":
            return None
        return self.adjacency(count.relation)

    def adjacency(self, relation: Relation) -> Sparse:
        if relation not in self._adjacencies:
            self._adjacencies[relation] = self.encoding.adjacency(self.graphs, relation)
        return self._adjacencies[relation]

    def marked(self, count: Count) -> Array:
        """Per node, 1 if it is in one of the count's states."""
        is_counted = [state in count.states for state in range(self._widths[count.layer])]
        return np.array(is_counted, np.int32).take(self.states[count.layer])

    def _pooled(self, layer: int) -> Array:
        """Instances x states: what the decoder sees of a layer."""
        if layer not in self._pools:
            graphs, states, width = self.graphs, self.states[layer], self._widths[layer]
            owners, seen = (
                (graphs.node_graph, states)
                if graphs.targets is None
                else (np.arange(len(graphs)), states[graphs.targets])
            )
            self._pools[layer] = np.bincount(
                owners * np.intp(width) + seen, minlength=len(graphs) * width
            ).reshape(-1, width)
        return self._pools[layer]
