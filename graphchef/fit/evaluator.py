"""A recipe running on colours, where an edit costs only as much as it changes.

Every tree has a table of counts with a row per colour (the decoder: per instance), and remembers each row's
leaf. An edit sends the rows under it down the tree again. A colour whose state changes corrects the counts in
the rows that see it, and only those rows go down their own tree again.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphchef.arrays import Array
from graphchef.examples import Examples
from graphchef.fit import kernels
from graphchef.fit.tables import STOPPING, TRAINING, VALIDATION, Table, build_tables
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf, Tree


class Scores(NamedTuple):
    training: float
    validation: float


class Site(NamedTuple):
    """A node, by its tree's position in `Recipe.trees` and its own number."""

    tree: int
    node: int


class Evaluator:
    """Holds `recipe` on `examples`. Decoder leaves always predict from their current training counts."""

    def __init__(self, recipe: Recipe, examples: Examples) -> None:
        self._recipe, self._class_weights = recipe, examples.class_weights
        self._journal: list[tuple[Table, Array, Array]] = []
        self._last_cut: Site | None = None
        self._tables = build_tables(recipe, examples)
        self._totals = self._tables[-1].tally.sum(axis=0).reshape(-1, len(recipe.classes))

    def scores(self) -> Scores:
        """Accuracy on the data that judges cuts, where an instance counts as much as its class's weight."""
        parts, weights = [TRAINING, VALIDATION], self._class_weights
        # Rounding makes scores that are equal on paper compare equal.
        return Scores(
            *((self._correct()[parts] @ weights) / (self._totals[parts] @ weights)).round(12).tolist()
        )

    def accuracies(self) -> Scores:
        """Plain accuracy on the training data and on all the validation data."""
        correct, totals = self._correct(), self._totals
        return Scores(
            *(float(correct[p].sum() / totals[p].sum()) for p in ([TRAINING], [VALIDATION, STOPPING]))
        )

    def sites(self) -> list[Site]:
        """The decisions that are left, tree by tree."""
        found = []
        for number, table in enumerate(self._tables):
            is_leaf, end, node = table.program.is_leaf.tolist(), table.program.end.tolist(), 0
            while node < len(end):
                if not is_leaf[node]:
                    found.append(Site(number, node))
                node = end[node] if is_leaf[node] else node + 1
        return found

    def is_decision(self, site: Site) -> bool:
        program = self._tables[site.tree].program
        above = program.end[: site.node + 1] > site.node
        return not program.is_leaf[: site.node + 1][above].any()

    def cover(self, site: Site) -> int:
        return int(self._covers(site.tree)[self._span(site)].sum())

    def cut(self, site: Site) -> None:
        """Make a decision a leaf, whose state is the one that most training nodes under it have."""
        table, span = self._tables[site.tree], self._span(site)
        program = table.program
        if table is not self._tables[-1]:
            held = program.is_leaf[span]
            states, covers = program.state[span][held], self._covers(site.tree)[span][held]
            program.state[site.node] = np.bincount(states, covers).argmax() if covers.any() else states[0]
        program.is_leaf[site.node] = True
        self._journal, self._last_cut = [], site
        table.stale |= (table.leaf >= span.start) & (table.leaf < span.stop)
        for later in self._tables[site.tree :]:
            rows, left = later.reroute()
            if len(rows):
                self._journal.append((later, rows, left))
                later.move(rows, left, later.leaf[rows], mark=True)

    def undo(self) -> None:
        """Take back the last cut."""
        assert self._last_cut is not None
        for table, rows, left in self._journal:
            table.move(rows, table.leaf[rows], left, mark=False)
            table.leaf[rows] = left
        self._tables[self._last_cut.tree].program.is_leaf[self._last_cut.node] = False
        self._journal, self._last_cut = [], None

    def recipe(self, *, visited_only: bool = False) -> Recipe:
        """The recipe as it now stands, with its covers and class counts recounted.

        `visited_only` replaces a decision by its one branch if no example at all takes the other.
        """
        *trees, decoder = (self._tree(number, visited_only) for number in range(len(self._tables)))
        layers = (replace(old, tree=tree) for old, tree in zip(self._recipe.layers, trees, strict=True))
        weights = tuple(self._class_weights.tolist())
        return replace(self._recipe, class_weights=weights, layers=tuple(layers), decoder=decoder, levels=())

    def _correct(self) -> Array:
        decoder = self._tables[-1]
        return kernels.count_correct(decoder.program, decoder.tally, self._class_weights)

    def _span(self, site: Site) -> slice:
        return slice(site.node, int(self._tables[site.tree].program.end[site.node]))

    def _covers(self, tree: int) -> Array:
        is_decoder = tree == len(self._tables) - 1
        covers: Array = (
            self._tables[tree].tally[:, : len(self._class_weights) if is_decoder else 1].sum(axis=1)
        )
        return covers

    def _tree(self, number: int, visited_only: bool) -> Tree:
        table, covers = self._tables[number], self._covers(number).tolist()
        program, is_decoder = table.program, table is self._tables[-1]
        counts = kernels.class_counts(program, table.tally, len(self._class_weights)) if is_decoder else None
        visits = np.bincount(table.leaf, minlength=len(table.nodes))

        def grow(node: int) -> Tree:
            decision = table.nodes[node]
            if program.is_leaf[node] or not isinstance(decision, Decision):
                if counts is None:
                    return StateLeaf(int(program.state[node]), covers[node])
                return ClassLeaf(tuple(counts[node].tolist()), covers[node])
            yes, no = node + 1, int(program.end[node + 1])
            for taken, other in ((yes, no), (no, yes)):
                if visited_only and not visits[other : program.end[other]].any():
                    return grow(taken)
            return Decision(decision.test, grow(yes), grow(no))

        return grow(0)
