"""The whole pipeline as a scikit-learn classifier."""

from __future__ import annotations

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from graphchef import progress
from graphchef.arrays import Array
from graphchef.data.graphs import UNLABELLED, name_of
from graphchef.data.splits import Split, require_classes
from graphchef.errors import GraphChefError
from graphchef.settings import Settings
from graphchef.workflow.labelled import labelled, sorted_classes
from graphchef.workflow.pipeline import Pipeline, warn_of_unused_classes


class GraphChefClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Trains a dish GNN, distils it into trees, then prunes and refines them.

    `X` is a `Graphs`, or anything that `graphchef.load` reads. Its own labels are used unless `y` is given.
    Every labelled instance serves for training or validation; hide test nodes with `graphs[indices]`.

    Args:
        layers: Layers after the encoder; None chooses on validation data.
        states: States in each layer; None chooses on validation data.
        epochs: The most epochs for each network; None takes the preset's.
        preset: "default", or "paper" for the paper's settings.
        scoring: What fitting maximises: "auto", "accuracy" or "balanced"; None takes the preset's.
        criterion: The data on which a cut must be lossless: "both", "training" or "validation".
        refine: False delivers the paper's pruned recipe.
        effort: Scales refinement's number of steps.
        max_decisions: The most decisions that the refined recipe may have.
        device: The PyTorch device that trains the dish.
        random_state: Seeds the validation split and all training.
        verbose: Show progress on standard error.

    Attributes:
        recipe_: The `Recipe`, which makes the predictions.
        dish_: The network that it was distilled from.
        split_: Which instances trained and which validated.
        classes_: The labels in sorted order, which is that of the columns of `predict_proba`.
    """

    def __init__(
        self,
        *,
        layers: int | None = None,
        states: int | None = None,
        epochs: int | None = None,
        preset: str = "default",
        scoring: str | None = None,
        criterion: str = "both",
        refine: bool = True,
        effort: float = 1.0,
        max_decisions: int | None = None,
        device: str = "cpu",
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
    ) -> None:
        self.layers = layers
        self.states = states
        self.epochs = epochs
        self.preset = preset
        self.scoring = scoring
        self.criterion = criterion
        self.refine = refine
        self.effort = effort
        self.max_decisions = max_decisions
        self.device = device
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        settings, graphs = self._settings(), labelled(X, y)
        require_classes(graphs)
        pipeline = Pipeline(graphs, Split.random(graphs, seed=settings.seed, test=0), settings)
        with progress.shown(self.verbose):
            dish = pipeline.train()
            pruned = pipeline.prune(pipeline.distill(dish))
            self.recipe_ = pipeline.refine(pruned) if settings.refine else pruned
        warn_of_unused_classes(self.recipe_)
        self.dish_, self.split_ = dish, pipeline.split
        self.classes_ = sorted_classes(graphs, y)
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        position = np.argsort(self._columns())
        predicted: Array = self.classes_[position[self.recipe_.labels_of(self.recipe_.apply(X))]]
        return predicted

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.recipe_.predict_proba(X)[:, self._columns()]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Accuracy on the labelled instances."""
        check_is_fitted(self)
        graphs = self.recipe_.fitting(X)
        graphs = graphs if y is None else graphs.with_labels(y)
        if not (has_label := graphs.labels != UNLABELLED).any():
            raise GraphChefError(f"{graphs.name} has no labels to score against. Give y.")
        predicted = self.recipe_.labels_of(self.recipe_.fire(graphs))
        right = predicted == graphs.with_classes(self.recipe_.classes).labels
        weights = None if sample_weight is None else np.asarray(sample_weight)[has_label]
        return float(np.average(right[has_label], weights=weights))

    def _columns(self) -> list[int]:
        """For each of `classes_`, its position in the recipe's classes."""
        return [self.recipe_.classes.index(name_of(label)) for label in self.classes_]

    def _settings(self) -> Settings:
        choices = self.get_params()
        state, preset, _ = (choices.pop(name) for name in ("random_state", "preset", "verbose"))
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
        return Settings.of(preset, seed=seed, **choices)
