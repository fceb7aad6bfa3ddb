"""The evaluator's inner loops, compiled."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphchef.arrays import Array
from graphchef.compiled import compiled


class Program(NamedTuple):
    """A tree as arrays by node number. A decision says yes if `sum(signs * row[columns]) >= least`."""

    is_leaf: Array
    end: Array  # see `subtree_ends`
    least: Array
    first_term: Array  # node n's columns and signs are first_term[n] : first_term[n + 1]
    columns: Array
    signs: Array
    state: Array  # of a leaf


class Readers(NamedTuple):
    """Where each colour is counted in a later table: entries first[colour] : first[colour + 1]."""

    first: Array
    row: Array
    column: Array  # of state 0
    times: Array


@compiled
def reroute(program: Program, table: Array, leaf: Array, stale: Array) -> tuple[Array, Array]:
    """Send the stale rows down the tree again. Returns those that moved, and the leaves that they left."""
    is_leaf, end, least, first_term, columns, signs, _ = program
    moved, left = np.empty(len(leaf), np.int32), np.empty(len(leaf), np.int32)
    n_moved = 0
    for row in range(len(leaf)):
        if not stale[row]:
            continue
        stale[row] = False
        node = 0
        while not is_leaf[node]:
            total = 0
            for term in range(first_term[node], first_term[node + 1]):
                total += signs[term] * table[row, columns[term]]
            node = node + 1 if total >= least[node] else end[node + 1]
        if node != leaf[row]:
            moved[n_moved], left[n_moved] = row, leaf[row]
            n_moved += 1
            leaf[row] = node
    return moved[:n_moved], left[:n_moved]


@compiled
def recount(
    readers: Readers, colours: Array, old: Array, new: Array, table: Array, stale: Array, mark: bool
) -> None:
    """Move each colour's nodes from its old state's column to its new one's, wherever they are counted."""
    first, rows, columns, times = readers
    for index in range(len(colours)):
        before, after = old[index], new[index]
        if before == after:
            continue
        for entry in range(first[colours[index]], first[colours[index] + 1]):
            row = rows[entry]
            table[row, columns[entry] + before] -= times[entry]
            table[row, columns[entry] + after] += times[entry]
            stale[row] = mark


@compiled
def retally(tally: Array, rows: Array, old: Array, new: Array, group: Array, weight: Array) -> None:
    """Move each row's weight from its old leaf to its new one, in `tally[leaf, group]`."""
    for index in range(len(rows)):
        row = rows[index]
        tally[old[index], group[row]] -= weight[row]
        tally[new[index], group[row]] += weight[row]


@compiled
def class_counts(program: Program, tally: Array, n_classes: int) -> Array:
    """Nodes x classes: the training instances under each node, or under the nearest above that has any."""
    n_nodes = len(program.end)
    counts = tally[:, :n_classes].copy()
    for node in range(n_nodes - 1, -1, -1):
        if not program.is_leaf[node]:
            counts[node] = counts[node + 1] + counts[program.end[node + 1]]
    for node in range(n_nodes):
        if not program.is_leaf[node]:
            for child in (node + 1, np.int64(program.end[node + 1])):
                if counts[child].sum() == 0:
                    counts[child] = counts[node]
    return counts


@compiled
def count_correct(program: Program, tally: Array, class_weights: Array) -> Array:
    """Parts x classes: the instances classified correctly, when leaves decide as `Recipe.class_of` does."""
    n_classes = len(class_weights)
    counts = class_counts(program, tally, n_classes)
    correct = np.zeros((tally.shape[1] // n_classes, n_classes), np.int64)
    for node in range(len(counts)):
        total = counts[node].sum()
        if program.is_leaf[node] and total > 0:
            chosen = np.argmax(counts[node] / total * class_weights)
            for part in range(len(correct)):
                correct[part, chosen] += tally[node, part * n_classes + chosen]
    return correct
