"""The recipes that the search starts from."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

import numpy as np

from graphchef.arrays import Array
from graphchef.examples import Examples
from graphchef.fit.layers import Lesson, grow_layers
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tree import ClassLeaf, StateLeaf

IDLE = Layer(StateLeaf(0), (None,))


def deepened(recipe: Recipe, depth: int) -> Recipe:
    """With idle layers added, up to `depth`."""
    return replace(recipe, layers=(*recipe.layers, *[IDLE] * (depth - recipe.depth)), levels=())


def empty(like: Recipe, depth: int) -> Recipe:
    return replace(like, layers=(IDLE,) * (depth + 1), decoder=ClassLeaf(()), levels=())


def guided(
    like: Recipe, examples: Examples, by_node: Array, leaves: tuple[int, ...], *, merged: bool, seed: int
) -> Recipe:
    """Layers whose trees each predict `by_node`, nodes x classes, with the given numbers of `leaves`.

    Each leaf is a state of its own or, if `merged`, the state of its class. The search adds the decoder.
    """

    def lesson(layer: int, most_leaves: int) -> Lesson:
        colours, states = examples.colours[layer], count()
        weights = np.column_stack([np.bincount(colours.colour_of, each, len(colours)) for each in by_node.T])
        rows, labels = np.nonzero(weights)
        leaf = StateLeaf if merged else lambda _: StateLeaf(next(states))
        return Lesson(rows, labels, weights[rows, labels], leaf, most_leaves)

    layers, _ = grow_layers(examples.colours, [lesson(*each) for each in enumerate(leaves)], seed)
    return replace(like, layers=layers, decoder=ClassLeaf(()), levels=())
