"""What refinement minimises: the log loss of the targets, plus a price for each decision and its details."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from graphchef.arrays import Array
from graphchef.examples import Examples
from graphchef.fit.evaluator import Evaluator
from graphchef.fit.refining.teacher import Teacher
from graphchef.recipe.recipe import Recipe

# A decision costs PRICE * n ** GROWTH nats on n instances, and at least LEAST_GAIN nats an instance.
PRICE, GROWTH, LEAST_GAIN = 0.23, 0.39, 0.0015
INTRICACY = 0.4  # nats per unit of a test's intricacy; see `Draft`
TEACHING = 0.6  # a teacher's share of each target
CALMING = 0.64  # targets with a teacher's share are less noisy, so that everything costs this much as before
FLAWLESS = 0.98  # a recipe that scores this has nothing to learn from a teacher
CONVINCING = 6.0  # nats by which a teacher must beat the class shares on data that it has not seen


@dataclass(frozen=True)
class Objective:
    targets: Array  # instances x classes: how much each instance counts towards each class
    price: float  # of a decision, in nats
    intricacy: float  # likewise, per unit
    is_taught: bool

    @classmethod
    def of(cls, recipe: Recipe, examples: Examples, teacher: Teacher | None, dish: Array | None) -> Objective:
        """`dish` is the dish's probabilities, instances x classes, if there is one."""
        n, exact = len(examples.graphs), np.eye(len(recipe.classes))[examples.graphs.labels]
        price = max(PRICE * n**GROWTH, LEAST_GAIN * n)
        taught = _best_teaching(recipe, examples, teacher, dish) if teacher else None
        if taught is None:
            return cls(exact, price, INTRICACY, False)
        return cls((1 - TEACHING) * exact + TEACHING * taught, CALMING * price, CALMING * INTRICACY, True)

    def is_beyond_chance(self, gain: float, size: int) -> bool:
        """Whether a search this wide could not save `gain` nats with `size` decisions on shuffled labels."""
        return gain > 0 if self.is_taught else gain > size * math.log(len(self.targets)) + 1


def _best_teaching(recipe: Recipe, examples: Examples, teacher: Teacher, dish: Array | None) -> Array | None:
    """The regression's probabilities if it is better than `recipe` on unseen data, or else the dish's."""
    labels, weights = examples.graphs.labels, examples.class_weights
    own = min(Evaluator(recipe, examples).scores())
    if own >= FLAWLESS:
        return None
    score = np.average((teacher.held_out * weights).argmax(axis=1) == labels, weights=weights[labels])
    if score > own and _evidence(teacher.held_out, labels) > CONVINCING:
        return teacher.probabilities
    if dish is None:
        return None
    unweighted = dish / weights  # the dish was trained with the weights
    unweighted /= unweighted.sum(axis=1, keepdims=True)
    is_convincing = _evidence(unweighted[examples.validation], labels[examples.validation]) > CONVINCING
    return np.asarray(unweighted) if is_convincing else None


def _evidence(probabilities: Array, labels: Array) -> float:
    """The nats saved over predicting the class shares."""
    shares = np.bincount(labels) / len(labels)
    return float(np.log(probabilities[np.arange(len(labels)), labels].clip(min=1e-3) / shares[labels]).sum())
