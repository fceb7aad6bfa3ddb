"""Giving states the user's own names."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches

from graphchef.errors import GraphChefError, listing
from graphchef.recipe.conditions import Between, Compared, Condition, Own
from graphchef.recipe.definitions import definitions
from graphchef.recipe.names import code_of, state_names
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tests import Count

Place = tuple[int, int]  # a layer and a state
LONGEST = 200


def renamed(recipe: Recipe, names: Mapping[str, str | None], level: int | None = None) -> Recipe:
    """`names` are about `level`, if given. Every level's state with the same definition gets the name too."""
    whole, recipe = recipe, recipe if level is None else recipe.level(level)
    tables = (state_names(recipe, glossed=True), state_names(recipe))
    places = {name: (n, s) for rows in tables for n, row in enumerate(rows) for s, name in enumerate(row)}
    codes = {code_of(*place): place for place in places.values()}
    changes: dict[Place, str | None] = {}
    for old, new in names.items():
        if (place := codes.get(old) or places.get(old)) is None:
            near = get_close_matches(str(old), [*places, *codes], 3, 0)
            raise GraphChefError(f"The recipe has no state {old!r}. The nearest are {listing(near)}.")
        if new is not None and not (isinstance(new, str) and len(new) <= LONGEST):
            raise GraphChefError(f"A state's name must be text of at most {LONGEST} characters.")
        changes[place] = (new or "").strip() or None
        if changes[place] in codes:
            raise GraphChefError(f"{new!r} is a state's code, so it cannot be a name. Choose another.")
    layers = _with_names(recipe.layers, changes)
    chosen = [name for layer in layers for name in layer.states]
    if twice := [name for name in changes.values() if name is not None and chosen.count(name) > 1]:
        raise GraphChefError(f"Two states would be called {twice[0]!r}. Give each a name of its own.")

    meanings: dict[Hashable, int] = {}
    by_meaning = {meaning: changes[at] for at, meaning in meanings_of(recipe, meanings) if at in changes}

    def carried(other: Recipe) -> tuple[Layer, ...]:
        if other.layers == recipe.layers:
            return layers
        found = meanings_of(other, meanings)
        return _with_names(other.layers, {at: by_meaning[each] for at, each in found if each in by_meaning})

    levels = (replace(each, layers=carried(whole.level(n))) for n, each in enumerate(whole.levels))
    return replace(whole, layers=carried(whole), levels=tuple(levels))


def without_names(recipe: Recipe) -> Recipe:
    """Nor levels: what is left decides every prediction."""
    layers = tuple(replace(layer, states=(None,) * len(layer.states)) for layer in recipe.layers)
    return replace(recipe, layers=layers, levels=())


def _with_names(layers: tuple[Layer, ...], names: Mapping[Place, str | None]) -> tuple[Layer, ...]:
    return tuple(
        replace(
            layer, states=tuple(names.get((number, state), old) for state, old in enumerate(layer.states))
        )
        for number, layer in enumerate(layers)
    )


def meanings_of(recipe: Recipe, numbers: dict[Hashable, int]) -> Iterator[tuple[Place, int]]:
    """A number for each state, equal for those whose definitions are, down to the features."""
    known: dict[Place, int] = {}

    def of_count(count: Count) -> Hashable:
        return count.scope, count.relation, frozenset(known[count.layer, state] for state in count.states)

    def of_condition(condition: Condition) -> Hashable:
        match condition:
            case Own(layer, states):
                return of_count(Count("self", layer, states))
            case Between(count, low, high):
                return of_count(count), low, high
            case Compared(count, other, holds):
                return of_count(count), of_count(other), holds
        return condition

    for layer, defined in enumerate(definitions(recipe)):
        for state, definition in defined.items():
            cases = frozenset(frozenset(map(of_condition, case.conditions)) for case in definition.cases)
            known[layer, state] = numbers.setdefault(cases, len(numbers))
            yield (layer, state), known[layer, state]
