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
from graphchef.fit import kernels, verdicts
from graphchef.fit.layout import colours_for, lay_out
from graphchef.fit.table import ROOT, Node, Table
from graphchef.fit.verdicts import STOPPING, TRAINING, VALIDATION
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf, Tree


class Scores(NamedTuple):
    training: float
    validation: float


class Evaluator:
    """Holds `recipe` on `examples`. Decoder leaves always predict from their current training counts."""

    def __init__(self, recipe: Recipe, examples: Examples, *, all_features: bool = False) -> None:
        self._recipe, self._class_weights = recipe, examples.class_weights
        part = np.full(len(examples.graphs), STOPPING, np.uint8)
        part[examples.validation], part[examples.train] = VALIDATION, TRAINING
        self._part, self._labels = part, examples.graphs.labels
        self.colours = examples.colours if all_features else colours_for(recipe, examples)
        self.tables = lay_out(recipe, self.colours, part == TRAINING, all_features=all_features)
        self.decoder = self.tables[-1]
        self._totals = self._members().sum(axis=0)  # parts x classes
        self.work = 0  # rows and links visited: a measure of time that reproduces
        self._replaced: list[tuple[Table, int, Node]] = []
        self._moves: list[tuple[Table, Array, list[Array]]] = []

    def edit(self, tree: int, slot: int, nodes: Mapping[int, Node]) -> None:
        """Put `nodes` in their slots, which lie under `slot` or are free, and follow the change through."""
        table = self.tables[tree]
        kernels.mark_under(table.code, slot, table.leaf, table.stale)
        self.rewrite(table, nodes)
        for later in self.tables[tree:]:
            self.work += len(later.leaf) // 8
            if len(moves := later.reroute()):
                self._moves.append((later, moves, changes := later.pass_on(moves)))
                self.work += 4 * len(moves) + 4 * sum(map(len, changes))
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
        for table, moves, changes in reversed(self._moves):
            table.take_back(moves, changes)
        for table, slot, node in reversed(self._replaced):
            table.put(slot, node)
        self.keep()

    def scores(self) -> Scores:
        """Accuracy on the data that judges cuts, where an instance counts as much as its class's weight."""
        correct, totals = (each[:STOPPING] @ self._class_weights for each in (self._correct(), self._totals))
        # Rounding makes scores that are equal on paper compare equal.
        return Scores(*(correct / np.where(totals, totals, 1)).round(12).tolist())

    def accuracies(self) -> Scores:
        """Plain accuracy on the training data and on all the validation data."""
        correct, totals = self._correct(), self._totals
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

    def _members(self) -> Array:
        code, leaf = self.decoder.code, self.decoder.leaf
        return verdicts.members(code, leaf, self._part, self._labels, len(self._class_weights))

    def _correct(self) -> Array:
        tally = self._members()
        return verdicts.correct(tally, verdicts.class_counts(self.decoder.code, tally), self._class_weights)

    def _tree(self, table: Table, visited_only: bool) -> Tree:
        covers = table.covers()
        counts = (
            verdicts.class_counts(table.code, self._members()).tolist() if table is self.decoder else None
        )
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
