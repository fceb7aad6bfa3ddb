"""Replacing the dish's encoder, each of its layers and its decoder by a decision tree."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from graphchef.examples import Examples
from graphchef.fit.columns import decoder_columns
from graphchef.fit.evaluator import Evaluator
from graphchef.fit.growing import grow_on_counts
from graphchef.fit.layers import Lesson, grow_layers
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.tree import ClassLeaf

if TYPE_CHECKING:
    from graphchef.dish.dish import Dish


def distil(dish: Dish, examples: Examples, seed: int) -> Recipe:
    """Each tree learns the dish's outputs from what the trees before it give, so errors do not compound."""
    colours, graphs, n_states = examples.colours, examples.graphs, dish.shape.states
    wanted, probabilities = dish.run(colours)

    def lesson(layer: int) -> Lesson:
        rows = np.flatnonzero(cover := colours[layer].cover)
        return Lesson(rows, wanted[layer][rows], cover[rows], n_states=n_states[layer])

    layers, states = grow_layers(colours, [lesson(layer) for layer in range(len(n_states))], seed)
    pooled = np.hstack([colours.pooled(layer, each, n_states[layer]) for layer, each in enumerate(states)])
    decoder = grow_on_counts(
        decoder_columns(graphs.task, n_states),
        pooled[examples.train],
        probabilities.argmax(axis=1)[examples.train],
        np.ones(len(examples.train)),
        lambda _: ClassLeaf(()),  # the evaluator counts the classes
        seed,
    )
    uncounted = Recipe(graphs.task, graphs.classes, (), examples.encoding, layers, decoder, name=graphs.name)
    return Evaluator(uncounted, examples).recipe()
