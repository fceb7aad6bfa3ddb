"""Replacing the dish's encoder, each of its layers and its decoder by a decision tree."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from graphchef.arrays import Array
from graphchef.examples import Examples
from graphchef.fit.columns import decoder_columns, layer_columns
from graphchef.fit.evaluator import Evaluator
from graphchef.fit.growing import feature_candidates, grow, grow_on_counts
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.running import count_asker, feature_asker, leaf_states, route
from graphchef.recipe.tests import Count
from graphchef.recipe.tree import ClassLeaf, StateLeaf, Tree

if TYPE_CHECKING:
    from graphchef.dish.dish import Dish


def distil(dish: Dish, examples: Examples, seed: int) -> Recipe:
    """Each tree learns the dish's outputs from what the trees before it give, so errors do not compound."""
    colours, graphs, n_states = examples.colours, examples.graphs, dish.shape.states
    wanted, probabilities = dish.run(colours)

    trees = [_encoder(examples, wanted[0], seed)]
    ask = feature_asker(examples.encoding, colours.features)
    states = [leaf_states(trees[0])[route(trees[0], len(colours[0]), ask)]]
    for layer in range(1, len(n_states)):
        columns = layer_columns(examples.encoding, layer, n_states[layer - 1])
        counts = colours.view(layer, states[-1], n_states[layer - 1])
        trees.append(grow_on_counts(columns, counts, wanted[layer], colours[layer].cover, StateLeaf, seed))
        reached = route(trees[-1], len(counts), count_asker(_reading(columns, counts)))
        states.append(leaf_states(trees[-1])[reached])

    pooled = np.hstack([colours.pooled(layer, each, n_states[layer]) for layer, each in enumerate(states)])
    decoder = grow_on_counts(
        decoder_columns(graphs.task, n_states),
        pooled[examples.train],
        probabilities.argmax(axis=1)[examples.train],
        np.ones(len(examples.train)),
        lambda _: ClassLeaf(()),  # the evaluator counts the classes
        seed,
    )
    layers = tuple(Layer(tree, (None,) * count) for tree, count in zip(trees, n_states, strict=True))
    uncounted = Recipe(graphs.task, graphs.classes, (), examples.encoding, layers, decoder, name=graphs.name)
    return Evaluator(uncounted, examples).recipe()


def _encoder(examples: Examples, wanted: Array, seed: int) -> Tree:
    cover = examples.colours[0].cover
    seen = [values[cover > 0] for values in examples.colours.features]
    candidates = list(feature_candidates(examples.encoding.features, seen))
    return grow(candidates, wanted[cover > 0], cover[cover > 0], StateLeaf, seed)


def _reading(columns: list[Count], counts: Array) -> Callable[[Count], Array]:
    return lambda count: counts[:, columns.index(count)]
