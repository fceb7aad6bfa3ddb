"""Pruning: first every cut that loses nothing, then the cheapest ones, in ten levels."""

from __future__ import annotations

from dataclasses import replace

from graphchef import progress
from graphchef.examples import Examples
from graphchef.fit.evaluator import Evaluator, Scores, Site
from graphchef.fit.tidy import tidy
from graphchef.recipe.recipe import Level, Recipe

LEVELS = 10


def is_lossless(before: Scores, after: Scores, criterion: str = "both") -> bool:
    """Validation accuracy holds, and training accuracy is not pushed below it.

    The other criteria are the paper's ablations, which look at one of the two alone.
    """
    if criterion == "training":
        return after.training >= before.training
    holds = after.validation >= before.validation
    return holds and (criterion == "validation" or after.training >= min(after.validation, before.training))


def cut_losslessly(evaluator: Evaluator, criterion: str) -> list[Site]:
    """Go once through the decisions, from the least covered up, and make each lossless cut."""
    made, before, sites = [], evaluator.scores(), evaluator.sites()
    with progress.bar("Pruning", len(sites)) as advance:
        for site in sorted(sites, key=lambda site: (evaluator.cover(site), -site.tree, -site.node)):
            advance(1)
            if not evaluator.is_decision(site):
                continue
            evaluator.cut(site)
            if is_lossless(before, after := evaluator.scores(), criterion):
                made.append(site)
                before = after
            else:
                evaluator.undo()
    return made


def cut_cheapest(evaluator: Evaluator) -> Site:
    """Make the cut that costs the least validation accuracy, and among those the least training accuracy."""

    def merit(site: Site) -> tuple[float, float, Site]:
        evaluator.cut(site)
        after = evaluator.scores()
        evaluator.undo()
        return after.validation, after.training, site

    best = max(evaluator.sites(), key=merit)
    evaluator.cut(best)
    return best


def prune_losslessly(recipe: Recipe, examples: Examples, criterion: str = "both") -> Recipe:
    """Cut and tidy until no decision can go."""
    evaluator = Evaluator(tidy(recipe), examples)
    while True:
        size = len(evaluator.sites())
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
