"""How well a dish or a recipe classifies labelled data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import UNLABELLED, Graphs
from graphchef.errors import GraphChefError, listing, require_type, warn
from graphchef.recipe.recipe import Recipe

if TYPE_CHECKING:
    from graphchef.dish.dish import Dish


@dataclass(frozen=True)
class Metrics:
    accuracy: float
    balanced_accuracy: float  # the mean recall of the classes that occur
    roc_auc: float | None  # the mean of each such class against the rest; None if only one occurs
    majority_rate: float  # the share of the commonest class
    instances: int
    precision: float | None = None  # of the positive class, if the data names one
    recall: float | None = None


def score(recipe: Recipe, data: Any) -> Metrics:
    """The recipe's metrics on the labelled instances of `data`, matching classes by name."""
    require_type("recipe", recipe, Recipe, "Give an estimator's recipe_, or use Recipe.load.")
    return score_fitting(recipe, recipe.fitting(data))


def score_fitting(recipe: Recipe, graphs: Graphs) -> Metrics:
    """`score`, for graphs that have passed `Recipe.fitting`."""
    graphs.check_target()
    present = [name for name, count in zip(graphs.classes, graphs.class_counts, strict=True) if count]
    if not present:
        raise GraphChefError(f"{graphs.name} has no labels to score against. Use predict for such data.")
    if unknown := [name for name in present if name not in recipe.classes]:
        mismatch = f"The recipe knows the classes {listing(recipe.classes)}, but not {listing(unknown)}"
        if unknown == present:
            raise GraphChefError(f"{mismatch}. Give it data labelled like that it was cooked from.")
        warn(f"{mismatch}; those instances count as wrong.")
    return recipe_metrics(recipe, graphs)


def recipe_metrics(recipe: Recipe, graphs: Graphs) -> Metrics:
    fired = recipe.fire(graphs)
    return measure(graphs, recipe.classes, recipe.labels_of(fired), recipe.probabilities_of(fired))


def dish_metrics(dish: Dish, graphs: Graphs) -> Metrics:
    probabilities = dish.predict_proba(graphs)
    return measure(graphs, dish.classes, probabilities.argmax(axis=1), probabilities)


def measure(graphs: Graphs, classes: tuple[str, ...], predicted: Array, probabilities: Array) -> Metrics:
    """`predicted` and the columns of `probabilities` follow `classes`, which may differ from the data's."""
    from sklearn.metrics import roc_auc_score

    labelled = graphs.labels != UNLABELLED
    truth = graphs.labels[labelled]
    expected = graphs.with_classes(classes).labels[labelled]
    right = predicted[labelled] == expected
    padded = np.pad(probabilities[labelled], ((0, 0), (0, 1)))  # the last column serves classes that it lacks
    members = [truth == label for label in np.unique(truth)]
    areas = [roc_auc_score(each, padded[:, expected[each][0]]) for each in members if not each.all()]
    is_positive = np.array([name == graphs.positive for name in graphs.classes])[truth]
    is_called = np.array([name == graphs.positive for name in classes])[predicted[labelled]]
    return Metrics(
        accuracy=float(right.mean()),
        balanced_accuracy=float(np.mean([right[each].mean() for each in members])),
        roc_auc=float(np.mean(areas)) if areas else None,
        majority_rate=float(max(each.mean() for each in members)),
        instances=len(truth),
        precision=float(right[is_called].mean()) if is_called.any() else None,
        recall=float(right[is_positive].mean()) if is_positive.any() else None,
    )
