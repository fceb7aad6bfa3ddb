"""What each state is called: the user's name, or a short one from its definition.

An automatic name that says less than the definition ends in the state's code, as in "N (1c)".
"""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from graphchef.data.encoding import Encoding
from graphchef.recipe.conditions import Among, Between, Compared, Condition, Own, is_lack
from graphchef.recipe.definitions import Case, Definition, definitions, given_states
from graphchef.recipe.qualities import (
    ETC,
    HUB,
    OTHER,
    Quality,
    of_categories,
    of_degree,
    of_feature,
    trailing,
)
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.tests import Count
from graphchef.recipe.text import amount, either, printable

LETTERS = "abcdefghijkmnpqrstuvwxyz"  # no l or o, which look like digits after a digit
LONGEST_EXACT, LONGEST_ROUGH = 36, 24  # characters in an automatic name, before any code
MOST_LISTED = 3
WAYS = {None: "next to", "in": "reached from", "out": "pointing at"}
NEARLY_ALL, MOSTLY = 0.9, 0.5  # shares of a state's nodes that its commonest case may hold


class _Name(NamedTuple):
    text: str
    is_exact: bool
    kind: str = ""  # of node, such as N or terminal; "" if it may be any
    is_noun: bool = False  # it can follow "next to"
    gloss: str = ""


def state_names(recipe: Recipe, *, glossed: bool = False) -> list[list[str]]:
    """Per layer and state, a printable name that no other state has. `glossed` says what a hub is."""
    given, layers = given_states(recipe), list(enumerate(recipe.layers))
    codes = {code_of(number, state) for number, layer in layers for state in range(len(layer.states))}
    users = {printable(name) for _, layer in layers for name in layer.states if name is not None}
    taken, before, found = set(codes), list[_Name](), []
    for (number, layer), defined in zip(layers, definitions(recipe), strict=True):
        namer = _Namer(recipe.encoding, number, before, given[number - 1])
        before, row = [], []
        for state, chosen in enumerate(layer.states):
            code = code_of(number, state)
            if chosen is not None:
                name = _Name(printable(chosen), True, printable(chosen), True)
            else:
                name = namer.name(defined[state]) if state in defined else _Name("", False)
            text = name.text if name.is_exact else f"{name.text} ({code})" if name.text else code
            while text != code and (text in taken or (chosen is None and text in users)):
                text = f"{text} ({code})"
            taken.add(text)
            is_own = text == name.text or (state in defined and _only_renumbers(defined[state]))
            before.append(name._replace(is_exact=name.is_exact and is_own))  # else it names another state
            row.append(text + name.gloss * (glossed and text == name.text))
        found.append(row)
    return found


def code_of(layer: int, state: int) -> str:
    """The layer's number and the state's letter, such as 2a. A leading capital would read as an atom."""
    letters, left = "", state + 1
    while left:
        left, letter = divmod(left - 1, len(LETTERS))
        letters = LETTERS[letter] + letters
    return f"{layer}{letters}"


class _Namer:
    """Names a state after its commonest case, with what a node has before what it lacks."""

    def __init__(self, encoding: Encoding, layer: int, before: list[_Name], given: frozenset[int]) -> None:
        self._encoding, self._layer, self._before, self._given = encoding, layer, before, given
        self._kinds = next((each.name for each in encoding.features if each.kind == "categorical"), None)

    def name(self, definition: Definition) -> _Name:
        first, *others = definition.cases
        if not first.conditions:
            return _Name("any", False)
        name = self._in_full(first)
        if name.is_exact and not others and not (definition.is_remainder and len(first.conditions) > 2):
            return name
        kinds = {self._kind(case) for case in definition.cases}
        kind = kinds.pop() if len(kinds) == 1 else ""
        if definition.is_remainder and not (self._layer == 0 and kind and len(first.conditions) == 1):
            return _Name(f"{OTHER} {kind}".strip(), False, kind)
        if len(others) == 1 and name.is_exact and (second := self._in_full(others[0])).is_exact:
            both = " or ".join(sorted((name.text, second.text), key=len))
            if len(both) <= LONGEST_EXACT:
                return _Name(both, True, kind)
        coded = [each._replace(is_exact=False) for each in self._before]
        rough = self._roughly(first) or _Namer(self._encoding, self._layer, coded, self._given)._roughly(
            first
        )
        share = first.cover / max(definition.cover, 1)
        if not others or share >= NEARLY_ALL:
            return _Name(rough or "mixed", False, kind or name.kind)
        return _Name(f"mostly {rough}" if rough and share >= MOSTLY else kind or "mixed", False, kind)

    def _in_full(self, case: Case) -> _Name:
        (text, is_exact), kind, gloss = self._noun(case), self._kind(case), ""
        is_noun, has_trailing = bool(text), False
        for condition in sorted(self._qualifying(case), key=_weakness):
            quality, is_in_words = self._quality(condition)
            if quality == trailing(quality.alone):  # "next to A next to B" would be about A's neighbours
                quality = quality._replace(after=" and" * has_trailing + quality.after)
                has_trailing = True
            if quality.is_noun and not text:
                is_noun, kind = True, quality.alone
            text, is_exact, gloss = quality.added_to(text), is_exact and is_in_words, ""
            if text == HUB and isinstance(condition, Between):
                gloss = f" ({condition.low:,} or more neighbours)"
        return _Name(text, is_exact and len(text) <= LONGEST_EXACT, kind, is_noun, gloss)

    def _roughly(self, case: Case) -> str:
        """The kind of node and one quality: the last asked, which tells it from the nearest other state."""
        noun, is_exact = self._noun(case)
        if len(noun) > LONGEST_ROUGH or (self._layer and not is_exact):
            noun = self._kind(case) if len(self._kind(case)) <= LONGEST_ROUGH else ""
        for condition in sorted(self._qualifying(case), key=_weakness, reverse=True)[::-1]:
            text = self._quality(condition)[0].added_to(noun)
            if len(text) <= (LONGEST_ROUGH if noun else LONGEST_EXACT):
                return text
        return noun

    def _qualifying(self, case: Case) -> list[Condition]:
        return [each for each in case.conditions if not self._is_noun(each)]

    def _is_noun(self, condition: Condition) -> bool:
        return isinstance(condition, Own) or (
            isinstance(condition, Among) and condition.feature == self._kinds
        )

    def _noun(self, case: Case) -> tuple[str, bool]:
        """What the node itself is, and whether that says it all."""
        match next(filter(self._is_noun, case.conditions), None):
            case Own(_, states):
                if len(states) == 1 and self._before[min(states)].is_exact:
                    return self._before[min(states)].text, True
                text, is_in_words = self._states(states)
                return (text, True) if is_in_words else (self._kind(case) or text, False)
            case Among() as among:
                return of_categories(self._encoding, among, MOST_LISTED, bare=True)
        return "", True

    def _kind(self, case: Case) -> str:
        match next(filter(self._is_noun, case.conditions), None):
            case Own(_, states):
                kinds = {self._before[state].kind for state in states}
                return kinds.pop() if len(kinds) == 1 else ""
            case Among() as among:
                text, is_exact = of_categories(self._encoding, among, 1, bare=True)
                return "" if text.endswith(OTHER) or (is_exact and not among.inside) else text
        return ""

    def _states(self, states: frozenset[int]) -> tuple[str, bool]:
        """By their names if those can stand within another, which is exact; else by kinds or codes."""
        is_negated = len(states) > 2 and len(self._given - states) == 1
        listed = sorted(self._given - states if is_negated else states)
        names = [self._before[state] for state in listed]
        if len(listed) <= MOST_LISTED and all(each.is_exact and each.is_noun for each in names):
            return "non-" * is_negated + either([each.text for each in names]), True
        if self._layer == 1 and all(each.kind for each in names):
            return "non-" * is_negated + "/".join(
                dict.fromkeys(each.kind.removesuffix(ETC) for each in names)
            ), False
        return "non-" * is_negated + "/".join(code_of(self._layer - 1, state) for state in listed), False

    def _quality(self, condition: Condition) -> tuple[Quality, bool]:
        """And whether it is in words, without codes."""
        match condition:
            case Between(count, low, high):
                if count.states == self._given and count.relation.edge_type is None:
                    return of_degree(count.relation, low, high), True
                counted, is_in_words = self._counted(count)
                way = WAYS[count.relation.direction]
                if low and (chain := self._chain(count, way)):
                    return trailing(chain), False
                if (low, high) in ((1, math.inf), (0, 0)):
                    return trailing(f"{'' if low else 'not '}{way} {counted}"), is_in_words
                many = amount(low, high).removeprefix("exactly ") + " in" * counted[:1].isdigit()
                return trailing(
                    f"{way if count.relation.direction else 'with'} {many} {counted}"
                ), is_in_words
            case Compared(count, other, holds):
                (first, one), (second, two) = self._counted(count), self._counted(other)
                is_plain = count.place == other.place and count.relation.direction is None
                return trailing(
                    f"with {'' if holds else 'no '}more {first} than {second}"
                ), one and two and is_plain
            case Among():
                text, is_whole = of_categories(self._encoding, condition, MOST_LISTED, bare=False)
                return Quality("", f", {text}", text), is_whole
        assert not isinstance(condition, Own)
        quality = of_feature(self._encoding, condition)
        has_gaps = condition.missing and not self._encoding.feature(condition.feature).complete
        return quality, not has_gaps or quality.alone.startswith("without ")

    def _chain(self, count: Count, way: str) -> str | None:
        """Next to a node that is next to O is "2 steps from O"."""
        before = self._before[min(count.states)].text if len(count.states) == 1 else ""
        found = re.fullmatch(rf"(?:{way}|([0-9]+) steps from) (.*)", before)
        return found and f"{int(found[1] or 1) + 1} steps from {found[2]}"

    def _counted(self, count: Count) -> tuple[str, bool]:
        text, is_in_words = ("others", True) if count.states == self._given else self._states(count.states)
        edge_type = count.relation.edge_type
        return text + ("" if edge_type is None else f" by {printable(edge_type)}"), is_in_words


def _only_renumbers(definition: Definition) -> bool:
    """Whether the state is just one of the layer before, so that they may share a name."""
    match definition.cases:
        case (Case((Own(_, states),)),):
            return len(states) == 1
    return False


def _weakness(condition: Condition) -> int:
    if isinstance(condition, Between) and condition.high == 1:  # often "terminal"
        return 1
    return 2 * is_lack(condition) + isinstance(condition, Compared)
