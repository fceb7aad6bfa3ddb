"""From all that the search found to the levels: a front of size against accuracy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphchef.examples import Examples
from graphchef.fit.evaluator import Evaluator
from graphchef.fit.prune import LEVELS
from graphchef.fit.refining.annealing import Found, Search
from graphchef.fit.tidy import tidy
from graphchef.recipe.recipe import Level, Recipe

LARGER = 2  # levels above the chosen one, at most
LARGEST = 2  # and how many times its size they may be


def offer(search: Search) -> list[Found]:
    """The one to deliver, which costs least; then others, each more accurate than all that are smaller."""
    allowed = [
        search.best[size] for size in sorted(search.best) if search.most is None or size <= search.most
    ]
    chosen, front = min(allowed, key=search.cost), allowed[:1]
    for each in allowed:
        if each.score > front[-1].score:
            front.append(each)
    larger = _spread(
        [each for each in front if chosen.size < each.size <= LARGEST * chosen.size + 10], LARGER
    )
    smaller = _spread([each for each in front if 0 < each.size < chosen.size][::-1], LEVELS - 1 - len(larger))
    return [chosen, *larger, *smaller]


def with_front(offered: Sequence[Found], examples: Examples) -> Recipe:
    """The first of `offered`, with them all as its levels, from the largest down."""
    delivered, *others = (_finished(each, examples) for each in offered)
    by_size = {each.decisions: each for each in (*others, delivered)}
    front, best = [], 0.0
    for size in sorted(by_size):  # tidying has changed sizes, and may have put one level behind another
        score = Evaluator(by_size[size], examples.pooled).scores().training
        if score > best or by_size[size] is delivered:
            front.append(by_size[size])
            best = max(best, score)
    return replace(delivered, levels=tuple(_level(each, examples) for each in reversed(front)))


def _spread(items: list[Found], n: int) -> list[Found]:
    """Up to `n`, evenly, ending with the last."""
    ends = np.unique(np.ceil(np.linspace(0, len(items), n + 1)).astype(int))
    return [items[end - 1] for end in ends[1:]]


def _finished(found: Found, examples: Examples) -> Recipe:
    return tidy(Evaluator(found.recipe(), examples.pooled).recipe(visited_only=True))


def _level(recipe: Recipe, examples: Examples) -> Level:
    is_right = recipe.labels_of(recipe.fire(examples.graphs)) == examples.graphs.labels
    accuracies = is_right[examples.train].mean(), np.delete(is_right, examples.train).mean()
    return Level(recipe.layers, recipe.decoder, *map(float, accuracies))
