"""What refinement minimises: the log loss of the targets, plus a price for each decision and its details."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from graphchef.arrays import Array
from graphchef.examples import Examples
from graphchef.fit.refining.teacher import Teacher

# A decision costs PRICE * n ** GROWTH nats on n instances, and at least LEAST_GAIN nats an instance.
PRICE, GROWTH, LEAST_GAIN = 0.23, 0.39, 0.0015
INTRICACY = 0.4  # nats per unit of a test's intricacy; see `Draft`
TEACHING = 0.6  # a teacher's share of each target
CALMING = 0.58  # targets with a teacher's share are less noisy, so that everything costs this much as before
FLAWLESS = 0.98  # a recipe that scores this has nothing to learn from a teacher
OPTIMISM = 2.0  # the training instances that a decision gets right by chance


@dataclass(frozen=True)
class Objective:
    targets: Array  # instances x classes: how much each instance counts towards each class
    price: float  # of a decision, in nats
    intricacy: float  # likewise, per unit
    is_taught: bool

    @classmethod
    def of(cls, examples: Examples, teacher: Teacher | None = None) -> Objective:
        n, exact = len(examples.graphs), np.eye(len(examples.graphs.classes))[examples.graphs.labels]
        price = max(PRICE * n**GROWTH, LEAST_GAIN * n)
        if teacher is None:
            return cls(exact, price, INTRICACY, False)
        targets = (1 - TEACHING) * exact + TEACHING * teacher.probabilities
        return cls(targets, CALMING * price, CALMING * INTRICACY, True)

    def is_beyond_chance(self, gain: float, size: int) -> bool:
        """Whether a search this wide could not save `gain` nats with `size` decisions on shuffled labels."""
        return gain > 0 if self.is_taught else gain > size * math.log(len(self.targets)) + 1


def has_outgrown(teacher: Teacher, score: float, size: int) -> bool:
    """Whether a recipe with this training `score` is likely the better of the two on new data."""
    return score >= FLAWLESS or score - OPTIMISM * size / len(teacher.probabilities) > teacher.score
