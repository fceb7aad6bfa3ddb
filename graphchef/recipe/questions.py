"""Tests and conditions in plain English. Each phrase is true of exactly the nodes or graphs that meet it.

The exception is a missing value of a feature that had none in training, which no phrase mentions.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence

from graphchef.data.encoding import ALL_NEIGHBOURS, Feature
from graphchef.recipe.conditions import (
    Among,
    Between,
    Compared,
    Condition,
    Own,
    Within,
    condition_of,
    is_always,
)
from graphchef.recipe.definitions import given_states
from graphchef.recipe.names import code_of, state_names
from graphchef.recipe.qualities import nouns_of
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.tests import Count, FeatureAtMost, Test
from graphchef.recipe.text import amount, either, exactly, printable, quoted, term

ALWAYS, NEVER = "always", "never"
DIRECTIONS = {None: "", "in": "incoming ", "out": "outgoing "}
VERBS = ("has ", "the graph has ", "the molecule has ")
LONGEST_LIST = 44  # characters in a list of states; in a longer one, approximate names give way to codes


class Questions:
    """The tests of one recipe, in its own names."""

    def __init__(self, recipe: Recipe) -> None:
        self.encoding = recipe.encoding
        self.names = state_names(recipe)
        self.titles = state_names(recipe, glossed=True)
        self.given = given_states(recipe)
        self.node, self.instance = nouns_of(recipe.encoding, recipe.task)

    def phrase(self, test: Test) -> str:
        return self.condition(condition_of(test, True, self.given))

    def positively(self, test: Test) -> tuple[str, bool]:
        """A phrase, and the answer that it stands for: "no" where "yes" would make a double negative."""
        if isinstance(test, FeatureAtMost) and self._flag(condition_of(test, True, self.given)) is False:
            return self.condition(condition_of(test, False, self.given)), False
        return self.phrase(test), True

    def mention(self, layer: int, state: int, name: str) -> str:
        """A state within a sentence, by its name or its code."""
        return quoted(name)

    def title(self, layer: int, state: int) -> str:
        """A state on its own, as in a leaf."""
        return self.titles[layer][state]

    def label(self, layer: int, state: int) -> str:
        """A state with its code, as before its definition."""
        code, name = code_of(layer, state), self.titles[layer][state]
        return quoted(name) + f" ({code})" * (name != code and not name.endswith(f" ({code})"))

    def all_of(self, conditions: Sequence[Condition]) -> str:
        """Joined by "and", with a repeated "has" left out."""
        phrases = self.each_of(conditions)
        verbs = [next((verb for verb in VERBS if each.startswith(verb)), "") for each in phrases]
        shortened = (
            phrase.removeprefix(verb) if before == verb else phrase
            for phrase, verb, before in zip(phrases, verbs, ["", *verbs], strict=False)
        )
        return " and ".join(shortened) or ALWAYS

    def each_of(self, conditions: Sequence[Condition]) -> list[str]:
        """A phrase for each, but one for a tie and one for all the flags that must be off."""
        off = [each for each in conditions if isinstance(each, Within) and self.is_plainly_off(each)]
        phrases, done = [], list[Condition](off if len(off) > 1 else ())
        for each in conditions:
            if each in done:
                continue
            if (reverse := _reverse(each)) and reverse in conditions:
                done.append(reverse)
                phrases.append(self._versus(reverse.other, reverse.count, "as many", "as"))
            else:
                phrases.append(self.condition(each, bracket=len(conditions) > 1))
        if len(off) > 1:
            phrases.append(f"is not ({either([term(each.feature) for each in off])})")
        return phrases

    def condition(self, condition: Condition, *, bracket: bool = False) -> str:
        if is_always(condition, self.given):
            return ALWAYS
        match condition:
            case Own(layer, states):
                if len(states) > 2 and len(rest := self.given[layer] - states) < len(states) - 1:
                    return f"is not {self.states(layer, rest)}"
                return f"is {self.states(layer, states, bracket=bracket)}" if states else NEVER
            case Between(count, low, high):
                return self.has(count, low, high) if low <= high and count.states else NEVER
            case Compared():
                return self._compared(condition)
            case Within(name):
                return self._within(self.encoding.feature(name), condition)
            case Among(name, categories, inside):
                listed = [term(each) for each in self.encoding.feature(name).categories if each in categories]
                choice = (
                    f"({either(listed)})" if len(listed) > 1 and (bracket or not inside) else either(listed)
                )
                return f"{term(name)} is {'' if inside else 'not '}{choice}" if listed else NEVER

    def states(self, layer: int, states: frozenset[int], *, bracket: bool = True) -> str:
        names = [(state, code_of(layer, state), self.names[layer][state]) for state in sorted(states)]
        is_long = len(names) > 1 and sum(len(name) + 4 for *_, name in names) > LONGEST_LIST
        *others, last = (
            self.mention(layer, state, code if is_long and name.endswith(f"({code})") else name)
            for state, code, name in names
        )
        listed = f"{', '.join(others)} or {last}" if others else last
        return f"({listed})" if others and bracket else listed

    def has(self, count: Count, low: int, high: float) -> str:
        if count.scope == "neighbours" and self.is_total(count) and count.relation.edge_type is None:
            way = f"{count.relation.direction}-" if count.relation.direction else ""
            return f"has {way}degree {amount(low, high).removeprefix('exactly ') if high else 0}"
        is_one = (low if math.isinf(high) else high) == 1
        return f"{self._has(count)} {amount(low, high)} {self.counted(count, plural=not is_one)}"

    def counted(self, count: Count, plural: bool = True) -> str:
        """Such as "incoming O neighbours (bond: double)"."""
        states = "" if self.is_total(count) else f"{self.states(count.layer, count.states)} "
        noun = self.node if count.scope == "graph" else "neighbour"
        column, edge_type = self.encoding.edge_types, count.relation.edge_type
        edges = f" ({printable(column.name)}: {term(edge_type)})" if column and edge_type is not None else ""
        return f"{DIRECTIONS[count.relation.direction]}{states}{noun}{'s' if plural else ''}{edges}"

    def is_total(self, count: Count) -> bool:
        return count.states >= self.given[count.layer]

    def _has(self, count: Count) -> str:
        return f"the {self.instance} has" if count.scope == "graph" else "has"

    def _compared(self, compared: Compared) -> str:
        count, other, holds = compared.count, compared.other, compared.holds
        if "self" not in (count.scope, other.scope):
            return self._versus(count, other, "more" if holds else "no more", "than")
        if other.scope != "self":
            parts: tuple[Condition, ...] = (Own(count.layer, count.states), Between(other, 0, 0))
            phrase = self.all_of([each for each in parts if not is_always(each, self.given)])
        elif count.scope == "self":
            parts = (Own(count.layer, count.states), Own(other.layer, self.given[other.layer] - other.states))
            phrase = self.all_of([each for each in parts if not is_always(each, self.given)])
        else:
            own = self.states(other.layer, other.states)
            phrase = f"{self.has(count, 1, math.inf)}, or at least 2 if it is {own}"
        return phrase if holds else f"not [{phrase}]"

    def _versus(self, count: Count, other: Count, more: str, than: str) -> str:
        is_alike = count.relation == other.relation == ALL_NEIGHBOURS and not any(
            map(self.is_total, (count, other))
        )
        first = self.states(count.layer, count.states) if is_alike else self.counted(count)
        return f"{self._has(count)} {more} {first} {than} {self.counted(other)}"

    def _flag(self, condition: Condition) -> bool | None:
        """Whether a boolean feature must be true or false; None for any other condition."""
        if not isinstance(condition, Within) or self.encoding.feature(condition.feature).kind != "boolean":
            return None
        passes = [condition.above < value <= condition.at_most for value in (0, 1)]
        return passes[1] if passes[0] != passes[1] else None

    def is_plainly_off(self, within: Within) -> bool:
        return self._flag(within) is False and (
            not within.missing or self.encoding.feature(within.feature).complete
        )

    def _within(self, feature: Feature, within: Within) -> str:
        name, has_gaps = term(feature.name), within.missing and not feature.complete
        if (flag := self._flag(within)) is not None:
            return f"is {'' if flag else 'not '}{name}{' (or that is missing)' if has_gaps else ''}"
        if within.above >= min(within.at_most, sys.float_info.max):
            return f"{name} is missing" if within.missing else NEVER
        bounds = [f"over {exactly(within.above)}"] if within.above > -math.inf else []
        if within.at_most < sys.float_info.max:
            bounds.append(f"at most {exactly(within.at_most)}")
        if not bounds:
            return ALWAYS if within.missing else f"{name} is not missing"
        return f"{name} is {' but '.join(bounds)}{' or missing' if has_gaps else ''}"


def _reverse(condition: Condition) -> Compared | None:
    """With "no more A than B", the "no more B than A" that would make it a tie."""
    if isinstance(condition, Compared) and not condition.holds:
        count, other = condition.count, condition.other
        return None if "self" in (count.scope, other.scope) else Compared(other, count, False)
    return None
