"""What the answers on the way to a tree node already say about its test."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureAtMost, FeatureIn, Test


@dataclass(frozen=True)
class Knowledge:
    """Facts that hold on any graph. It may fail to know an answer, but one that it gives is right."""

    states: Sequence[frozenset[int]]  # per layer: those that its tree can give
    answers: tuple[tuple[Test, bool], ...] = ()

    def given(self, test: Test, answer: bool) -> Knowledge:
        return Knowledge(self.states, (*self.answers, (test, answer)))

    def answer(self, test: Test) -> bool | None:
        match test:
            case FeatureAtMost():
                return self._at_most(test)
            case FeatureIn():
                return self._one_of(test)
            case CountAtLeast(count, least):
                low, high = self._bounds(count)
                return True if low >= least else False if high < least else None
            case CountExceeds():
                return self._exceeds(test)

    def _at_most(self, test: FeatureAtMost) -> bool | None:
        above, at_most, may_be_missing = -math.inf, math.inf, True
        for known, answer in self.answers:
            if isinstance(known, FeatureAtMost) and known.feature == test.feature:
                at_most = min(at_most, known.threshold) if answer else at_most
                above = above if answer else max(above, known.threshold)
                may_be_missing &= known.if_missing == answer
        possible = {test.if_missing} if may_be_missing else set()
        if above < min(at_most, test.threshold):
            possible.add(True)
        if at_most > max(above, test.threshold):
            possible.add(False)
        return possible.pop() if len(possible) == 1 else None

    def _one_of(self, test: FeatureIn) -> bool | None:
        within: frozenset[str] | None = None  # None: anything, a missing or unseen value included
        excluded: frozenset[str] = frozenset()
        for known, answer in self.answers:
            if isinstance(known, FeatureIn) and known.feature == test.feature:
                if answer:
                    within = known.categories if within is None else within & known.categories
                else:
                    excluded |= known.categories
        if not (test.categories if within is None else within & test.categories) - excluded:
            return False
        return True if within is not None and within - excluded <= test.categories else None

    def _exceeds(self, test: CountExceeds) -> bool | None:
        for known, answer in self.answers:
            if known == test:
                return answer
            if answer and known == CountExceeds(test.other, test.count):
                return False
        (low, high), (other_low, other_high) = self._bounds(test.count), self._bounds(test.other)
        return True if low > other_high else False if high <= other_low else None

    def _bounds(self, count: Count) -> tuple[float, float]:
        low, high = 0.0, math.inf if count.states else 0.0
        own = self.states[count.layer]  # the states that the node itself may still be in
        for known, answer in self.answers:
            if isinstance(known, CountExceeds) and answer:
                known = CountAtLeast(known.count, 1)
            if not isinstance(known, CountAtLeast) or known.count.place != count.place:
                continue
            if answer and known.count.states <= count.states:
                low = max(low, known.least)
            if not answer and count.states <= known.count.states:
                high = min(high, known.least - 1)
            if known.least == 1:
                own = own & known.count.states if answer else own - known.count.states
        if count.scope == "self":
            return float(own <= count.states), float(bool(own & count.states))
        return low, high
