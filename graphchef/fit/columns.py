"""What the columns of a tree's table hold, and tests as inequalities over them."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from graphchef.data.encoding import Encoding
from graphchef.data.graphs import Task
from graphchef.recipe.recipe import READOUT_SCOPE
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureIn, Test


class Inequality(NamedTuple):
    """`sum(row[plus]) - sum(row[minus]) >= least`. With a `minus` it is a delta, and `least` is 1."""

    plus: tuple[int, ...]
    minus: tuple[int, ...]
    least: int


class Columns(ABC):
    """The columns of one `group` divide up the same nodes, so any of them may be added together."""

    def __init__(self, keys: Sequence[Hashable]) -> None:
        groups: dict[Hashable, list[int]] = {}
        for column, key in enumerate(keys):
            groups.setdefault(key, []).append(column)
        self.group = [groups[key] for key in keys]

    @abstractmethod
    def inequality(self, test: Test) -> Inequality: ...

    @abstractmethod
    def highest(self, column: int) -> float:
        """The highest threshold that makes sense for a sum that begins with `column`."""

    @abstractmethod
    def test(self, inequality: Inequality) -> tuple[Test, bool]:
        """The test, and the answer that it gives when the inequality holds."""


class CountColumns(Columns):
    def __init__(self, counts: list[Count]) -> None:
        super().__init__([count.place for count in counts])
        self.counts = counts
        self._position = {count: column for column, count in enumerate(counts)}

    def inequality(self, test: Test) -> Inequality:
        if isinstance(test, CountAtLeast):
            return Inequality(self._columns(test.count), (), test.least)
        assert isinstance(test, CountExceeds)
        return Inequality(self._columns(test.count), self._columns(test.other), 1)

    def test(self, inequality: Inequality) -> tuple[Test, bool]:
        plus, minus, least = inequality
        if minus:
            return CountExceeds(self._count(plus), self._count(minus)), True
        return CountAtLeast(self._count(plus), least), True

    def highest(self, column: int) -> float:
        return 1 if self.counts[column].scope == "self" else math.inf

    def _columns(self, count: Count) -> tuple[int, ...]:
        return tuple(self._position[count.of(frozenset({each}))] for each in sorted(count.states))

    def _count(self, columns: tuple[int, ...]) -> Count:
        states = frozenset(state for column in columns for state in self.counts[column].states)
        return self.counts[columns[0] if columns else 0].of(states)


class FeatureColumn(NamedTuple):
    """`test(v)` gives `answer_above` exactly for the rows whose value here is above `v`."""

    test: Callable[[int], Test]
    answer_above: bool
    highest: int = 1


class FeatureColumns(Columns):
    """First the answers to the encoder's own `tests`, so that it runs as the other trees do; then `more`."""

    def __init__(self, tests: list[Test], more: Sequence[FeatureColumn] = ()) -> None:
        self._tests = tests
        self._columns = [*map(_answers_to, tests), *more]
        firsts = (column.test(0) for column in self._columns)
        super().__init__(
            [
                test.feature if isinstance(test, FeatureIn) and column >= len(tests) else column
                for column, test in enumerate(firsts)
            ]
        )

    def inequality(self, test: Test) -> Inequality:
        return Inequality((self._tests.index(test),), (), 1)

    def test(self, inequality: Inequality) -> tuple[Test, bool]:
        first, *others = (self._columns[column].test(inequality.least - 1) for column in inequality.plus)
        for other in others:
            assert isinstance(first, FeatureIn)
            assert isinstance(other, FeatureIn)
            first = replace(first, categories=first.categories | other.categories)
        return first, self._columns[inequality.plus[0]].answer_above

    def highest(self, column: int) -> float:
        return self._columns[column].highest


def _answers_to(test: Test) -> FeatureColumn:
    return FeatureColumn(lambda _: test, True)


def layer_columns(encoding: Encoding, layer: int, n_states: int) -> list[Count]:
    """The columns of `Colours.view`, given the number of states in the layer before."""
    each = [frozenset({state}) for state in range(n_states)]
    own = [Count("self", layer - 1, state) for state in each]
    return own + [
        Count("neighbours", layer - 1, state, relation) for relation in encoding.relations for state in each
    ]


def decoder_columns(task: Task, n_states: Sequence[int]) -> list[Count]:
    """The columns of `Colours.pooled` for all layers, side by side."""
    return [
        Count(READOUT_SCOPE[task], layer, frozenset({state}))
        for layer, count in enumerate(n_states)
        for state in range(count)
    ]
