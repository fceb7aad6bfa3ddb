"""Refinement: improving a recipe directly against the labels, trading fit against size."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from itertools import count

import numpy as np

from graphchef import progress
from graphchef.arrays import Array
from graphchef.errors import warn
from graphchef.examples import Examples
from graphchef.fit.refining import starts
from graphchef.fit.refining.annealing import COLD, DECODER_MOVES, Found, Search
from graphchef.fit.refining.draft import Draft
from graphchef.fit.refining.front import with_front
from graphchef.fit.refining.objective import Objective
from graphchef.fit.refining.teacher import Teacher, teach
from graphchef.recipe.recipe import Recipe
from graphchef.settings import Settings

STEPS = 50_000  # at an effort of 1, on 2,000 instances
# Shares of the steps: for each of the three starts, then for the best of them.
FIRST_DECODER, TRIAL, FINAL, SHRINKING = 0.01, 0.12, 0.55, 0.06
DEPTH = 2  # at least
GRAPH_LEAVES, NODE_LEAVES = (8, 16, 24), (90, 20, 20, 20)  # in the trees of the guided start


def refine_recipe(
    recipe: Recipe,
    examples: Examples,
    settings: Settings,
    dish: Array | None = None,
    *,
    keep_best: bool = True,
) -> Recipe:
    """Anneal from three starts, on training and validation data together, then on from the best.

    `dish` is the dish's probabilities for `examples`. With `keep_best`, Ctrl-C ends only the search.
    """
    pooled, numbers = examples.pooled, count()
    seed = settings.seed if settings.refine_seed is None else settings.refine_seed
    depth = DEPTH if pooled.graphs.edges.size else 0
    teacher = teach(pooled, depth, seed) if recipe.task == "graph" else None
    objective = Objective.of(recipe, examples, teacher, dish)
    steps = settings.effort * STEPS * min(max(math.sqrt(len(pooled.graphs) / 2000), 0.4), 1.5)

    def draft_of(start: Recipe) -> Draft:
        return Draft(start, pooled, objective, random.Random(f"{seed} {next(numbers)}"))

    with progress.bar("Refining", int(steps)) as advance:
        search = Search(objective.price, settings.max_decisions, advance)
        given = draft_of(starts.deepened(recipe, depth))
        for draft in (draft_of(starts.empty(recipe, 0)), given):
            search.note(draft, draft.loss())
        try:
            others = map(draft_of, _other_starts(recipe, pooled, teacher, depth, seed))
            best = min((_trial(search, draft, steps) for draft in (given, *others)), key=search.cost)
            best = search.anneal(best.resumed(), FINAL * steps)
            dearest = max(search.best[0].loss / 4, objective.price)
            search.anneal(best.resumed(), SHRINKING * steps, hot=2 * COLD, last_price=dearest)
        except KeyboardInterrupt:
            if not keep_best:
                raise
            warn("Refinement was interrupted, so this is the best recipe that it had found by then.")
    return with_front(*_choose(search, objective), examples)


def _trial(search: Search, draft: Draft, steps: float) -> Found:
    search.anneal(draft, FIRST_DECODER * steps, moves=DECODER_MOVES, hot=COLD)
    return search.anneal(draft, TRIAL * steps)


def _other_starts(
    recipe: Recipe, examples: Examples, teacher: Teacher | None, depth: int, seed: int
) -> Iterator[Recipe]:
    if teacher:
        yield starts.guided(
            recipe, examples, teacher.by_node, GRAPH_LEAVES[: depth + 1], merged=False, seed=seed
        )
    else:
        by_node = examples.graphs.readout.T @ np.eye(len(recipe.classes))[examples.graphs.labels]
        yield starts.guided(
            recipe, examples, by_node, NODE_LEAVES[: None if depth else 1], merged=True, seed=seed
        )
    yield starts.empty(recipe, max(depth, recipe.depth))


def _choose(search: Search, objective: Objective) -> tuple[list[Found], Found]:
    """All that may be offered as levels, and the one to deliver."""
    nothing = search.best[0]
    if not any(
        objective.is_beyond_chance(nothing.loss - each.loss, each.size) for each in search.best.values()
    ):
        warn(
            "Refinement found nothing: no recipe fits the labels better than chance would, so this one "
            "always gives the same class. Check the labels, or add data or features."
        )
        return [nothing], nothing
    allowed = [each for each in search.best.values() if search.most is None or each.size <= search.most]
    return allowed, min(allowed, key=lambda each: (search.cost(each), each.size))
