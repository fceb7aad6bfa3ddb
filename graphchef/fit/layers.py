"""Growing an encoder and layers in turn, each on what the trees before it really give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from graphchef.arrays import Array
from graphchef.colours import Colours
from graphchef.fit.columns import layer_columns
from graphchef.fit.growing import feature_candidates, grow, grow_on_counts
from graphchef.recipe.recipe import Layer
from graphchef.recipe.running import count_asker, feature_asker, leaf_states, route
from graphchef.recipe.tests import Count
from graphchef.recipe.tree import Leaf, StateLeaf


class Lesson(NamedTuple):
    """What one tree is to learn: that each of `colours` has its target, with its weight."""

    colours: Array
    targets: Array
    weights: Array
    leaf: Callable[[int], Leaf] = StateLeaf
    most_leaves: int | None = None
    n_states: int = 0  # at least


def grow_layers(
    colours: Colours, lessons: Sequence[Lesson], seed: int
) -> tuple[tuple[Layer, ...], list[Array]]:
    """The layers, and each one's state per colour."""
    layers: list[Layer] = []
    states: list[Array] = []
    for number, (rows, targets, weights, leaf, most_leaves, n_states) in enumerate(lessons):
        if layers:
            columns = layer_columns(colours.encoding, number, len(layers[-1].states))
            counts = colours.view(number, states[-1], len(layers[-1].states))
            tree = grow_on_counts(columns, counts[rows], targets, weights, leaf, seed, most_leaves)
            ask = count_asker(_reading(columns, counts))
        else:
            candidates = feature_candidates(
                colours.encoding.features, [each[rows] for each in colours.features]
            )
            tree = grow(list(candidates), targets, weights, leaf, seed, most_leaves)
            ask = feature_asker(colours.encoding, colours.features)
        states.append(leaf_states(tree)[route(tree, len(colours[number]), ask)])
        layers.append(Layer(tree, (None,) * max(n_states, int(leaf_states(tree).max()) + 1)))
    return tuple(layers), states


def _reading(columns: list[Count], counts: Array) -> Callable[[Count], Array]:
    return lambda count: counts[:, columns.index(count)]
