"""The four kinds of test that a tree can ask."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from graphchef.data.encoding import ALL_NEIGHBOURS, Relation

Scope = Literal["self", "neighbours", "graph"]


@dataclass(frozen=True)
class Count:
    """How many nodes within `scope` are in one of `states` of `layer` (the encoder is layer 0)."""

    scope: Scope
    layer: int
    states: frozenset[int]
    relation: Relation = ALL_NEIGHBOURS

    @property
    def place(self) -> tuple[Scope, int, Relation]:
        """Counts with one place divide up the same nodes."""
        return self.scope, self.layer, self.relation

    def of(self, states: frozenset[int]) -> Count:
        """The count of other states in the same place."""
        return self if states == self.states else Count(self.scope, self.layer, states, self.relation)


@dataclass(frozen=True)
class FeatureAtMost:
    """`feature <= threshold`. A missing value answers `if_missing`."""

    feature: str
    threshold: float
    if_missing: bool = False


@dataclass(frozen=True)
class FeatureIn:
    """`feature in categories`. A missing or unseen value answers no."""

    feature: str
    categories: frozenset[str]


@dataclass(frozen=True)
class CountAtLeast:
    """`count >= least`."""

    count: Count
    least: int


@dataclass(frozen=True)
class CountExceeds:
    """`count > other`, the paper's delta."""

    count: Count
    other: Count


Test: TypeAlias = FeatureAtMost | FeatureIn | CountAtLeast | CountExceeds


def counts_in(test: Test) -> tuple[Count, ...]:
    if isinstance(test, CountAtLeast):
        return (test.count,)
    if isinstance(test, CountExceeds):
        return (test.count, test.other)
    return ()


def map_counts(test: Test, change: Callable[[Count], Count]) -> Test:
    if isinstance(test, CountAtLeast):
        return CountAtLeast(change(test.count), test.least)
    if isinstance(test, CountExceeds):
        return CountExceeds(change(test.count), change(test.other))
    return test
