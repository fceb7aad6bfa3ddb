"""The evaluator's inner loops, compiled.

A tree is a matrix with a row per slot. A leaf has YES < 0 and a STATE. A decision answers yes if the sum of
its terms is at least LEAST, where the term `c` adds column `c` and the term `~c` subtracts it.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.compiled import compiled

YES, NO, STATE, LEAST, N_TERMS, TERMS = range(6)
ROW, COLUMN, TIMES = range(3)  # of a link: where a colour is counted when in state 0, and how often


@compiled
def leaves_from(code: Array, top: int | np.int64, counts: Array, rows: Array) -> Array:
    """Where each of `rows` ends if it starts at `top`.

    Rows go down together, a decision at a time and without branching, since their answers are unpredictable.
    """
    order, reached = np.arange(len(rows), dtype=np.uint32), np.empty(len(rows), np.int32)
    rows, totals, others = (
        rows.astype(np.uint32),
        np.empty(len(rows), np.int32),
        np.empty((2, len(rows)), np.uint32),
    )
    waiting: list[tuple[Any, Any, Any]] = [(np.int64(top), 0, len(rows))]
    while waiting:
        slot, start, stop = waiting.pop()
        here, places = rows[start:stop], order[start:stop]
        if code[slot, YES] < 0:
            for place in places:
                reached[place] = slot
            continue
        totals[: len(here)] = 0
        for term in code[slot, TERMS : TERMS + code[slot, N_TERMS]]:
            column, sign = np.uint32(max(term, ~term)), 1 if term >= 0 else -1
            for index in range(len(here)):
                totals[index] += sign * counts[here[index], column]
        least, n_yes, n_no = code[slot, LEAST], np.uint32(0), np.uint32(0)
        for index in range(len(here)):
            row, place, is_yes = here[index], places[index], totals[index] >= least
            here[n_yes], places[n_yes], others[0, n_no], others[1, n_no] = row, place, row, place
            n_yes, n_no = np.uint32(n_yes + is_yes), np.uint32(n_no + (not is_yes))
        for index in range(n_no):
            here[n_yes + index], places[n_yes + index] = others[0, index], others[1, index]
        if n_yes:
            waiting.append((np.int64(code[slot, YES]), start, start + np.int64(n_yes)))
        if n_no:
            waiting.append((np.int64(code[slot, NO]), start + np.int64(n_yes), stop))
    return reached


@compiled
def _slots_under(code: Array, slot: int) -> Array:
    is_under, waiting, n_waiting = np.zeros(len(code), np.bool_), np.empty(len(code), np.int64), 1
    waiting[0] = slot
    while n_waiting:
        n_waiting -= 1
        node = waiting[n_waiting]
        is_under[node] = True
        if code[node, YES] >= 0:
            waiting[n_waiting], waiting[n_waiting + 1] = code[node, YES], code[node, NO]
            n_waiting += 2
    return is_under


@compiled
def mark_under(code: Array, slot: int, leaf: Array, stale: Array) -> None:
    is_under = _slots_under(code, slot)
    for row in range(len(leaf)):
        stale[row] |= is_under[np.uint32(leaf[row])]


@compiled
def rows_under(code: Array, slot: int, leaf: Array) -> Array:
    is_under = _slots_under(code, slot)
    rows, n_rows = np.empty(len(leaf) + 1, np.int32), 0
    for row in range(len(leaf)):
        rows[n_rows] = row
        n_rows += is_under[np.uint32(leaf[row])]
    return rows[:n_rows]


@compiled
def reroute(code: Array, counts: Array, leaf: Array, state: Array, stale: Array) -> Array:
    """Send the stale rows down the tree again. Returns each that moved, with its old leaf and old state.

    `stale` is padded to a multiple of 8, to be searched that many at a time.
    """
    rows, n_rows = np.empty(len(leaf) + 1, np.int32), 0
    for word, marks in enumerate(stale.view(np.uint64)):
        if marks:
            for row in range(np.uint64(8 * word), np.uint64(8 * word + 8)):
                rows[np.uint64(n_rows)] = row
                n_rows += stale[row]
    stale[:] = False
    reached = leaves_from(code, np.int64(0), counts, rows[:n_rows])
    moves, n_moves = np.empty((n_rows, 3), np.int32), 0
    for index in range(n_rows):
        at, slot = np.uint32(rows[index]), np.uint32(reached[index])
        moves[n_moves, 0], moves[n_moves, 1], moves[n_moves, 2] = at, leaf[at], state[at]
        n_moves += (slot != leaf[at]) | (code[slot, STATE] != state[at])
        leaf[at], state[at] = slot, code[slot, STATE]
    return moves[:n_moves]


@compiled
def recount(
    first: Array, links: Array, moves: Array, state: Array, counts: Array, stale: Array, sign: int
) -> int:
    """Correct `counts` for `moves`, or with a `sign` of -1 take that back. Returns the links followed."""
    followed, cells, width = 0, counts.ravel(), np.uint64(counts.shape[1])
    for index in range(len(moves)):
        # Unsigned indices spare numba its check for negative ones.
        colour = np.uint64(moves[index, 0])
        before, after = np.uint64(moves[index, 2]), np.uint64(state[colour])
        if before != after:
            start, stop = first[colour], first[colour + np.uint64(1)]
            followed += stop - start
            for link in range(np.uint64(start), np.uint64(stop)):
                row, times = np.uint64(links[link, ROW]), sign * links[link, TIMES]
                cell = row * width + np.uint64(links[link, COLUMN])
                cells[cell + before] -= times
                cells[cell + after] += times
                if sign > 0:
                    stale[row] = True
    return followed


@compiled
def move_back(moves: Array, leaf: Array, state: Array) -> None:
    for index in range(len(moves)):
        leaf[moves[index, 0]], state[moves[index, 0]] = moves[index, 1], moves[index, 2]


@compiled
def tally(leaf: Array, amounts: Array, n_slots: int) -> Array:
    """Slots x columns: the sum of `amounts` over the rows in each leaf."""
    sums = np.zeros((n_slots, amounts.shape[1]))
    for row in range(len(leaf)):
        slot = np.uint32(leaf[row])
        for column in range(amounts.shape[1]):
            sums[slot, column] += amounts[row, column]
    return sums
