"""TreeSHAP values of one tree, with a player for each quantity that it asks about."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from graphchef.arrays import Array, distinct_rows
from graphchef.recipe.running import Ask
from graphchef.recipe.tests import CountAtLeast, CountExceeds, Test
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf, Tree, subtree_ends, tests_of, walk

FLOOR = 1e-6  # added to each leaf's cover, since shap divides by them


class Shapley(NamedTuple):
    players: list[Test]  # for each quantity, one of the tests that ask about it
    distinct: Array  # distinct rows x players
    row_of: Array  # per row: which of those it is

    def of(self, player: int) -> Array:
        return np.asarray(self.distinct[self.row_of, player])


def player_of(test: Test) -> Hashable:
    """A feature, the node's own state in one layer, a count whatever its threshold, or a delta."""
    if isinstance(test, CountAtLeast):
        return test.count.layer if test.count.scope == "self" else test.count
    return test if isinstance(test, CountExceeds) else test.feature


def shapley(tree: Tree, ask: Ask, outcomes: Array) -> Shapley:
    """What each player adds to the probability of each row's outcome: a state, or in the decoder a class.

    An absent player sends a row down both branches, in proportion to their training covers.
    """
    tests, rows = list(dict.fromkeys(tests_of(tree))), np.arange(len(outcomes))
    asking: dict[Hashable, list[int]] = {}
    for column, test in enumerate(tests):
        asking.setdefault(player_of(test), []).append(column)
    players = [tests[columns[0]] for columns in asking.values()]
    if not tests or not len(rows):
        return Shapley(players, np.zeros((1, len(players))), np.zeros(len(rows), int))

    answers = np.column_stack([ask(test, rows) for test in tests])
    first, row_of = distinct_rows(
        np.column_stack([answers, outcomes[:, None].astype(np.int32).view(np.uint8)])
    )
    answers, outcomes = answers[first], outcomes[first]
    # shap only knows thresholds. Where a player's tests are no thresholds on one number, as with sets of
    # categories, the rows that answer them alike get a tree of their own, in which they are.
    unordered = [
        column for columns in asking.values() if not _is_ordered(answers[:, columns]) for column in columns
    ]
    group_of = distinct_rows(answers[:, unordered])[1]
    values, model = (
        np.zeros((len(first), len(players))),
        _model(tree, tests, list(asking), int(outcomes.max())),
    )
    for group in range(group_of.max() + 1):
        members = np.flatnonzero(group_of == group)
        found = _explain(model, answers[members], list(asking.values()))
        values[members] = found[np.arange(len(members)), :, outcomes[members]]
    return Shapley(players, np.where(np.abs(values) < 1e-12, 0, values), row_of)


def _ranks(answers: Array) -> tuple[Array, Array]:
    """Each row's number of yeses, and for each test the least such number among the rows that pass it."""
    ranks = answers.sum(axis=1)
    return ranks, np.where(answers, ranks[:, None], answers.shape[1] + 1).min(axis=0)


def _is_ordered(answers: Array) -> bool:
    ranks, least = _ranks(answers)
    return np.array_equal(answers, ranks[:, None] >= least)


def _model(tree: Tree, tests: list[Test], players: list[Hashable], top_outcome: int) -> dict[str, Array]:
    """The arrays that shap takes, with each decision's test in place of its threshold."""
    nodes, ends = list(walk(tree)), subtree_ends(tree)
    sizes = [
        len(node.counts) if isinstance(node, ClassLeaf) else getattr(node, "state", 0) + 1 for node in nodes
    ]
    values = np.zeros((len(nodes), max(2, top_outcome + 1, *sizes)))  # one output would lose its axis
    covers, (left, right, features, asked) = np.zeros(len(nodes)), np.full((4, len(nodes)), -1)
    for number, node in reversed(list(enumerate(nodes))):
        if isinstance(node, Decision):
            branches = [ends[number + 1], number + 1]  # a low rank answers no, and goes left
            left[number], right[number] = branches
            features[number], asked[number] = players.index(player_of(node.test)), tests.index(node.test)
            covers[number] = covers[branches].sum()
            values[number] = covers[branches] @ values[branches] / covers[number]
        else:
            covers[number] = node.cover + FLOOR
            if isinstance(node, StateLeaf):
                values[number, node.state] = 1
            else:
                values[number, : len(node.counts)] = node.probabilities
    return {
        "children_left": left,
        "children_right": right,
        "children_default": left,
        "features": features,
        "thresholds": asked,
        "values": values,
        "node_sample_weight": covers,
    }


def _explain(model: dict[str, Array], answers: Array, asking: list[list[int]]) -> Array:
    """Rows x players x outcomes."""
    from shap import TreeExplainer

    ranks, least = np.zeros((len(answers), len(asking))), np.zeros(answers.shape[1])
    for player, columns in enumerate(asking):
        ranks[:, player], least[columns] = _ranks(answers[:, columns])
    tree = model | {"thresholds": least[model["thresholds"]] - 0.5}
    return np.asarray(TreeExplainer({"trees": [tree]}).shap_values(ranks, check_additivity=False))
