"""Each state and each rule as simplified conditions, true of exactly those that get there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from graphchef.recipe.conditions import (
    Answer,
    Condition,
    Given,
    conditions_of,
    either_of,
    is_always,
    is_lack,
    subject_of,
)
from graphchef.recipe.knowledge import Knowledge
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.tree import Decision, Leaf, StateLeaf, Tree, leaves, states_of

MOST_WORK = 400_000  # answers looked at in shortening one tree's paths; the other paths are only merged


class Case(NamedTuple):
    """One way to be in a state: all of `conditions`. `cover` training nodes are put down to it."""

    conditions: tuple[Condition, ...]
    cover: int


@dataclass(frozen=True)
class Definition:
    """A node is in the state exactly if it meets one of `cases`, which go from the commonest down."""

    cases: tuple[Case, ...]
    is_remainder: bool  # it reads better as "in none of the layer's other states"

    @property
    def cover(self) -> int:
        return sum(case.cover for case in self.cases)


def given_states(recipe: Recipe) -> tuple[frozenset[int], ...]:
    return tuple(frozenset(states_of(layer.tree)) for layer in recipe.layers)


def definitions(recipe: Recipe) -> list[dict[int, Definition]]:
    """Per layer, those of the states that its tree can give."""
    given = given_states(recipe)
    return [_define(layer.tree, given[:number]) for number, layer in enumerate(recipe.layers)]


def rule_conditions(recipe: Recipe) -> list[tuple[Condition, ...]]:
    """For each of `recipe.rules`."""
    given, found = given_states(recipe), []
    for path, _ in _paths(recipe.decoder):
        for answer in list(path):
            rest = _without(path, answer)
            if _is_implied(answer, rest, given):
                path = rest
        found.append(conditions_of(path, given))
    return found


@lru_cache(maxsize=64)
def _define(tree: Tree, given: Given) -> dict[int, Definition]:
    cases: dict[int, list[Case]] = {state: [] for state in sorted(states_of(tree))}
    shortener = _Shortener(tree, given)
    shortened: dict[int, dict[tuple[Answer, ...], int]] = {state: {} for state in cases}
    for path, leaf in sorted(_paths(tree), key=lambda pair: -pair[1].cover):
        assert isinstance(leaf, StateLeaf)
        known = shortened[leaf.state]
        wider = next((each for each in known if shortener.implies(path, each)), None)
        key = shortener.shorten(path, leaf.state) if wider is None else wider
        known[key] = known.get(key, 0) + leaf.cover
    for state, found in shortened.items():
        cases[state] = _joined([Case(conditions_of(path, given), n) for path, n in found.items()], given)

    length = {state: sum(len(case.conditions) for case in each) for state, each in cases.items()}
    long_ones = [state for state in cases if 2 * length[state] >= max(length.values())]
    rest = max(long_ones, key=lambda state: _likeness_to_a_remainder(cases[state]))
    return {state: Definition(tuple(each), state == rest and len(cases) > 1) for state, each in cases.items()}


def _likeness_to_a_remainder(cases: list[Case]) -> tuple[bool, int]:
    return any(all(map(is_lack, each.conditions)) for each in cases), sum(each.cover for each in cases)


class _Shortener:
    def __init__(self, tree: Tree, given: Given) -> None:
        self._tree, self._given = tree, given
        self._work = 0 if len(leaves(tree)) < 1000 else MOST_WORK

    def shorten(self, path: tuple[Answer, ...], state: int) -> tuple[Answer, ...]:
        """Drop each answer without which the tree would still give `state`."""
        for answer in path:
            if self._always_gives(state, rest := _without(path, answer)):
                path = rest
        return path

    def implies(self, path: tuple[Answer, ...], other: tuple[Answer, ...]) -> bool:
        self._work += len(path)
        return self._work < MOST_WORK and all(_is_implied(each, path, self._given) for each in other[::-1])

    def _always_gives(self, state: int, answers: tuple[Answer, ...]) -> bool:
        asked = dict(answers)
        waiting = [(self._tree, Knowledge(self._given, answers))]
        while waiting and self._work < MOST_WORK:
            node, known = waiting.pop()
            if not isinstance(node, Decision):
                if not isinstance(node, StateLeaf) or node.state != state:
                    return False
                continue
            if (answer := asked.get(node.test)) is None:
                self._work += len(known.answers)
                answer = known.answer(node.test)
            self._work += 1
            for branch, taken in ((node.no, False), (node.yes, True)):
                if answer in (None, taken):
                    waiting.append((branch, known.given(node.test, taken) if answer is None else known))
        return not waiting


def _is_implied(answer: Answer, others: tuple[Answer, ...], given: Given) -> bool:
    test, outcome = answer
    return answer in others or Knowledge(given, others).answer(test) == outcome


def _joined(cases: list[Case], given: Given) -> list[Case]:
    """Two cases that differ only in what they allow of one quantity become one."""
    done: list[Case] = []
    for case in cases:
        while found := next(((old, one) for old in done if (one := _as_one(old, case, given))), None):
            done.remove(found[0])
            case = found[1]
        done.append(case)
    return sorted(done, key=lambda case: -case.cover)


def _as_one(first: Case, second: Case, given: Given) -> Case | None:
    mine, theirs = (
        [c for c in a.conditions if c not in b.conditions] for a, b in ((first, second), (second, first))
    )
    if not mine or not theirs:
        return Case((second if mine else first).conditions, first.cover + second.cover)
    if len(mine) > 1 or len(theirs) > 1 or subject_of(mine[0]) != subject_of(theirs[0]):
        return None
    if (one := either_of(mine[0], theirs[0])) is None:
        return None
    conditions = (one if each == mine[0] else each for each in first.conditions)
    return Case(tuple(each for each in conditions if not is_always(each, given)), first.cover + second.cover)


def _paths(tree: Tree) -> Iterator[tuple[tuple[Answer, ...], Leaf]]:
    waiting: list[tuple[tuple[Answer, ...], Tree]] = [((), tree)]
    while waiting:
        path, node = waiting.pop()
        if isinstance(node, Decision):
            waiting += [((*path, (node.test, False)), node.no), ((*path, (node.test, True)), node.yes)]
        else:
            yield tuple(dict.fromkeys(path)), node


def _without(path: Sequence[Answer], answer: Answer) -> tuple[Answer, ...]:
    return tuple(each for each in path if each is not answer)
