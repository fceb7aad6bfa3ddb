"""Finding the test that divides some rows of a table best.

A *sum* is what a test adds up, as terms: `c` adds column `c` and `~c` subtracts it.
"""

from __future__ import annotations

import random
from collections.abc import Iterable

import numpy as np

from graphchef.arrays import Array
from graphchef.fit.columns import Inequality
from graphchef.fit.table import Table

Sum = tuple[int, ...]
MOST_ROWS = 4000  # that a proposal looks at; every edit is then judged on all of them


def sum_of(test: Inequality) -> Sum:
    return (*test.plus, *[~column for column in test.minus])


def as_lines(sums: Iterable[Sum]) -> Array:
    """The distinct ones, as `kernels.best_split` takes them."""
    distinct = list(dict.fromkeys(sums))
    width = max(map(len, distinct), default=0)
    lines = [(len(each), *each, *[0] * (width - len(each))) for each in distinct]
    return np.array(lines, np.int32).reshape(-1, width + 1)


def inequality_of(line: Array, least: int) -> Inequality:
    terms = line[1 : line[0] + 1].tolist()
    return Inequality(tuple(c for c in terms if c >= 0), tuple(~c for c in terms if c < 0), least)


def holds(table: Table, test: Inequality, rows: Array) -> Array:
    total = np.zeros(len(rows), np.int32)
    for column in test.plus:
        total += table.counts[rows, column]
    for column in test.minus:
        total -= table.counts[rows, column]
    return total >= test.least


def thinned(rows: Array, rng: random.Random) -> Array:
    step = len(rows) // MOST_ROWS + 1
    return rows if step == 1 else rows[rng.randrange(step) :: step].copy()


def toggled(test: Inequality, column: int, rng: random.Random) -> Inequality | None:
    """With `column` taken out or put in; None if that empties a side."""
    plus, minus, least = test
    if minus and (column in minus or (column not in plus and rng.random() < 0.5)):
        minus = tuple(sorted(set(minus) ^ {column}))
        return Inequality(plus, minus, least) if minus else None
    plus = tuple(sorted(set(plus) ^ {column}))
    return Inequality(plus, minus, least) if plus else None


def without(test: Inequality, column: int) -> Inequality | None:
    """None if that empties a side."""
    plus, minus = (tuple(each for each in side if each != column) for side in (test.plus, test.minus))
    return Inequality(plus, minus, test.least) if plus and bool(minus) == bool(test.minus) else None
