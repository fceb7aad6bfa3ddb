"""The answers on a path through a tree, merged into one condition for each quantity."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureAtMost, FeatureIn, Test

Answer: TypeAlias = tuple[Test, bool]
Given: TypeAlias = Sequence[frozenset[int]]  # per layer: the states that its tree can give


@dataclass(frozen=True)
class Own:
    """The node is in one of `states` of `layer`."""

    layer: int
    states: frozenset[int]


@dataclass(frozen=True)
class Between:
    """`low <= count <= high`, for a count of neighbours or over the graph."""

    count: Count
    low: int = 0
    high: float = math.inf


@dataclass(frozen=True)
class Compared:
    """`count > other` is `holds`."""

    count: Count
    other: Count
    holds: bool


@dataclass(frozen=True)
class Within:
    """`above < feature <= at_most`. A missing value passes if `missing`."""

    feature: str
    above: float = -math.inf
    at_most: float = math.inf
    missing: bool = True


@dataclass(frozen=True)
class Among:
    """The feature is one of `categories` or, unless `inside`, anything else: missing or unseen too."""

    feature: str
    categories: frozenset[str]
    inside: bool


Condition: TypeAlias = Own | Between | Compared | Within | Among


def conditions_of(answers: Iterable[Answer], given: Given) -> tuple[Condition, ...]:
    """All of which hold exactly when the tests get these answers. The node's own state comes first."""
    merged: dict[object, Condition] = {}
    for test, answer in answers:
        new = condition_of(test, answer, given)
        if isinstance(new, Between) and new.high == 0:  # none of one kind and none of another: none of both
            none = merged.get(key := ("none", new.count.place), new)
            assert isinstance(none, Between)
            merged[key] = replace(new, count=replace(new.count, states=new.count.states | none.count.states))
        else:
            merged[subject_of(new)] = _both(merged.get(subject_of(new), new), new)
    kept = (each for each in merged.values() if not is_always(each, given))
    return tuple(sorted(kept, key=lambda each: not isinstance(each, Own)))


def condition_of(test: Test, answer: bool, given: Given) -> Condition:
    def occurring(count: Count) -> Count:
        return replace(count, states=count.states & given[count.layer])

    match test:
        case FeatureAtMost(name, threshold, if_missing):
            bounds = (-math.inf, threshold) if answer else (threshold, math.inf)
            return Within(name, *bounds, if_missing == answer)
        case FeatureIn(name, categories):
            return Among(name, categories, answer)
        case CountAtLeast(count, least) if count.scope == "self":
            passing = frozenset(state for state in given[count.layer] if (state in count.states) >= least)
            return Own(count.layer, passing if answer else given[count.layer] - passing)
        case CountAtLeast(count, least):
            return (
                Between(occurring(count), max(least, 0))
                if answer
                else Between(occurring(count), 0, least - 1)
            )
        case CountExceeds(count, other):
            count, other = occurring(count), occurring(other)
            if count.place == other.place:  # nodes on both sides cancel
                shared = count.states & other.states
                count, other = (replace(side, states=side.states - shared) for side in (count, other))
            if not count.states or not other.states or (count.scope == "self" and count.place == other.place):
                return condition_of(CountAtLeast(count, 1), answer, given)
            return Compared(count, other, answer)


def subject_of(condition: Condition) -> object:
    """Conditions with one subject bound the same quantity."""
    match condition:
        case Own(layer):
            return layer
        case Between(count):
            return count
        case Compared():
            return condition
        case Within(feature) | Among(feature):
            return feature


def either_of(first: Condition, second: Condition) -> Condition | None:
    """One condition for "`first` or `second`", which have one subject, where there is one."""
    match first, second:
        case Own(), Own():
            return replace(first, states=first.states | second.states)
        case Among(), Among():
            neither = _both(
                replace(first, inside=not first.inside), replace(second, inside=not second.inside)
            )
            assert isinstance(neither, Among)
            return replace(neither, inside=not neither.inside)
        case Between(), Between() if max(first.low, second.low) <= min(first.high, second.high) + 1:
            return replace(first, low=min(first.low, second.low), high=max(first.high, second.high))
    return first if first == second else None


def is_lack(condition: Condition) -> bool:
    """Whether a node would meet it by having nothing at all."""
    match condition:
        case Between(low=low):
            return low == 0
        case Compared(holds=holds) | Among(inside=holds):
            return not holds
        case Within(above=above):
            return math.isinf(above)
    return False


def counts_of(condition: Condition) -> tuple[Count, ...]:
    match condition:
        case Own(layer, states):
            return (Count("self", layer, states),)
        case Between(count):
            return (count,)
        case Compared(count, other):
            return count, other
    return ()


def _both(first: Condition, second: Condition) -> Condition:
    match first, second:
        case Own(), Own():
            return replace(first, states=first.states & second.states)
        case Between(), Between():
            return replace(first, low=max(first.low, second.low), high=min(first.high, second.high))
        case Within(), Within():
            above, at_most = max(first.above, second.above), min(first.at_most, second.at_most)
            return Within(first.feature, above, at_most, first.missing and second.missing)
        case Among(inside=False), Among(inside=False):
            return replace(first, categories=first.categories | second.categories)
        case Among(inside=False), Among():
            return _both(second, first)
        case Among(), Among():
            kept = (name for name in first.categories if (name in second.categories) == second.inside)
            return replace(first, categories=frozenset(kept))
    return first


def is_always(condition: Condition, given: Given) -> bool:
    match condition:
        case Own(layer, states):
            return states == given[layer]
        case Between(count, low, high):
            return low == 0 and (high == math.inf or (high >= 0 and not count.states))
        case Among(_, categories, inside):
            return not inside and not categories
    return False
