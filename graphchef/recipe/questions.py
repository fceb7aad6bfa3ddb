"""Tests in plain English. Each phrase is true of exactly the nodes or graphs that answer yes.

The exception is a missing value of a feature that had none in training, which no phrase mentions.
"""

from __future__ import annotations

import sys
from dataclasses import replace

from graphchef.data.encoding import Feature
from graphchef.recipe.names import state_names
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureAtMost, FeatureIn, Test
from graphchef.recipe.text import either, exactly, printable, term
from graphchef.recipe.tree import Decision, Tree, states_of

ALWAYS, NEVER = "always", "never"
DIRECTIONS = {None: "", "in": "incoming ", "out": "outgoing "}


class Questions:
    """The tests of one recipe, in its own names."""

    def __init__(self, recipe: Recipe) -> None:
        self.encoding = recipe.encoding
        self.names = state_names(recipe)
        self.given = [frozenset(states_of(layer.tree)) for layer in recipe.layers]

    def phrase(self, test: Test) -> str:
        match test:
            case FeatureAtMost(name):
                return _at_most(self.encoding.feature(name), test)
            case FeatureIn(name, categories):
                listed = [term(each) for each in self.encoding.feature(name).categories if each in categories]
                return f"{term(name)} is {either(listed)}" if listed else NEVER
            case CountAtLeast(count, least):
                return self._at_least(self._occurring(count), least)
            case CountExceeds(count, other):
                return self._exceeds(self._occurring(count), self._occurring(other))

    def branches(self, decision: Decision) -> tuple[str, Tree, Tree]:
        """A phrase with its yes and no branches, turned round where "no" would be a double negative."""
        test = decision.test
        if isinstance(test, FeatureAtMost) and _asks_if_false(
            feature := self.encoding.feature(test.feature), test
        ):
            return _truth(feature, "is", not test.if_missing), decision.no, decision.yes
        return self.phrase(test), decision.yes, decision.no

    def _occurring(self, count: Count) -> Count:
        """Without the states that the layer never gives, which add nothing to a count."""
        return replace(count, states=count.states & self.given[count.layer])

    def _is_total(self, count: Count) -> bool:
        return count.states == self.given[count.layer]

    def _at_least(self, count: Count, least: int) -> str:
        if least <= 0:
            return ALWAYS
        if not count.states or (count.scope == "self" and least > 1):
            return NEVER
        if count.scope == "self":
            return ALWAYS if self._is_total(count) else f"is in {self._states(count)}"
        return f"{_has(count)} at least {least:,} {self._counted(count, plural=least > 1)}"

    def _exceeds(self, count: Count, other: Count) -> str:
        if count.place == other.place:  # nodes on both sides cancel
            shared = count.states & other.states
            count, other = (replace(side, states=side.states - shared) for side in (count, other))
        if not count.states or not other.states or (count.scope == "self" and count.place == other.place):
            return self._at_least(count, 1)
        if other.scope == "self":
            return self._exceeds_own(count, other)
        if count.scope == "self":
            lacks = f"has no {self._counted(other)}"
            return lacks if self._is_total(count) else f"is in {self._states(count)} and {lacks}"
        if count.relation == other.relation and not (self._is_total(count) or self._is_total(other)):
            return (
                f"{_has(count)} more {self._counted(count)} than in {self._states(other)}{self._edges(other)}"
            )
        return f"{_has(count)} more {self._counted(count)} than {self._counted(other)}"

    def _exceeds_own(self, count: Count, own: Count) -> str:
        """`own` is 1 if the node is in one of its states, else 0."""
        if self._is_total(own):
            return self._at_least(count, 2)
        if count.scope != "self":
            return f"{self._at_least(count, 1)}, and at least 2 if it is itself in {self._states(own)}"
        outside = f"is not in {self._states(own)}"
        return outside if self._is_total(count) else f"is in {self._states(count)} and {outside}"

    def _counted(self, count: Count, plural: bool = True) -> str:
        noun = "node" if count.scope == "graph" else f"{DIRECTIONS[count.relation.direction]}neighbour"
        states = "" if self._is_total(count) else f" in {self._states(count)}"
        return f"{noun}{'s' if plural else ''}{states}{self._edges(count)}"

    def _states(self, count: Count) -> str:
        return either([self.names[count.layer][state] for state in sorted(count.states)])

    def _edges(self, count: Count) -> str:
        column, edge_type = self.encoding.edge_types, count.relation.edge_type
        return f" ({printable(column.name)}: {term(edge_type)})" if column and edge_type is not None else ""


def _has(count: Count) -> str:
    return "the graph has" if count.scope == "graph" else "has"


def _asks_if_false(feature: Feature, test: FeatureAtMost) -> bool:
    return feature.kind == "boolean" and 0 <= test.threshold < 1


def _truth(feature: Feature, verb: str, if_missing: bool) -> str:
    gaps = " (or that is missing)" if if_missing and not feature.complete else ""
    return f"{verb} {term(feature.name)}{gaps}"


def _at_most(feature: Feature, test: FeatureAtMost) -> str:
    if _asks_if_false(feature, test):
        return _truth(feature, "is not", test.if_missing)
    if test.threshold >= sys.float_info.max:  # every finite value passes
        return ALWAYS if test.if_missing else f"{term(feature.name)} is not missing"
    gaps = " or missing" if test.if_missing and not feature.complete else ""
    return f"{term(feature.name)} is at most {exactly(test.threshold)}{gaps}"
