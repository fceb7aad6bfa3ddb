"""The stages in order, each timed and then scored on every part of the split."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from graphchef.data.graphs import Graphs
from graphchef.data.leaks import warn_of_leaks
from graphchef.data.splits import PARTS, Split
from graphchef.errors import listing, warn
from graphchef.examples import Examples, Model
from graphchef.fit.prune import prune_losslessly, with_levels
from graphchef.recipe.recipe import Recipe
from graphchef.settings import Settings
from graphchef.workflow.metrics import dish_metrics, recipe_metrics
from graphchef.workflow.reports import StageReport

if TYPE_CHECKING:
    from graphchef.dish.dish import Dish


def warn_of_unused_classes(recipe: Recipe) -> None:
    predicted = {recipe.class_of(rule) for rule in recipe.rules}
    unused = [name for label, name in enumerate(recipe.classes) if label not in predicted]
    is_refined_to_nothing = recipe.decisions == 0 and len(recipe.levels) == 1  # which has its own warning
    if unused and not is_refined_to_nothing:
        warn(
            f"No rule predicts {listing(unused)}. More examples of it, `balanced` scoring or more states "
            "may help; or the graphs may not show it."
        )


@dataclass
class Pipeline:
    """Runs stages on one split of one dataset, and colours it only once. Only `report` sees test data."""

    graphs: Graphs
    split: Split
    settings: Settings
    model: Model | None = None  # what an earlier stage made, when starting in the middle

    def __post_init__(self) -> None:
        self.split.check(self.graphs)
        self._seconds: dict[str, float] = {}

    @cached_property
    def examples(self) -> Examples:
        return Examples.of(self.graphs, self.split, self.settings, self.model)

    def train(self) -> Dish:
        from graphchef.workflow.search import choose_dish

        warn_of_leaks(self.graphs[self.split.train])
        with self._timed("dish"):
            return choose_dish(self.examples, self.settings)

    def distill(self, dish: Dish) -> Recipe:
        from graphchef.fit.distil import distil

        with self._timed("distilled"):
            own = self.settings.tree_seed
            return distil(dish, self.examples, self.settings.seed if own is None else own)

    def prune(self, recipe: Recipe) -> Recipe:
        with self._timed("pruned"):
            lossless = prune_losslessly(recipe, self.examples, self.settings.criterion)
            return with_levels(lossless, self.examples)

    def refine(self, recipe: Recipe, *, keep_best: bool = True) -> Recipe:
        """With `keep_best`, Ctrl-C ends the search and gives the best recipe so far."""
        from graphchef.fit.refine import refine_recipe

        with self._timed("refined"):
            return refine_recipe(recipe, self.examples, self.settings, keep_best=keep_best)

    def report(self, stage: str, made: Dish | Recipe) -> StageReport:
        parts = {name: self.graphs[chosen] for name in PARTS if len(chosen := getattr(self.split, name))}
        if isinstance(made, Recipe):
            metrics = {name: recipe_metrics(made, part) for name, part in parts.items()}
            decisions, states = made.decisions, [len(layer.states) for layer in made.layers]
        else:
            metrics = {name: dish_metrics(made, part) for name, part in parts.items()}
            decisions, states = None, list(made.shape.states)
        return StageReport(
            metrics["train"],
            metrics["validation"],
            metrics.get("test"),
            decisions,
            states,
            self._seconds[stage],
        )

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._seconds[stage] = time.perf_counter() - start
