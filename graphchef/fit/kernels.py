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
AT_ONCE = (
    8  # links listed per colour whether or not it has so many, since a loop of varying length mispredicts
)


@compiled
def leaves_from(code: Array, top: int | np.int64, counts: Array, rows: Array) -> Array:
    """Where each of `rows` ends if it starts at `top`.

    Rows go down together, a decision at a time and without branching, since their answers are unpredictable.
    """
    n_rows, width, cells = len(rows), np.uint64(counts.shape[1]), counts.ravel()
    reached, totals = np.empty(len(counts), np.int32), np.empty(n_rows, np.int32)
    order = np.empty(2 * n_rows, np.uint32)  # rows change halves at a decision: yes in front, no behind
    for index in range(n_rows):
        order[index] = rows[index]
    waiting: list[tuple[Any, Any, Any]] = [(np.int64(top), 0, n_rows)]
    while waiting:
        slot, start, size = waiting.pop()
        here = order[start : start + size]
        if code[slot, YES] < 0:
            for index in range(size):
                reached[here[index]] = slot
            continue
        start = start + n_rows if start < n_rows else start - n_rows
        there, terms = order[start : start + size], code[slot, TERMS : TERMS + code[slot, N_TERMS]]
        least, n_yes, last = code[slot, LEAST], np.uint64(0), np.uint64(size - 1)
        if 1 <= len(terms) <= 2 and terms[0] >= 0:  # most tests, in one pass
            one, two = np.uint64(terms[0]), np.uint64(max(terms[-1], ~terms[-1]))
            sign = 0 if len(terms) == 1 else 1 if terms[1] >= 0 else -1
            for index in range(np.uint64(size)):
                row = here[index]
                there[n_yes] = there[last + n_yes - index] = row
                n_yes += np.uint64(cells[row * width + one] + sign * cells[row * width + two] >= least)
        else:
            totals[:size] = 0
            for term in terms:
                one, sign = np.uint64(max(term, ~term)), 1 if term >= 0 else -1
                for index in range(np.uint64(size)):
                    totals[index] += sign * cells[here[index] * width + one]
            for index in range(np.uint64(size)):
                there[n_yes] = there[last + n_yes - index] = here[index]
                n_yes += np.uint64(totals[index] >= least)
        middle = np.int64(n_yes)
        if middle:
            waiting.append((np.int64(code[slot, YES]), start, middle))
        if middle < size:
            waiting.append((np.int64(code[slot, NO]), start + middle, size - middle))
    for index in range(n_rows):
        totals[index] = reached[np.uint32(rows[index])]
    return totals


@compiled
def slots_from(code: Array, top: int | np.int64) -> Array:
    """Those in use from `top` down, each before its branches."""
    slots, n_done, n_found = np.empty(len(code), np.int64), 0, 1
    slots[0] = top
    while n_done < n_found:
        slot = slots[n_done]
        if code[slot, YES] >= 0:
            slots[n_found], slots[n_found + 1] = code[slot, YES], code[slot, NO]
            n_found += 2
        n_done += 1
    return slots[:n_found]


@compiled
def _slots_under(code: Array, top: int) -> Array:
    is_under = np.zeros(len(code), np.bool_)
    for slot in slots_from(code, top):
        is_under[slot] = True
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
def changes_of(first: Array, moves: Array, state: Array) -> Array:
    """For each link of a colour that `moves` gave another state: `link << 32 | before << 16 | after`."""
    changed, n_changed, n_links = np.empty(len(moves), np.uint32), 0, 0
    for index in range(len(moves)):
        # Unsigned indices spare numba its check for negative ones.
        colour = np.uint64(moves[index, 0])
        is_changed = moves[index, 2] != state[colour]
        changed[np.uint64(n_changed)] = index
        n_changed += is_changed
        n_links += is_changed * (first[colour + np.uint64(1)] - first[colour])
    changes, filled = np.empty(n_links + AT_ONCE, np.int64), 0
    for index in changed[:n_changed]:
        colour = np.uint64(moves[index, 0])
        start, size = first[colour], first[colour + np.uint64(1)] - first[colour]
        change = start << 32 | moves[index, 2] << 16 | state[colour]
        for step in range(AT_ONCE):
            changes[np.uint64(filled + step)] = change + (step << 32)
        for step in range(AT_ONCE, size):
            changes[np.uint64(filled + step)] = change + (step << 32)
        filled += size
    return changes[:n_links]


@compiled
def recount(links: Array, changes: Array, counts: Array, stale: Array, sign: int) -> None:
    """Correct `counts` for `changes`, or with a `sign` of -1 take that back."""
    cells, width = counts.ravel(), np.uint64(counts.shape[1])
    for change in changes:
        link = np.uint64(change >> 32)
        before, after = np.uint64(change >> 16 & 0xFFFF), np.uint64(change & 0xFFFF)
        row, times = np.uint64(links[link, ROW]), sign * links[link, TIMES]
        cell = row * width + np.uint64(links[link, COLUMN])
        cells[cell + before] -= times
        cells[cell + after] += times
        if sign > 0:
            stale[row] = True


@compiled
def move_back(moves: Array, leaf: Array, state: Array) -> None:
    for index in range(len(moves)):
        leaf[moves[index, 0]], state[moves[index, 0]] = moves[index, 1], moves[index, 2]


@compiled
def covers(leaf: Array, cover: Array, n_slots: int) -> Array:
    sums = np.zeros(n_slots, np.int64)
    for row in range(len(leaf)):
        sums[np.uint32(leaf[row])] += cover[row]
    return sums


@compiled
def tally(leaf: Array, amounts: Array, n_slots: int) -> Array:
    """Slots x columns: the sum of `amounts` over the rows in each leaf."""
    sums = np.zeros((n_slots, amounts.shape[1]))
    for row in range(len(leaf)):
        slot = np.uint32(leaf[row])
        for column in range(amounts.shape[1]):
            sums[slot, column] += amounts[row, column]
    return sums
