"""A recipe under refinement: its evaluator, its loss, and the questions that moves ask of it."""

from __future__ import annotations

import math
import random
from dataclasses import replace
from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.examples import Examples
from graphchef.fit.columns import CountColumns, Inequality
from graphchef.fit.evaluator import Evaluator
from graphchef.fit.kernels import tally
from graphchef.fit.refining import kernels
from graphchef.fit.refining.objective import Objective
from graphchef.fit.refining.splitting import Sum, as_lines, inequality_of, sum_of
from graphchef.fit.table import ROOT, Node, Table
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tests import Count, map_counts
from graphchef.recipe.tree import Decision, StateLeaf, Tree, map_tests

ROOM, SPARE = 12, 4  # a layer has at least this many states, and this many more than it starts with
SMOOTHING = 2.0  # instances' worth of the overall class shares, in every leaf
PER_STATE = 0.5  # the intricacy of each state in a test after the first, unless it takes them all
FEW_FEATURES = 16  # a choice among more than these is intricate too
SUMS = "sums"
Snapshot = tuple[tuple[Node, ...], ...]


class Draft:
    """A tree is named by its position in `Recipe.trees`, so the decoder is `last`."""

    def __init__(self, recipe: Recipe, examples: Examples, objective: Objective, rng: random.Random) -> None:
        self._start = _with_room(recipe)
        self.evaluator = Evaluator(self._start, examples, all_features=True)
        self.tables, self.decoder = self.evaluator.tables, self.evaluator.decoder
        self.last = len(self.tables) - 1
        self.n_states = [len(layer.states) for layer in self._start.layers]
        self.targets, self.price, self._intricacy = objective.targets, objective.price, objective.intricacy
        self.rng = rng
        self.prior = SMOOTHING * (self.targets.sum(axis=0) + 1) / sum(self.targets.shape)
        self.slots = [table.slots() for table in self.tables]
        self._kept_slots = list(self.slots)
        self._lines: dict[int, Array] = {}
        self._shuffler = np.random.default_rng(rng.getrandbits(64))
        self._of_tests: list[dict[Inequality | None, float]] = [{None: 0.0} for _ in self.tables]
        # Worked out when first asked for, and forgotten at an edit: each tree's intricacy, and the leaves'
        # sums.
        self._known: dict[int | str, Any] = {}
        self._kept_known = self._known
        n_features = self.tables[0].counts.shape[1]
        self._feature_lines = as_lines((column,) for column in range(n_features))
        self.editable_layers = range(0 if n_features else 1, self.last)

    @property
    def size(self) -> int:
        return sum(len(slots) // 2 for slots in self.slots)

    def loss(self) -> float:
        """In nats: the summed log loss, and the charge for intricate tests."""
        intricacy = sum(map(self._intricacy_of, range(len(self.tables))))
        return kernels.log_loss(self._sums(), self.prior) + self._intricacy * intricacy

    def probabilities(self) -> Array:
        """Decoder slots x classes."""
        smoothed = self._sums() + self.prior
        return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))

    def edit(self, tree: int, slot: int, nodes: dict[int, Node]) -> None:
        table = self.tables[tree]
        is_reshaped = any(
            at >= len(table.nodes) or table.nodes[at][1:3] != new[1:3] for at, new in nodes.items()
        )
        self.evaluator.edit(tree, slot, nodes)
        if is_reshaped:
            self.slots[tree] = table.slots()
        self._forget(tree, SUMS)

    def rewrite(self, tree: int, nodes: dict[int, Node]) -> None:
        """Change tests in a way that changes no answer."""
        self.evaluator.rewrite(self.tables[tree], nodes)
        self._forget(tree)

    def keep(self) -> None:
        self.evaluator.keep()
        self._kept_slots, self._kept_known = list(self.slots), self._known
        self._lines.clear()

    def undo(self) -> None:
        self.evaluator.undo()
        self.slots, self._known = list(self._kept_slots), self._kept_known

    def snapshot(self) -> Snapshot:
        return tuple(tuple(table.nodes) for table in self.tables)

    def restore(self, snapshot: Snapshot) -> None:
        for tree, nodes in enumerate(snapshot):
            self.edit(tree, ROOT, dict(enumerate(nodes)))
        self.keep()

    def recipe_of(self, snapshot: Snapshot) -> Recipe:
        """Not yet counted. It reads none of the rows, so it is right even after an edit was interrupted."""

        def grow(table: Table, nodes: tuple[Node, ...], slot: int) -> Tree:
            inequality, yes, no, state = nodes[slot]
            if inequality is None:
                return StateLeaf(state)
            test, answer = table.columns.test(inequality)
            return Decision(
                test, *(grow(table, nodes, each) for each in ((yes, no) if answer else (no, yes)))
            )

        *trees, decoder = (
            grow(table, nodes, ROOT) for table, nodes in zip(self.tables, snapshot, strict=True)
        )
        layers = (replace(old, tree=tree) for old, tree in zip(self._start.layers, trees, strict=True))
        return replace(self._start, layers=tuple(layers), decoder=decoder)

    def decisions(self, tree: int) -> list[tuple[int, Inequality]]:
        """Each one's slot and test."""
        nodes = self.tables[tree].nodes
        return [(slot, test) for slot in self.slots[tree] if (test := nodes[slot].test)]

    def some_decision(self, trees: range) -> tuple[int, int, Inequality] | None:
        """Its tree, slot and test."""
        sizes = [len(self.slots[tree]) // 2 for tree in trees]
        if not any(sizes):
            return None
        tree = self.rng.choices(trees, sizes)[0]
        return tree, *self.rng.choice(self.decisions(tree))

    def leaves(self, tree: int) -> list[int]:
        nodes = self.tables[tree].nodes
        return [slot for slot in self.slots[tree] if nodes[slot].yes < 0]

    def states(self, layer: int) -> list[int]:
        nodes = self.tables[layer].nodes
        return sorted({nodes[slot].state for slot in self.leaves(layer)})

    def free_slots(self, tree: int, n: int) -> list[int]:
        used = set(self.slots[tree])
        return [slot for slot in range(len(used) + n) if slot not in used][:n]

    def count_at(self, tree: int, column: int) -> Count:
        columns = self.tables[tree].columns
        assert isinstance(columns, CountColumns)
        return columns.counts[column]

    def blocks(self, tree: int) -> list[tuple[int, int]]:
        """For each block of a table's columns, its first column and the layer whose states it counts."""
        if tree == self.last:
            return [(sum(self.n_states[:layer]), layer) for layer in range(self.last)]
        return [
            (first, tree - 1)
            for first in range(0, self.tables[tree].counts.shape[1], self.n_states[tree - 1])
        ]

    def some_lines(self, tree: int, n: int) -> Array:
        """Up to `n` of the sums that a tree might test."""
        if tree and tree not in self._lines:
            self._lines[tree] = as_lines(self._sums_to_try(tree))
        lines = self._lines[tree] if tree else self._feature_lines
        return lines if len(lines) <= n else lines[self._shuffler.permutation(len(lines))[:n]]

    def best_test(
        self, tree: int, rows: Array, amounts: Array, lines: Array, prior: Array
    ) -> tuple[Inequality | None, float]:
        """See `kernels.best_split`."""
        self.evaluator.work += len(rows) * len(lines)
        line, least, cost = kernels.best_split(self.tables[tree].counts, rows, amounts, lines, prior)
        return (None if line < 0 else inequality_of(lines[line], least)), cost

    def _forget(self, *keys: int | str) -> None:
        self._known = {key: value for key, value in self._known.items() if key not in keys}

    def _intricacy_of(self, tree: int) -> float:
        """Roughly the nats that it takes to write down a tree's thresholds, sets and features."""
        if tree not in self._known:
            nodes, of_tests = self.tables[tree].nodes, self._of_tests[tree]
            tests = [nodes[slot].test for slot in self.slots[tree]]
            group = self.tables[tree].columns.group
            feature = 0.0 if tree else 2 * math.log(max(len(group) / FEW_FEATURES, 1))
            for test in set(tests).difference(of_tests):
                assert test is not None
                states = (
                    len(test.plus) + len(test.minus) - 1 if len(test.plus) < len(group[test.plus[0]]) else 0
                )
                of_tests[test] = feature + math.log(test.least) + PER_STATE * states
            self._known[tree] = sum(map(of_tests.__getitem__, tests))
        return float(self._known[tree])

    def _sums(self) -> Array:
        if SUMS not in self._known:
            self._known[SUMS] = tally(self.decoder.leaf, self.targets, len(self.decoder.nodes))
        return np.asarray(self._known[SUMS])

    def _sums_to_try(self, tree: int) -> list[Sum]:
        """Each state alone, all together, those that the tree has, and a sample of pairs and of deltas."""
        sums = [sum_of(test) for _, test in self.decisions(tree)]
        for first, layer in self.blocks(tree):
            live = [first + state for state in self.states(layer)]
            if len(live) > 1:
                sums += [(column,) for column in live]
            pairs = self._some_pairs(live, len(live) + len(live) // 2)
            if len(live) > 3:
                sums += [(min(pair), max(pair)) for pair in pairs[len(live) :]]
            if self.count_at(tree, first).scope != "self":
                sums.append(tuple(range(first, first + self.n_states[layer])))
                sums += [(a, ~b) for a, b in pairs[: len(live)]]
        return sums

    def _some_pairs(self, items: list[int], n: int) -> list[tuple[int, int]]:
        """Up to `n` different ordered pairs."""
        chosen = self._shuffler.permutation(len(items) * (len(items) - 1))[:n].tolist()
        steps = (divmod(each, len(items) - 1) for each in chosen)
        return [(items[first], items[(first + 1 + step) % len(items)]) for first, step in steps]


def _with_room(recipe: Recipe) -> Recipe:
    """With spare states in each layer. A count of all the states takes in the spare ones too."""
    room = [max(ROOM, len(layer.states) + SPARE) for layer in recipe.layers]

    def widened(count: Count) -> Count:
        is_all = len(count.states) == len(recipe.layers[count.layer].states)
        return replace(count, states=frozenset(range(room[count.layer]))) if is_all else count

    def changed(tree: Tree) -> Tree:
        return map_tests(tree, lambda test: map_counts(test, widened))

    layers = (Layer(changed(layer.tree), (None,) * n) for layer, n in zip(recipe.layers, room, strict=True))
    return replace(recipe, layers=tuple(layers), decoder=changed(recipe.decoder))
