"""Choosing the dish's layers and states by the recipe that each choice leads to."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from graphchef import progress
from graphchef.dish.dish import Dish
from graphchef.dish.training import train_dish
from graphchef.examples import Examples
from graphchef.fit.distil import distil
from graphchef.fit.evaluator import Evaluator, Scores
from graphchef.fit.prune import prune_losslessly
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import counted
from graphchef.settings import MAX_STATES, Settings

DEEPEST = 5
STATES = 10
DECISION_COST = 0.4  # in validation instances: half for how pruning flatters size, half for the reader
CLEAR_GAIN = 0.9  # a deeper dish with at most this share of the validation loss is clearly better
CHANCE_MARGIN = 0.05  # a validation score within this of the majority's has found nothing yet


@dataclass(frozen=True, eq=False)
class Trial:
    dish: Dish
    pruned: Recipe
    scores: Scores
    merit: float


def choose_dish(examples: Examples, settings: Settings) -> Dish:
    """Deepen while it pays, try the best depth once more, then retrain with only what the recipe used."""
    if settings.layers is not None and settings.states is not None:
        return train_dish(examples, settings.layers, settings.states, settings)
    layers, states = settings.first_shape or (None, _enough_states(examples))
    layers, states = layers if settings.layers is None else settings.layers, settings.states or states
    trials = (
        _deepen(examples, states, settings) if layers is None else [_try(examples, layers, states, settings)]
    )
    if settings.first_shape is None and not _is_perfect(_best(trials)):
        trials.append(_try(examples, _best(trials).dish.shape.depth, states, settings, attempt=1))

    best = _best(trials)
    learnt = best.pruned.layers[1 if best.dish.shape.direct else 0 :]
    used_layers = best.pruned.depth if settings.layers is None else settings.layers
    used_states = settings.states or max([2, *(len(layer.states) for layer in learnt)])
    if (used_layers, used_states) != (best.dish.shape.depth, states):
        trials.append(_try(examples, used_layers, used_states, settings, attempt=2))
    best = _best(trials)
    progress.say(f"Chose network {trials.index(best) + 1} of {len(trials)}")
    return best.dish


def _deepen(examples: Examples, states: int, settings: Settings) -> list[Trial]:
    if examples.graphs.edges.size == 0:
        return [_try(examples, 0, states, settings)]
    trials: list[Trial] = []
    for layers in range(1, DEEPEST + 1):
        trials.append(_try(examples, layers, states, settings))
        if not _deeper_may_pay(trials, _majority_score(examples)):
            break
    return trials


def _deeper_may_pay(trials: list[Trial], majority: float) -> bool:
    *earlier, last = trials
    if _is_perfect(last):
        return False
    return (
        last is _best(trials)
        or last.dish.validation_loss <= CLEAR_GAIN * min(each.dish.validation_loss for each in earlier)
        or _best(trials).scores.validation <= majority + CHANCE_MARGIN
    )


def _try(examples: Examples, layers: int, states: int, settings: Settings, attempt: int = 0) -> Trial:
    dish = train_dish(examples, layers, states, settings, attempt)
    pruned = prune_losslessly(distil(dish, examples, settings.seed), examples, settings.criterion)
    scores = Evaluator(pruned, examples).scores()
    progress.say(
        f"Trained {counted(layers, 'layer')} of {states} states for {counted(dish.epochs, 'epoch')}: "
        f"validation score {scores.validation:.3f} once pruned to {counted(pruned.decisions, 'decision')}"
    )
    cost = DECISION_COST * pruned.decisions / len(examples.validation)
    return Trial(dish, pruned, scores, scores.validation - cost)


def _best(trials: list[Trial]) -> Trial:
    return max(trials, key=lambda trial: (trial.merit, trial.scores.training))


def _is_perfect(trial: Trial) -> bool:
    return min(trial.scores) == 1


def _enough_states(examples: Examples) -> int:
    """A node's class can only reach the decoder through its states, so there must be one for each."""
    return min(max(STATES, len(examples.graphs.classes) + 2), MAX_STATES)


def _majority_score(examples: Examples) -> float:
    labels = examples.graphs.labels[examples.validation]
    totals = np.bincount(labels, examples.class_weights[labels])
    return float(totals.max() / totals.sum())
