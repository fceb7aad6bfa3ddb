"""A recipe running on colours, where an edit costs only as much as it changes.

Every tree has a table of counts with a row per colour (the decoder: per instance), and remembers each row's
leaf. An edit sends the rows under it down the tree again. A colour whose state changes corrects the counts in
the rows that see it, and only those rows go down their own tree again.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphchef.arrays import Array
from graphchef.examples import Examples
from graphchef.fit import kernels
from graphchef.fit.layout import colours_for, lay_out
from graphchef.fit.table import ROOT, Node, Table
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf, Tree

TRAINING, VALIDATION, STOPPING = range(3)  # the last: validation instances that only stop training


class Scores(NamedTuple):
    training: float
    validation: float


class Evaluator:
    """Holds `recipe` on `examples`. Decoder leaves always predict from their current training counts."""

    def __init__(self, recipe: Recipe, examples: Examples, *, all_features: bool = False) -> None:
        self._recipe, self._class_weights = recipe, examples.class_weights
        part = np.full(len(examples.graphs), STOPPING)
        part[examples.validation], part[examples.train] = VALIDATION, TRAINING
        self._group = part * len(recipe.classes) + examples.graphs.labels
        self.colours = examples.colours if all_features else colours_for(recipe, examples)
        self.tables = lay_out(recipe, self.colours, part == TRAINING, all_features=all_features)
        self.decoder = self.tables[-1]
        self.work = 0  # rows and links visited: a measure of time that reproduces
        self._replaced: list[tuple[Table, int, Node]] = []
        self._moves: list[tuple[Table, Array]] = []

    def edit(self, tree: int, slot: int, nodes: Mapping[int, Node]) -> None:
        """Put `nodes` in their slots, which lie under `slot` or are free, and follow the change through."""
        table = self.tables[tree]
        kernels.mark_under(table.code, slot, table.leaf, table.stale)
        self.rewrite(table, nodes)
        for later in self.tables[tree:]:
            self.work += len(later.leaf) // 8
            if len(moves := later.reroute()):
                self._moves.append((later, moves))
                self.work += 4 * len(moves) + 4 * later.pass_on(moves, 1)
            elif later is table:
                break

    def rewrite(self, table: Table, nodes: Mapping[int, Node]) -> None:
        """An edit that the caller knows to move no row."""
        for slot, node in nodes.items():
            self._replaced.append((table, slot, table.nodes[slot] if slot < len(table.nodes) else Node()))
            table.put(slot, node)

    def keep(self) -> None:
        self._replaced.clear()
        self._moves.clear()

    def undo(self) -> None:
        """Take back every edit since the last `keep`."""
        for table, moves in reversed(self._moves):
            table.pass_on(moves, -1)
            kernels.move_back(moves, table.leaf, table.state)
        for table, slot, node in reversed(self._replaced):
            table.put(slot, node)
        self.keep()

    def scores(self) -> Scores:
        """Accuracy on the data that judges cuts, where an instance counts as much as its class's weight."""
        correct, totals = (each[[TRAINING, VALIDATION]] @ self._class_weights for each in self._correct())
        # Rounding makes scores that are equal on paper compare equal.
        return Scores(*(correct / np.where(totals, totals, 1)).round(12).tolist())

    def accuracies(self) -> Scores:
        """Plain accuracy on the training data and on all the validation data."""
        correct, totals = self._correct()
        parts = ([TRAINING], [VALIDATION, STOPPING])
        return Scores(*(float(correct[part].sum() / totals[part].sum()) for part in parts))

    def recipe(self, *, visited_only: bool = False) -> Recipe:
        """The recipe as it now stands, with its covers and class counts recounted.

        `visited_only` replaces a decision by its one branch if no example at all takes the other.
        """
        *trees, decoder = (self._tree(table, visited_only) for table in self.tables)
        layers = (replace(old, tree=tree) for old, tree in zip(self._recipe.layers, trees, strict=True))
        weights = tuple(self._class_weights.tolist())
        return replace(self._recipe, class_weights=weights, layers=tuple(layers), decoder=decoder, levels=())

    def _tally(self) -> Array:
        """Decoder slots x parts x classes: the instances in each leaf."""
        shape = (len(self.decoder.nodes), 3, len(self._class_weights))
        cells = self.decoder.leaf * (shape[1] * shape[2]) + self._group
        return np.bincount(cells, minlength=shape[0] * shape[1] * shape[2]).reshape(shape)

    def _class_counts(self, tally: Array) -> Array:
        """The training instances in each leaf or, if it has none, under the nearest decision that has."""
        counts, nodes = tally[:, TRAINING].copy(), self.decoder.nodes
        slots = self.decoder.slots()
        decisions = [slot for slot in slots if nodes[slot].test]
        if np.count_nonzero(counts.any(axis=1)) > len(decisions):
            return counts
        for slot in reversed(decisions):
            counts[slot] = counts[nodes[slot].yes] + counts[nodes[slot].no]
        for slot in decisions:
            for branch in (nodes[slot].yes, nodes[slot].no):
                counts[branch] = counts[branch if counts[branch].any() else slot]
        return counts

    def _correct(self) -> tuple[Array, Array]:
        """Parts x classes: the instances that are right when leaves decide as `Recipe.class_of`, and all."""
        tally = self._tally()
        is_trained, is_reached = tally[:, TRAINING].any(axis=1), tally.any(axis=(1, 2))
        counts = tally[:, TRAINING] if np.array_equal(is_trained, is_reached) else self._class_counts(tally)
        chosen = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1) * self._class_weights).argmax(
            axis=1
        )
        is_chosen = chosen[:, None, None] == np.arange(len(self._class_weights))
        return (tally * is_chosen).sum(axis=0), tally.sum(axis=0)

    def _tree(self, table: Table, visited_only: bool) -> Tree:
        covers = np.bincount(table.leaf, table.cover, len(table.nodes)).astype(int).tolist()
        counts = self._class_counts(self._tally()).tolist() if table is self.decoder else None
        visited = set(np.flatnonzero(np.bincount(table.leaf)).tolist())

        def grow(slot: int) -> Tree:
            inequality, yes, no, state = table.nodes[slot]
            if inequality is None:
                return (
                    StateLeaf(state, covers[slot])
                    if counts is None
                    else ClassLeaf(tuple(counts[slot]), covers[slot])
                )
            for taken, other in ((yes, no), (no, yes)):
                if visited_only and visited.isdisjoint(table.slots(other)):
                    return grow(taken)
            test, answer = table.columns.test(inequality)
            return Decision(test, grow(yes), grow(no)) if answer else Decision(test, grow(no), grow(yes))

        return grow(ROOT)
