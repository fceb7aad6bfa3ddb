"""From all that the search found to the levels: a front of size against fit."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from graphchef.examples import Examples
from graphchef.fit.evaluator import Evaluator
from graphchef.fit.prune import LEVELS
from graphchef.fit.refining.annealing import Found
from graphchef.fit.tidy import tidy
from graphchef.recipe.recipe import Level, Recipe

LARGER = 2  # levels above the chosen one, at most
LARGEST = 2  # and how many times its size they may be


def with_front(found: list[Found], chosen: Found, examples: Examples) -> Recipe:
    """The `chosen` recipe, with up to ten levels from the largest down. It is one of them."""
    front: list[Found] = []
    for each in sorted(found, key=lambda each: each.size):
        if not front or each.loss < front[-1].loss - 1e-6:
            front.append(each)
    larger = _spread(
        [each for each in front if chosen.size < each.size <= LARGEST * chosen.size + 10], LARGER
    )
    smaller = _spread([each for each in front if 0 < each.size < chosen.size][::-1], LEVELS - 1 - len(larger))
    delivered = _finished(chosen, examples)
    by_size = {
        each.decisions: each
        for each in [*(_finished(each, examples) for each in larger + smaller), delivered]
    }
    levels = (_level(by_size[size], examples) for size in sorted(by_size, reverse=True))
    return replace(delivered, levels=tuple(levels))


def _spread(items: list[Found], n: int) -> list[Found]:
    """Up to `n`, evenly, ending with the last."""
    return [
        items[index]
        for index in np.unique(np.ceil(np.linspace(0, len(items), n + 1)[1:]).astype(int) - 1)
        if items
    ]


def _finished(found: Found, examples: Examples) -> Recipe:
    return tidy(Evaluator(found.draft.recipe_of(found.snapshot), examples.pooled).recipe(visited_only=True))


def _level(recipe: Recipe, examples: Examples) -> Level:
    is_right = recipe.labels_of(recipe.fire(examples.graphs)) == examples.graphs.labels
    accuracies = is_right[examples.train].mean(), np.delete(is_right, examples.train).mean()
    return Level(recipe.layers, recipe.decoder, *map(float, accuracies))
