"""Making a recipe smaller without changing a probability on any graph."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from graphchef.recipe.knowledge import Knowledge
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureIn, Test, counts_in, map_counts
from graphchef.recipe.tree import (
    ClassLeaf,
    Decision,
    StateLeaf,
    Tree,
    map_states,
    map_tests,
    states_of,
    tests_of,
)


def tidy(recipe: Recipe) -> Recipe:
    """Drop tests that decide nothing, merge states that nothing tells apart, drop idle layers, renumber."""
    while True:
        tidied = _simplify_trees(recipe)
        for layer in reversed(range(len(tidied.layers))):
            tidied = _merge_states(tidied, layer)
            if layer > 0 and len(tidied.layers[layer].states) == 1:
                tidied = _drop_layer(tidied, layer)
        if tidied == recipe:
            return recipe
        recipe = tidied


def _simplify_trees(recipe: Recipe) -> Recipe:
    states: list[frozenset[int]] = []
    layers = []
    for layer in recipe.layers:
        layers.append(replace(layer, tree=_simplify(layer.tree, Knowledge(states))))
        states.append(frozenset(states_of(layers[-1].tree)))
    return replace(recipe, layers=tuple(layers), decoder=_simplify(recipe.decoder, Knowledge(states)))


def _simplify(tree: Tree, known: Knowledge) -> Tree:
    if not isinstance(tree, Decision):
        return tree
    test = _plainest(tree.test, known)
    if (answer := known.answer(test)) is not None:
        return _simplify(tree.yes if answer else tree.no, known)
    yes, no = _simplify(tree.yes, known.given(test, True)), _simplify(tree.no, known.given(test, False))
    if (same := _merged(yes, no)) is not None:
        return same
    if isinstance(no, Decision) and (either := _either(test, no.test)) and (same := _merged(yes, no.yes)):
        return Decision(either, same, no.no)
    return Decision(test, yes, no)


def _plainest(test: Test, known: Knowledge) -> Test:
    """Leave out states that never occur, and those that stand on both sides of a delta."""
    test = map_counts(test, lambda count: count.of(count.states & known.states[count.layer]))
    if not isinstance(test, CountExceeds):
        return test
    count, other = test.count, test.other
    if count.place == other.place:
        count, other = (a.of(a.states - b.states) for a, b in ((count, other), (other, count)))
    return CountExceeds(count, other) if other.states else CountAtLeast(count, 1)


def _either(first: Test, second: Test) -> Test | None:
    """One test for "`first` or `second`", where there is one."""
    if isinstance(first, FeatureIn) and isinstance(second, FeatureIn) and first.feature == second.feature:
        return FeatureIn(first.feature, first.categories | second.categories)
    match first, second:
        case CountAtLeast(count, 1), CountAtLeast(other, 1) if count.place == other.place:
            return CountAtLeast(count.of(count.states | other.states), 1)
    return None


def _merged(first: Tree, second: Tree) -> Tree | None:
    """One tree with the covers of both, if they ask and answer alike."""
    match first, second:
        case StateLeaf(), StateLeaf() if first.state == second.state:
            return StateLeaf(first.state, first.cover + second.cover)
        case ClassLeaf(), ClassLeaf() if first.probabilities == second.probabilities:
            if not first.cover or not second.cover:  # its counts are borrowed
                return first if first.cover else second
            counts = tuple(a + b for a, b in zip(first.counts, second.counts, strict=True))
            return ClassLeaf(counts, first.cover + second.cover)
        case Decision(), Decision() if first.test == second.test:
            yes, no = _merged(first.yes, second.yes), _merged(first.no, second.no)
            return Decision(first.test, yes, no) if yes and no else None
    return None


def _merge_states(recipe: Recipe, number: int) -> Recipe:
    """Two states of a layer become one if every count of that layer takes both or neither."""
    layer = recipe.layers[number]
    readers = (*recipe.trees[number + 1 : number + 2], recipe.decoder)
    counts = [count for tree in readers for test in tests_of(tree) for count in counts_in(test)]
    asked = {count.states for count in counts if count.layer == number}
    groups: dict[tuple[bool, ...], list[int]] = {}
    for state in states_of(layer.tree):
        groups.setdefault(tuple(state in states for states in asked), []).append(state)
    new = {state: position for position, group in enumerate(groups.values()) for state in group}
    names = tuple(_joined([layer.states[state] for state in group]) for group in groups.values())
    if (
        names == layer.states
        and all(old == now for old, now in new.items())
        and all(each <= new.keys() for each in asked)
    ):
        return recipe

    def renumbered(count: Count) -> Count:
        if count.layer != number:
            return count
        return count.of(frozenset(new[state] for state in count.states if state in new))

    layers = list(recipe.layers)
    layers[number] = Layer(map_states(layer.tree, new), names)
    return _with_counts(replace(recipe, layers=tuple(layers)), renumbered)


def _joined(names: list[str | None]) -> str | None:
    given = [name for name in names if name is not None]
    return " or ".join(given) if len(given) == len(names) else None


def _drop_layer(recipe: Recipe, number: int) -> Recipe:
    """A layer with one state tells nothing: to count it is to count all the states of the layer before."""
    everything = frozenset(range(len(recipe.layers[number - 1].states)))

    def moved(count: Count) -> Count:
        if count.layer < number:
            return count
        states = everything if count.layer == number and count.states else count.states
        return replace(count, layer=count.layer - 1, states=states)

    return _with_counts(replace(recipe, layers=recipe.layers[:number] + recipe.layers[number + 1 :]), moved)


def _with_counts(recipe: Recipe, change: Callable[[Count], Count]) -> Recipe:
    def changed(tree: Tree) -> Tree:
        return map_tests(tree, lambda test: map_counts(test, change))

    layers = tuple(replace(layer, tree=changed(layer.tree)) for layer in recipe.layers)
    return replace(recipe, layers=layers, decoder=changed(recipe.decoder))
