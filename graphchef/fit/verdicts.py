"""What a decoder's leaves predict and how often they are right, compiled. `code` is as in `fit.kernels`."""

from __future__ import annotations

import numpy as np

from graphchef.arrays import Array
from graphchef.compiled import compiled
from graphchef.fit.kernels import NO, YES, slots_from

TRAINING, VALIDATION, STOPPING = range(3)  # the last: validation instances that only stop training
PARTS = 3


@compiled
def members(code: Array, leaf: Array, part: Array, label: Array, n_classes: int) -> Array:
    """Slots x parts x classes: the instances in each leaf."""
    tally = np.zeros((len(code), PARTS, n_classes), np.int64)
    for row in range(len(leaf)):
        tally[np.uint32(leaf[row]), part[row], np.uint32(label[row])] += 1
    return tally


@compiled
def class_counts(code: Array, tally: Array) -> Array:
    """The training instances in each leaf or, if it has none, under the nearest decision that has."""
    counts, slots = tally[:, TRAINING].copy(), slots_from(code, np.int64(0))
    for slot in slots[::-1]:
        if code[slot, YES] >= 0:
            for label in range(counts.shape[1]):
                counts[slot, label] = counts[code[slot, YES], label] + counts[code[slot, NO], label]
    for slot in slots:
        for branch in (code[slot, YES], code[slot, NO]):
            if branch >= 0 and counts[branch].sum() == 0:
                for label in range(counts.shape[1]):
                    counts[branch, label] = counts[slot, label]
    return counts


@compiled
def correct(tally: Array, counts: Array, class_weights: Array) -> Array:
    """Parts x classes: the instances that are right when leaves decide as `Recipe.class_of` does."""
    right = np.zeros(tally.shape[1:], np.int64)
    for slot in range(len(tally)):
        size, chosen, highest = max(counts[slot].sum(), 1), 0, -1.0
        for label in range(len(class_weights)):
            merit = counts[slot, label] / size * class_weights[label]
            if merit > highest:
                chosen, highest = label, merit
        for part in range(PARTS):
            right[part, chosen] += tally[slot, part, chosen]
    return right
