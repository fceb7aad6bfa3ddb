"""Noticing a column that gives the label away, such as a copy of it or something recorded after it."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import UNLABELLED, Column, Graphs
from graphchef.errors import listing, warn

MOST_MISTAKES_LEFT = 0.1  # of those that always answering the commonest class makes
FEWEST_IN_MINORITY = 10  # with fewer, one of many columns fits by chance
MOST_LEVELS = 20  # a numeric column with more values is judged by thresholds alone


def warn_of_leaks(graphs: Graphs) -> None:
    """Give it the training instances only, so that no test label steers the user's choice of columns."""
    labelled = graphs.labels != UNLABELLED
    labels = graphs.labels[labelled]
    minority = len(labels) - graphs.class_counts.max(initial=0)
    if minority < FEWEST_IN_MINORITY:
        return
    mistakes = {
        column.name: _mistakes(values[labelled], labels, column.categories is not None)
        for column in graphs.columns
        if (values := _per_instance(graphs, column)) is not None
    }
    leaks = sorted(
        (name for name in mistakes if mistakes[name] <= MOST_MISTAKES_LEFT * minority),
        key=mistakes.__getitem__,
    )
    if not leaks:
        return
    others = f" (so does {listing(leaks[1:])})" if leaks[1:] else ""
    warn(
        f"The column {leaks[0]!r} alone gives the class of {1 - mistakes[leaks[0]] / len(labels):.0%} of the "
        f"training {graphs.task}s{others}. If it would not be known when predicting, leave it out with "
        f"--ignore {leaks[0]!r}."
    )


def _per_instance(graphs: Graphs, column: Column) -> Array | None:
    """A graph has a value only if the column has one throughout it, as a copy of its label would."""
    if graphs.targets is not None:
        return np.asarray(column.values[graphs.targets])
    values = np.full(graphs.n_graphs, np.nan)
    values[graphs.node_graph] = column.values
    return values if np.array_equal(values[graphs.node_graph], column.values, equal_nan=True) else None


def _mistakes(values: Array, labels: Array, is_categorical: bool) -> int:
    levels, codes = np.unique(values, return_inverse=True)  # all NaNs are one level
    if is_categorical or len(levels) <= MOST_LEVELS:
        return _by_category(codes, labels)
    missing = np.isnan(values)
    return _by_thresholds(values[~missing], labels[~missing]) + _by_category(codes[missing], labels[missing])


def _by_category(codes: Array, labels: Array) -> int:
    """The mistakes of answering each category's commonest class. A category of one row shows nothing."""
    if not len(codes):
        return 0
    n_classes = int(labels.max()) + 1
    pairs, counts = np.unique(codes.astype(np.int64) * n_classes + labels, return_counts=True)
    commonest = np.zeros(codes.max() + 1, np.int64)
    np.maximum.at(commonest, pairs // n_classes, counts)
    return len(codes) - int(commonest[commonest > 1].sum())


def _by_thresholds(values: Array, labels: Array) -> int:
    """The mistakes of the best threshold between each class and the next, in order of their medians."""
    by_class = sorted((np.sort(values[labels == label]) for label in np.unique(labels)), key=np.median)
    total = 0
    for low, high in pairwise(by_class):
        wrong = len(low) - np.searchsorted(low, low, "right") + np.searchsorted(high, low, "right")
        total += min(int(wrong.min()), len(low))
    return total
