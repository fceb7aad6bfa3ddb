"""The stages as public functions. Each takes a `Graphs`, or anything that `graphchef.load` reads."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from graphchef import progress
from graphchef.data.graphs import Graphs
from graphchef.data.loading import load
from graphchef.data.splits import Split
from graphchef.errors import require_type
from graphchef.examples import Model
from graphchef.recipe.recipe import Recipe
from graphchef.settings import Settings
from graphchef.workflow.pipeline import Pipeline

if TYPE_CHECKING:
    from graphchef.dish.dish import Dish


def train(
    graphs: Any,
    split: Split | None = None,
    *,
    layers: int | None = None,
    states: int | None = None,
    epochs: int | None = None,
    preset: str = "default",
    scoring: str | None = None,
    seed: int = 0,
    device: str = "cpu",
    verbose: bool = False,
) -> Dish:
    """Train a dish GNN, choosing on validation data whichever of `layers` and `states` is not given.

    Without a `split`, it is `Split.random(graphs, seed=seed, test=0)`, as in the other stages: give them
    all the same split, or the same seed.
    """
    settings = Settings.of(
        preset, layers=layers, states=states, epochs=epochs, scoring=scoring, seed=seed, device=device
    )
    with progress.shown(verbose):
        return _pipeline(load(graphs), split, settings).train()


def distill(
    dish: Dish,
    graphs: Any,
    split: Split | None = None,
    *,
    preset: str = "default",
    scoring: str | None = None,
    seed: int = 0,
) -> Recipe:
    """Replace the dish's encoder, each of its layers and its decoder by a tree of at most 50 leaves."""
    from graphchef.dish.dish import Dish

    require_type("dish", dish, Dish, "Give what graphchef.train returns, or an estimator's dish_.")
    return _pipeline(load(graphs), split, Settings.of(preset, scoring=scoring, seed=seed), dish).distill(dish)


def prune(
    recipe: Recipe,
    graphs: Any,
    split: Split | None = None,
    *,
    preset: str = "default",
    scoring: str | None = None,
    criterion: str = "both",
    seed: int = 0,
    verbose: bool = False,
) -> Recipe:
    """Make every lossless cut and tidy. The result's `level(1)` to `level(9)` are pruned further, at a loss.

    `criterion` is "both", or one of the paper's ablations: "training" or "validation".
    """
    require_type("recipe", recipe, Recipe, "Give what graphchef.distill returns.")
    settings = Settings.of(preset, scoring=scoring, criterion=criterion, seed=seed)
    with progress.shown(verbose):
        return _pipeline(recipe.fitting(graphs), split, settings, recipe).prune(recipe)


def refine(
    recipe: Recipe,
    graphs: Any,
    split: Split | None = None,
    *,
    effort: float = 1.0,
    max_decisions: int | None = None,
    preset: str = "default",
    scoring: str | None = None,
    seed: int = 0,
    verbose: bool = False,
) -> Recipe:
    """Improve the recipe against the training and validation labels, trading fit against size.

    `effort` scales the number of steps. The result's levels are a front from larger to smaller recipes.
    Ctrl-C gives the best recipe so far.
    """
    require_type("recipe", recipe, Recipe, "Give what graphchef.prune returns.")
    settings = Settings.of(preset, effort=effort, max_decisions=max_decisions, scoring=scoring, seed=seed)
    with progress.shown(verbose):
        return _pipeline(recipe.fitting(graphs), split, settings, recipe).refine(recipe)


def _pipeline(
    graphs: Graphs, split: Split | None, settings: Settings, model: Model | None = None
) -> Pipeline:
    if split is None:
        split = Split.random(graphs, seed=settings.seed, test=0)
    require_type("split", split, Split, "Make one with Split(train, validation, test).")
    return Pipeline(graphs, split, settings, model)
