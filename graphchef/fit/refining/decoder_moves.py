"""Edits of the decoder, where the labels say directly which test is best."""

from __future__ import annotations

import numpy as np

from graphchef.arrays import Array
from graphchef.fit.columns import Inequality
from graphchef.fit.kernels import leaves_from
from graphchef.fit.refining import kernels
from graphchef.fit.refining.draft import Draft
from graphchef.fit.refining.kernels import BY_COST
from graphchef.fit.refining.splitting import Sum, as_lines, sum_of, thinned
from graphchef.fit.table import Node

LINES = 32  # sums tried for one test
RANKED_SETS = 12
RIDGE = 0.05  # per instance, when ranking states


def retest(draft: Draft) -> bool:
    """Give a decision the test that best serves the branches that it has."""
    site = draft.some_decision(range(draft.last, draft.last + 1))
    return site is not None and _retest(draft, site[1], _lines_for(draft, site[1]), draft.rng.random() < 0.3)


def ask(draft: Draft, tree: int, slot: int, test: Inequality | None) -> bool:
    """Put `test` in a decision of any tree; in the decoder, often with the threshold that then suits best."""
    if test is None:
        return False
    if tree == draft.last and not test.minus and draft.rng.random() < 0.6:
        return _retest(draft, slot, as_lines([sum_of(test)]), False)
    draft.edit(tree, slot, {slot: draft.tables[tree].nodes[slot]._replace(test=test)})
    return True


def split(draft: Draft) -> bool:
    """Add a decision at any node."""
    slot = draft.rng.choice(draft.slots[draft.last])
    return split_at(draft, slot, _lines_for(draft, slot))


def split_at(draft: Draft, slot: int, lines: Array) -> bool:
    """Divide a leaf as well as `lines` can; or, above a decision, draw off instances of one class."""
    decoder, rng = draft.decoder, draft.rng
    rows, leaf_if = decoder.rows_under(slot), True
    if decoder.nodes[slot].test:
        sure, n_classes = rng.uniform(0.6, 0.97), len(draft.prior)
        new_leaf = np.full(n_classes, (1 - sure) / (n_classes - 1))
        new_leaf[rng.randrange(n_classes)] = sure
        costs = [
            draft.targets.take(rows, axis=0) @ -np.log(new_leaf),
            _costs(draft, rows, decoder.leaf[rows]),
        ]
        leaf_if = rng.random() < 0.7
        test, _ = draft.best_test(
            draft.last, rows, np.column_stack(costs[:: 1 if leaf_if else -1]), lines, BY_COST
        )
    else:
        test, _ = draft.best_test(draft.last, rows, draft.targets.take(rows, axis=0), lines, draft.prior)
    if test:
        _insert(draft, slot, test, leaf_if)
    return test is not None


def regrow(draft: Draft) -> bool:
    """Grow a branch afresh and greedily, while each decision pays its price."""
    decoder, top = draft.decoder, draft.rng.choice(draft.slots[draft.last])
    draft.edit(draft.last, top, {top: Node()})
    waiting = [top]
    while waiting:
        rows = decoder.rows_under(slot := waiting.pop())
        amounts = draft.targets.take(rows, axis=0)
        test, cost = draft.best_test(draft.last, rows, amounts, _lines_for(draft, slot), draft.prior)
        if test and kernels.log_loss(amounts.sum(axis=0, keepdims=True), draft.prior) - cost > draft.price:
            _insert(draft, slot, test, True)
            waiting += decoder.nodes[slot].yes, decoder.nodes[slot].no
    return True


def _retest(draft: Draft, slot: int, lines: Array, swap_branches: bool) -> bool:
    decoder = draft.decoder
    node, rows = decoder.nodes[slot], decoder.rows_under(slot)
    branches = (node.no, node.yes) if swap_branches else (node.yes, node.no)
    if any(decoder.nodes[branch].test for branch in branches):
        reached = (leaves_from(decoder.code, branch, decoder.counts, rows) for branch in branches)
        costs = np.column_stack([_costs(draft, rows, leaves) for leaves in reached])
        test, _ = draft.best_test(draft.last, rows, costs, lines, BY_COST)
    else:
        test, _ = draft.best_test(draft.last, rows, draft.targets.take(rows, axis=0), lines, draft.prior)
    if test is None or Node(test, *branches) == node:
        return False
    draft.edit(draft.last, slot, {slot: Node(test, *branches)})
    return True


def _costs(draft: Draft, rows: Array, leaves: Array) -> Array:
    return kernels.costs(np.log(draft.probabilities()), leaves, draft.targets, rows)


def _insert(draft: Draft, slot: int, test: Inequality, leaf_if: bool) -> None:
    """Put a decision above `slot`, with a new leaf for the answer `leaf_if`."""
    new, moved = draft.free_slots(draft.last, 2)
    decision = Node(test, new, moved) if leaf_if else Node(test, moved, new)
    draft.edit(draft.last, slot, {slot: decision, new: Node(), moved: draft.decoder.nodes[slot]})


def _lines_for(draft: Draft, slot: int) -> Array:
    ranked = _ranked_sums(draft, slot) if draft.rng.random() < 0.5 else []
    return as_lines(ranked) if ranked else draft.some_lines(draft.last, LINES)


def _ranked_sums(draft: Draft, slot: int) -> list[Sum]:
    """Rank a layer's states by how they go with a class at `slot`; then count one end, or compare the two."""
    rng, (first, layer) = draft.rng, draft.rng.choice(draft.blocks(draft.last))
    rows, live = (
        thinned(draft.decoder.rows_under(slot), rng),
        [first + state for state in draft.states(layer)],
    )
    if len(live) < 3 or len(rows) < 2:
        return []
    counts = kernels.centred(draft.decoder.counts, rows, np.array(live))
    wanted = draft.targets[:, rng.randrange(len(draft.prior))].take(rows)
    weights = np.linalg.solve(counts @ counts.T + RIDGE * len(rows) * np.eye(len(live)), counts @ wanted)
    order = [live[index] for index in np.argsort(weights.round(9), kind="stable").tolist()]
    sums: list[Sum] = []
    may_compare = draft.count_at(draft.last, first).scope != "self"
    for _ in range(RANKED_SETS):
        low = rng.randrange(1, len(order))
        ends = sorted(order[:low]), sorted(order[rng.randrange(low, len(order)) :])
        one, other = ends if rng.random() < 0.5 else ends[::-1]
        sums.append(tuple(one))
        if may_compare:
            sums.append((*one, *[~column for column in other]))
    return sums
