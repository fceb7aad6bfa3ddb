"""Edits of the encoder and the layers, which change what states mean."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from graphchef.arrays import Array
from graphchef.fit.columns import Inequality
from graphchef.fit.refining import kernels
from graphchef.fit.refining.decoder_moves import LINES, ask, split_at
from graphchef.fit.refining.draft import Draft
from graphchef.fit.refining.kernels import BY_COST
from graphchef.fit.refining.splitting import as_lines, holds, thinned, toggled
from graphchef.fit.table import ROOT, Node, Reader

EVEN = np.array([0.5, 0.5])  # the prior when dividing rows by the sign of their residuals
Step = tuple[Inequality, bool]  # a test, and the answer that leads on
Blamer = Callable[[Array], Array]  # see `kernels.blame`


class Carved(NamedTuple):
    state: int
    is_new: bool


def relabel(draft: Draft) -> bool:
    """Give a leaf another state."""
    if not draft.editable_layers:
        return False
    layer = draft.rng.choice(draft.editable_layers)
    slot, state = draft.rng.choice(draft.leaves(layer)), draft.rng.choice(draft.states(layer))
    if state == draft.tables[layer].nodes[slot].state:
        return False
    draft.edit(layer, slot, {slot: Node(state=state)})
    return True


def swap_test(draft: Draft) -> bool:
    """Replace a test by the one of a few that divides its rows most alike, or by any."""
    if not (site := draft.some_decision(range(draft.last))):
        return False
    (layer, slot, old), rng = site, draft.rng
    table, flip = draft.tables[layer], rng.random() < 0.35
    node, rows = table.nodes[slot], thinned(table.rows_under(slot), rng)
    if rng.random() < 0.3:
        test = _any_test(draft, layer, rows)
    else:
        is_yes = holds(table, old, rows) != flip
        costs = np.column_stack([~is_yes, is_yes]) * np.sqrt(table.cover[rows, None] + 1.0)
        test, _ = draft.best_test(
            layer, rows, costs, draft.some_lines(layer, _n_lines(draft, layer) // 4), BY_COST
        )
    if test is None or test == old:
        return False
    draft.edit(layer, slot, {slot: Node(test, node.no, node.yes) if flip else node._replace(test=test)})
    return True


def separate(draft: Draft) -> bool:
    """Give a leaf a state of its own, and use it."""
    if not draft.editable_layers:
        return False
    layer = draft.rng.choice(draft.editable_layers)
    slot = draft.rng.choice(draft.leaves(layer))
    if (state := _new_state(draft, layer, like=draft.tables[layer].nodes[slot].state)) is None:
        return False
    draft.edit(layer, slot, {slot: Node(state=state)})
    return _use_state(draft, layer, state, draft.rng.choice(draft.slots[draft.last]))


def carve(draft: Draft) -> bool:
    """Pick out, by a test or two, nodes that go with the mistakes in some branch of the decoder.

    They get another state, or a new one that is then used.
    """
    if not draft.editable_layers:
        return False
    layer, focus = draft.rng.choice(draft.editable_layers), _some_focus(draft)
    blamer = _blamer(draft, draft.tables[layer].readers[-1], _residuals(draft, focus))
    carved = _carve(draft, layer, blamer, must_be_new=False)
    return carved is not None and (not carved.is_new or _use_state(draft, layer, carved.state, focus))


def carve_around(draft: Draft) -> bool:
    """Pick out nodes whose neighbours go with the mistakes, and then those neighbours in the next layer.

    Neither state need help alone, so no smaller move would find the pair.
    """
    if len(draft.editable_layers) < 2:
        return False
    layer, focus = draft.rng.choice(draft.editable_layers[:-1]), _some_focus(draft)
    table, following = draft.tables[layer : layer + 2]
    direct = _blamer(draft, following.readers[-1], _residuals(draft, focus))
    passed_back = direct(np.arange(len(following.leaf), dtype=np.int32)) @ (1.0, -1.0)
    blamer = _blamer(draft, table.readers[0], passed_back, first_column=draft.n_states[layer])
    if (inner := _carve(draft, layer, blamer, must_be_new=True)) is None:
        return False
    lines = as_lines((first + inner.state,) for first, _ in draft.blocks(layer + 1)[1:])
    outer = _carve(draft, layer + 1, direct, must_be_new=True, lines=lines)
    return outer is not None and _use_state(draft, layer + 1, outer.state, focus)


def _some_focus(draft: Draft) -> int:
    return ROOT if draft.rng.random() < 0.4 else draft.rng.choice(draft.slots[draft.last])


def _residuals(draft: Draft, focus: int) -> Array:
    """By how much each instance under `focus` is more of some class than the decoder thinks."""
    label, within = draft.rng.randrange(len(draft.prior)), draft.decoder.rows_under(focus)
    return kernels.residuals(draft.probabilities(), draft.decoder.leaf, draft.targets, within, label)


def _blamer(draft: Draft, reader: Reader, residuals: Array, first_column: int = 0) -> Blamer:
    by_node = draft.rng.random() < 0.5
    return lambda rows: kernels.blame(reader.first, reader.links, rows, residuals, by_node, first_column)


def _carve(
    draft: Draft, layer: int, blamer: Blamer, *, must_be_new: bool, lines: Array | None = None
) -> Carved | None:
    """With `lines`, by one test on one of those sums."""
    rng, table = draft.rng, draft.tables[layer]
    slot = rng.choice(draft.leaves(layer) if rng.random() < 0.75 else draft.slots[layer])
    is_leaf = not table.nodes[slot].test
    if len(rows := thinned(table.rows_under(slot), rng)) < 2:
        return None
    n_tests = 2 if lines is None and is_leaf and rng.random() < 0.4 else 1
    steps, rows = _pick_out(draft, layer, rows, blamer(rows), n_tests, lines)
    if not steps:
        return None
    old = int(table.state[rows[0]])
    others = [state for state in draft.states(layer) if state != old or not is_leaf]
    is_new = must_be_new or not others or rng.random() < 0.5
    if (state := _new_state(draft, layer, like=old) if is_new else rng.choice(others)) is None:
        return None
    nodes, free, at = {}, draft.free_slots(layer, 2 * len(steps)), slot
    for test, answer in steps:
        inside, outside = free.pop(), free.pop()
        nodes[at] = Node(test, inside, outside) if answer else Node(test, outside, inside)
        nodes[outside], at = table.nodes[slot], inside
    draft.edit(layer, slot, nodes | {at: Node(state=state)})
    return Carved(state, is_new)


def _pick_out(
    draft: Draft, layer: int, rows: Array, blame: Array, n_tests: int, lines: Array | None
) -> tuple[list[Step], Array]:
    """The tests, and the rows that pass them."""
    table, rng = draft.tables[layer], draft.rng
    steps: list[Step] = []
    while len(steps) < n_tests:
        if lines is None and not steps and rng.random() < 0.3:
            test = _any_test(draft, layer, rows)
        else:
            tried = (
                draft.some_lines(layer, rng.randint(2, _n_lines(draft, layer))) if lines is None else lines
            )
            test, _ = draft.best_test(layer, rows, blame, tried, EVEN)
        if test is None:
            break
        is_yes = holds(table, test, rows)
        is_smaller = bool(2 * table.cover[rows[is_yes]].sum() <= table.cover[rows].sum())
        answer = is_smaller == (rng.random() < 0.8)
        steps.append((test, answer))
        rows, blame = rows[is_yes == answer], blame[is_yes == answer]
    return steps, rows


def _n_lines(draft: Draft, layer: int) -> int:
    return LINES if layer else max(LINES, draft.tables[0].counts.shape[1] // 4)


def _any_test(draft: Draft, layer: int, rows: Array) -> Inequality | None:
    """One that tells two real neighbourhoods apart."""
    if len(rows) < 2:
        return None
    pair = rows[draft.rng.sample(range(len(rows)), 2)]
    return draft.best_test(layer, pair, np.eye(2), draft.some_lines(layer, 3), EVEN)[0]


def _new_state(draft: Draft, layer: int, like: int) -> int | None:
    """A spare state, which every later test now treats as it does `like`."""
    live = draft.states(layer)
    spare = next((state for state in range(draft.n_states[layer]) if state not in live), None)
    if spare is None:
        return None
    for reader in sorted({layer + 1, draft.last}):
        twins = {first + like: first + spare for first, counted in draft.blocks(reader) if counted == layer}
        changed, concerned = {}, {*twins, *twins.values()}
        for slot, old in draft.decisions(reader):
            if concerned.isdisjoint(old.plus + old.minus):
                continue
            test = Inequality(_twinned(old.plus, twins), _twinned(old.minus, twins), old.least)
            if not test.plus or (old.minus and not test.minus):
                return None
            if test != old:
                changed[slot] = Node(test, *draft.tables[reader].nodes[slot][1:])
        draft.rewrite(reader, changed)
    return spare


def _twinned(columns: tuple[int, ...], twins: dict[int, int]) -> tuple[int, ...]:
    spares = twins.values()
    kept = [column for column in columns if column not in spares]
    return tuple(sorted(kept + [twins[column] for column in kept if column in twins]))


def _use_state(draft: Draft, layer: int, state: int, focus: int) -> bool:
    """Have a test tell a new state from the one that it came from: an old test, or a new one at `focus`."""
    rng = draft.rng
    reader = rng.choice((layer + 1, draft.last))
    asking = [
        each for each in draft.decisions(reader) if draft.count_at(reader, each[1].plus[0]).layer == layer
    ]
    if not asking or rng.random() < 0.5:
        return split_at(draft, focus, as_lines([(draft.blocks(draft.last)[layer][0] + state,)]))
    slot, test = rng.choice(asking)
    column = draft.tables[reader].columns.group[test.plus[0]][state]
    is_alone = not test.minus and rng.random() < 0.2
    return ask(draft, reader, slot, test._replace(plus=(column,)) if is_alone else toggled(test, column, rng))
