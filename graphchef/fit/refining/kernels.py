"""The search's inner loops, compiled."""

from __future__ import annotations

import numpy as np

from graphchef.arrays import Array
from graphchef.compiled import compiled
from graphchef.fit.kernels import COLUMN, ROW, TIMES

HIGHEST = 4095  # larger counts are searched as if they were this
FIRST_ROOM = 64  # rows of a histogram, which grows when a count needs more
BY_COST = np.zeros(0)  # the `prior` with which `best_split` reads its amounts as costs


@compiled
def log_loss(sums: Array, prior: Array) -> float:
    """In nats, of rows of class totals, each predicting its own totals smoothed by `prior`."""
    loss, strength = 0.0, prior.sum()
    for row in range(len(sums)):
        size = strength
        for label in range(len(prior)):
            size += sums[row, label]
        for label in range(len(prior)):
            if sums[row, label] > 0:
                loss -= sums[row, label] * np.log((sums[row, label] + prior[label]) / size)
    return loss


@compiled
def best_split(
    counts: Array, rows: Array, amounts: Array, terms: Array, prior: Array
) -> tuple[int, int, float]:
    """The line of `terms` and the threshold that divide `rows` best, and the cost then; line -1 if none does.

    A line is its number of terms, then the terms as in `fit.kernels`; one that subtracts has the threshold 1.
    `amounts` has a row for each of `rows`. With a `prior` they are class weights, and the cost is the log
    loss. With `BY_COST` they are two costs: of answering yes, and of answering no.
    """
    width = amounts.shape[1]
    whole, sides = amounts.sum(axis=0), np.zeros((2, width))
    histogram = np.zeros((FIRST_ROOM, width))
    sizes = np.zeros(FIRST_ROOM, np.int32)
    values = np.empty(len(rows), np.int32)
    best_line, best_least, best_cost = -1, 0, np.inf
    for line in range(len(terms)):
        n_terms, top = terms[line, 0], 0
        cap = 1 if terms[line, n_terms] < 0 else HIGHEST
        values[:] = 0
        for term in terms[line, 1 : n_terms + 1]:
            counted, sign = np.uint32(max(term, ~term)), 1 if term >= 0 else -1
            for index in range(len(rows)):
                values[index] += sign * counts[np.uint32(rows[index]), counted]
        for index in range(len(rows)):
            values[index] = min(max(values[index], 0), cap)
            top = max(top, values[index])
        if top >= len(sizes):
            histogram = np.zeros((2 * top, width))
            sizes = np.zeros(2 * top, np.int32)
        for index in range(len(rows)):
            filled = np.uint32(values[index])
            if filled > 0:
                sizes[filled] += 1
                for column in range(width):
                    histogram[filled, column] += amounts[index, column]
        sides[0], above, lowest_above = 0.0, 0, 0
        for value in range(top, -1, -1):
            if value and not sizes[value]:
                continue
            if 0 < above < len(rows):
                for column in range(width):
                    sides[1, column] = whole[column] - sides[0, column]
                cost = log_loss(sides, prior) if len(prior) else sides[0, 0] + sides[1, 1]
                if cost < best_cost - 1e-9:
                    best_line, best_least, best_cost = line, (value + lowest_above + 1) // 2, cost
            above, lowest_above, sizes[value] = above + sizes[value], value, 0
            for column in range(width):
                sides[0, column] += histogram[value, column]
                histogram[value, column] = 0.0
    return best_line, best_least, best_cost


@compiled
def blame(
    first: Array, links: Array, rows: Array, residual: Array, by_node: bool, first_column: int
) -> Array:
    """For each of `rows`, the positive and the negative residuals of the rows that count it.

    Only counts from `first_column` on are looked at.
    """
    sums = np.zeros((len(rows), 2))
    for index in range(len(rows)):
        for link in range(first[rows[index]], first[rows[index] + 1]):
            if links[link, COLUMN] >= first_column:
                amount = residual[links[link, ROW]] * (links[link, TIMES] if by_node else 1)
                sums[index, 0 if amount > 0 else 1] += abs(amount)
    return sums


@compiled
def costs(logs: Array, leaves: Array, targets: Array, rows: Array) -> Array:
    """The log loss of each of `rows` in its one of `leaves`, whose log-probabilities are `logs`."""
    found = np.zeros(len(rows))
    for index in range(len(rows)):
        row, leaf = np.uint32(rows[index]), np.uint32(leaves[index])
        for label in range(logs.shape[1]):
            found[index] -= logs[leaf, label] * targets[row, label]
    return found


@compiled
def residuals(probabilities: Array, leaf: Array, targets: Array, rows: Array, label: int) -> Array:
    """By how much each of `rows` is more of the class than its leaf says; 0 for the other rows."""
    found = np.zeros(len(leaf))
    for row in rows:
        found[row] = targets[row, label] - probabilities[leaf[row], label]
    return found


@compiled
def centred(counts: Array, rows: Array, columns: Array) -> Array:
    """`columns` x `rows` of the counts, less each column's mean."""
    found = np.empty((len(columns), len(rows)))
    for place in range(len(columns)):
        column, total = np.uint32(columns[place]), 0
        for index in range(len(rows)):
            value = counts[np.uint32(rows[index]), column]
            found[place, index], total = value, total + value
        found[place] -= total / len(rows)
    return found
