"""Fitting one scikit-learn tree, and turning it into a tree of typed tests."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, permutations
from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from graphchef.arrays import Array, distinct_rows
from graphchef.data.encoding import Feature
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureAtMost, FeatureIn, Test
from graphchef.recipe.tree import MAX_DEPTH, Decision, Leaf, Tree

MAX_LEAVES = 50  # the paper's 100 nodes; with more than 25 outcomes, two leaves for each
DELTA_STATES = 24  # only this many of the commonest states are compared, as the pairs grow with the square
BINS, BINS_IF_LARGE, LARGE = 256, 32, 2_000_000  # per numeric feature; large is in table cells
ALIKE = 0.01  # two tests divide rows alike if they disagree on at most this share of the smaller side


class Candidate(NamedTuple):
    """A column of whole numbers to split on, and the test that a split just above a value stands for."""

    values: Array
    test: Callable[[int], Test]
    yes_above: bool = True
    plainer: tuple[Candidate, ...] = ()  # to ask instead, where one divides the rows alike


def grow(
    candidates: Sequence[Candidate],
    targets: Array,
    weights: Array,
    leaf: Callable[[int], Leaf],
    seed: int,
    leaves: int | None = None,
) -> Tree:
    if not candidates or len(np.unique(targets)) < 2:
        return leaf(int(np.bincount(targets, weights, minlength=1).argmax()))
    matrix = np.array([candidate.values for candidate in candidates], dtype=np.float32).T
    most = leaves or max(MAX_LEAVES, 2 * len(np.unique(targets)))
    model = DecisionTreeClassifier(max_leaf_nodes=most, max_depth=MAX_DEPTH, random_state=seed)
    with warnings.catch_warnings():  # distinct rows are few, so many states can look like a regression target
        warnings.filterwarnings("ignore", "The number of unique classes")
        fitted = model.fit(matrix, targets, sample_weight=weights).tree_

    def convert(node: int, rows: Array) -> Tree:
        if fitted.children_left[node] < 0:
            return leaf(int(model.classes_[fitted.value[node, 0].argmax()]))
        candidate, value = candidates[fitted.feature[node]], math.floor(fitted.threshold[node])
        is_above = candidate.values[rows] > value
        below = convert(fitted.children_left[node], rows[~is_above])
        above = convert(fitted.children_right[node], rows[is_above])
        for plain in candidate.plainer:
            for side, yes, no in ((is_above, above, below), (~is_above, below, above)):
                if (found := _dividing_value(plain.values[rows], side, weights[rows])) is not None:
                    return Decision(plain.test(found), yes, no)
        return Decision(candidate.test(value), *((above, below) if candidate.yes_above else (below, above)))

    return convert(0, np.arange(len(targets)))


def _dividing_value(values: Array, side: Array, weights: Array) -> int | None:
    """A value that the rows of `side` are above and the others are not, or nearly so."""
    inside, outside = (np.bincount(values, weights * each).cumsum() for each in (side, ~side))
    astray = inside + (outside[-1] - outside)
    return int(astray.argmin()) if astray.min() <= ALIKE * min(inside[-1], outside[-1]) else None


def grow_on_counts(
    columns: list[Count],
    counts: Array,
    targets: Array,
    weights: Array,
    leaf: Callable[[int], Leaf],
    seed: int,
    leaves: int | None = None,
) -> Tree:
    """Fit on the distinct rows of `counts` and their deltas. Rows of weight 0 play no part."""
    rows = np.column_stack([counts, targets]).astype(np.int32)[weights > 0]
    first, row_of = distinct_rows(rows)
    candidates = list(_count_candidates(columns, rows[first]))
    return grow(candidates, rows[first, -1], np.bincount(row_of, weights[weights > 0]), leaf, seed, leaves)


def _count_candidates(columns: list[Count], counts: Array) -> Iterator[Candidate]:
    def at_least(count: Count, values: Array) -> Candidate:
        return Candidate(values, lambda below: CountAtLeast(count, below + 1))

    def delta(count: Count, other: Count) -> Candidate:
        # Beside a rare state, "more O than Br" is only a confusing way to ask for any O.
        larger = plain[count].values > plain[other].values
        return Candidate(larger, lambda _: CountExceeds(count, other), plainer=(plain[count], plain[other]))

    plain = {
        count: at_least(count, values)
        for count, values in zip(columns, counts.T, strict=False)
        if values.any()
    }
    yield from plain.values()
    for (scope, *_), together in groupby(plain, key=lambda count: count.place):
        if scope != "self":
            counted = list(together)
            common = sorted(counted, key=lambda count: -np.count_nonzero(plain[count].values))[:DELTA_STATES]
            pairs = permutations([count for count in counted if count in common], 2)
            yield from (delta(count, other) for count, other in pairs)


def feature_candidates(features: Sequence[Feature], columns: Sequence[Array]) -> Iterator[Candidate]:
    def one_of(test: FeatureIn, answers: Array) -> Candidate:
        return Candidate(answers, lambda _: test)

    bins = BINS if sum(map(len, columns)) < LARGE else BINS_IF_LARGE
    for feature, values in zip(features, columns, strict=True):
        if feature.kind != "categorical":
            yield from _numeric_candidates(feature, values.astype(np.float64), bins)
        for code, category in enumerate(feature.categories):
            yield one_of(FeatureIn(feature.name, frozenset({category})), values == code)


def _numeric_candidates(feature: Feature, values: Array, bins: int) -> Iterator[Candidate]:
    """The values in bins, with the missing ones above all others and, if there are any, also below."""
    missing = np.isnan(values)
    distinct = np.unique(values[~missing])
    if not len(distinct):
        return
    tops = np.unique(np.ceil(np.linspace(0, len(distinct), bins + 1)[1:]).astype(int) - 1)
    binned = np.searchsorted(distinct[tops], values).astype(np.int16)  # NaN sorts last

    def test(last_bin: int, if_missing: bool) -> Test:
        gap = distinct[tops[last_bin] :][:2].tolist()
        if feature.kind == "boolean":
            return FeatureAtMost(feature.name, gap[0] + 0.5, if_missing)
        return FeatureAtMost(feature.name, short_threshold(gap[0], gap[-1]), if_missing)

    if missing.any():
        yield Candidate(binned, lambda last: test(last, False), yes_above=False)
        yield Candidate(np.where(missing, 0, binned), lambda last: test(last, True), yes_above=False)
    else:  # a missing value in new data goes the way of the median
        median = np.median(binned)
        yield Candidate(binned, lambda last: test(last, bool(median <= last)), yes_above=False)


def short_threshold(low: float, high: float) -> float:
    """A number with few digits that is at least `low` and below `high`, near the middle."""
    middle = low / 2 + high / 2
    if low.is_integer() and high - low == 1:
        return low
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(
        (value for value in rounded if abs(value - middle) <= high / 4 - low / 4 and value < high), low
    )
