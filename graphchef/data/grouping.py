"""Dividing instances so that the members of a group stay together."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from graphchef.arrays import Array
from graphchef.errors import GraphChefError, warn

REMEDY = "Use finer groups, or add data from other groups."


def merged(first: Array, second: Array | None) -> Array:
    """Groups in which two instances are together if either grouping, or a chain through both, joins them."""
    from scipy.sparse.csgraph import connected_components

    one = np.unique(first, return_inverse=True)[1]
    if second is None:
        return one
    n = len(one)
    other = n + np.unique(second, return_inverse=True)[1]
    links = sparse.coo_array((np.ones(n, bool), (one, other)), shape=(2 * n, 2 * n))
    return np.unique(connected_components(links, directed=False)[1][one], return_inverse=True)[1]


def set_groups_aside(
    labels: Array, groups: Array, pool: Array, share: float, seed: int
) -> tuple[Array, Array]:
    """Divide `pool` into the rest and whole groups that hold about `share` of each class.

    Every class keeps a member in the rest.
    """
    if share == 0 or len(pool) == 0:
        return np.sort(pool), pool[:0]
    group_of = _shuffled(groups[pool], seed)
    class_of = np.unique(labels[pool], return_inverse=True)[1]
    counts = np.zeros((group_of.max() + 1, class_of.max() + 1), np.int64)
    np.add.at(counts, (group_of, class_of), 1)
    is_aside = _choose(counts, share)[group_of]
    if not is_aside.any():
        raise GraphChefError(
            f"None of the {len(counts):,} groups can be held out without taking a whole class along. {REMEDY}"
        )
    return np.sort(pool[~is_aside]), np.sort(pool[is_aside])


def group_folds(labels: Array, groups: Array, folds: int, seed: int) -> list[tuple[Array, Array]]:
    """For each fold, the positions outside it and in it."""
    from sklearn.model_selection import StratifiedGroupKFold

    # Shuffled here, because the splitter's own shuffle loses the stratification in older scikit-learn.
    group_of = _shuffled(groups, seed)
    sizes = np.bincount(group_of)
    parts = list(StratifiedGroupKFold(folds).split(labels, labels, group_of)) if len(sizes) >= folds else []
    if not parts or not all(len(test) for _, test in parts):
        raise GraphChefError(
            f"The {len(sizes):,} groups do not fill {folds} folds. Use fewer --folds, or finer groups."
        )
    if sizes.max() > 1.5 * len(labels) / folds:
        warn(f"One group holds {sizes.max() / len(labels):.0%} of the data, so the folds differ in size.")
    return parts


def count_divided(groups: Array, parts: list[Array]) -> int:
    """How many groups have members in more than one of `parts`."""
    present = np.concatenate([np.unique(groups[part]) for part in parts])
    return int((np.unique(present, return_counts=True)[1] > 1).sum())


def _shuffled(groups: Array, seed: int) -> Array:
    """The same groups, numbered from 0 in a random order."""
    found, group_of = np.unique(groups, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(found))[group_of]


def _choose(counts: Array, share: float) -> Array:
    """Of groups x classes, take in order those that fit, then those that bring the shares nearer."""
    totals = counts.sum(axis=0)
    chosen, taken = np.zeros(len(counts), bool), np.zeros_like(totals)
    room = np.minimum(np.round(share * totals), totals - 1)
    for group, members in enumerate(counts):
        if (taken + members <= room).all():
            chosen[group], taken = True, taken + members
    while (free := np.flatnonzero(~chosen & (taken + counts < totals).all(axis=1))).size:
        misses = (((taken + counts[free]) / totals - share) ** 2).sum(axis=1)
        if chosen.any() and misses.min() >= ((taken / totals - share) ** 2).sum():
            break
        best = free[misses.argmin()]
        chosen[best], taken = True, taken + counts[best]
    return chosen
