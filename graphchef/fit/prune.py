"""Pruning: first every cut that loses nothing, then the cheapest ones, in ten levels."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphchef import progress
from graphchef.examples import Examples
from graphchef.fit.evaluator import Evaluator, Scores
from graphchef.fit.table import Node
from graphchef.fit.tidy import tidy
from graphchef.recipe.recipe import Level, Recipe

LEVELS = 10


class Site(NamedTuple):
    tree: int  # its position in `Recipe.trees`
    slot: int


def is_lossless(before: Scores, after: Scores, criterion: str = "both") -> bool:
    """Validation accuracy holds, and training accuracy is not pushed below it.

    The other criteria are the paper's ablations, which look at one of the two alone.
    """
    if criterion == "training":
        return after.training >= before.training
    holds = after.validation >= before.validation
    return holds and (criterion == "validation" or after.training >= min(after.validation, before.training))


def sites(evaluator: Evaluator) -> list[Site]:
    """The decisions that are left, tree by tree."""
    tables = enumerate(evaluator.tables)
    return [Site(tree, slot) for tree, table in tables for slot in table.slots() if table.nodes[slot].test]


def cut(evaluator: Evaluator, site: Site) -> None:
    """Make a decision a leaf, with the state that most training nodes under it have, or else its first."""
    table = evaluator.tables[site.tree]
    rows = table.rows_under(site.slot)
    votes = np.bincount(table.state[rows], table.cover[rows])
    leaf = Node(state=int(votes.argmax())) if votes.any() else table.nodes[site.slot]
    while leaf.test:
        leaf = table.nodes[leaf.yes]
    evaluator.edit(*site, {site.slot: leaf})


def cut_losslessly(evaluator: Evaluator, criterion: str) -> list[Site]:
    """Go once through the decisions, from the least covered up, and make each lossless cut."""

    def order(site: Site) -> tuple[int, int, int]:
        table = evaluator.tables[site.tree]
        return table.cover[table.rows_under(site.slot)].sum(), -site.tree, -site.slot

    made, before, waiting = [], evaluator.scores(), sorted(sites(evaluator), key=order)
    with progress.bar("Pruning", len(waiting)) as advance:
        for site in waiting:  # a decision comes after all that lie under it
            advance(1)
            cut(evaluator, site)
            if is_lossless(before, after := evaluator.scores(), criterion):
                evaluator.keep()
                made.append(site)
                before = after
            else:
                evaluator.undo()
    return made


def cut_cheapest(evaluator: Evaluator) -> Site:
    """Make the cut that costs the least validation accuracy, and among those the least training accuracy."""

    def merit(site: Site) -> tuple[float, float, Site]:
        cut(evaluator, site)
        after = evaluator.scores()
        evaluator.undo()
        return after.validation, after.training, site

    best = max(sites(evaluator), key=merit)
    cut(evaluator, best)
    evaluator.keep()
    return best


def prune_losslessly(recipe: Recipe, examples: Examples, criterion: str = "both") -> Recipe:
    """Cut and tidy until no decision can go."""
    evaluator = Evaluator(tidy(recipe), examples)
    while True:
        size = len(sites(evaluator))
        while cut_losslessly(evaluator, criterion):
            pass
        recipe = tidy(evaluator.recipe(visited_only=True))
        if recipe.decisions == size:
            return recipe
        evaluator = Evaluator(recipe, examples)


def with_levels(lossless: Recipe, examples: Examples) -> Recipe:
    """Keep making the cheapest cut. Level `k` is the first recipe within `100 - 10 k` percent of the size."""
    levels: list[Level] = []
    evaluator, recipe = Evaluator(lossless, examples), lossless
    with progress.bar("Finding the levels", LEVELS) as advance:
        for number in range(LEVELS):
            while recipe.decisions * LEVELS > lossless.decisions * (LEVELS - number):
                cut_cheapest(evaluator)
                recipe = tidy(evaluator.recipe(visited_only=True))
            levels.append(Level(recipe.layers, recipe.decoder, *evaluator.accuracies()))
            advance(1)
    return replace(lossless, levels=tuple(levels))
