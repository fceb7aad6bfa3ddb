"""A logistic regression and a random forest, whose opinion of an instance is less noisy than its label."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import special
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from graphchef.arrays import Array, Sparse
from graphchef.examples import Examples
from graphchef.fit.refining.evidence import evidence

STRENGTH = 0.3  # scikit-learn's C
FOLDS = 5
TREES = 100
MOST_INSTANCES, MOST_IN_A_TREE, MOST_COLUMNS = 30_000, 3_000, 100  # in a regression, a tree and a split
CLEARLY = 0.85  # a forest is harder to imitate, so it must have at most this share of the regression's loss
CONVINCING = 6.0  # nats by which a teacher must beat the class shares


@dataclass(frozen=True)
class Teacher:
    probabilities: Array  # instances x classes, each from fits that left that instance out
    score: float  # their class-weighted accuracy; 0 unless they convincingly beat the class shares
    by_node: Array  # nodes x classes: which class each node speaks for


def teach(examples: Examples, rounds: int, seed: int) -> Teacher:
    """The regression, unless the forest or their mean is clearly better on what it has not seen."""
    labels, weights, n_classes = examples.graphs.labels, examples.class_weights, len(examples.graphs.classes)
    # Threads change the order of sums, and the search would make much of the last digit.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes|Some inputs do not have OOB")
        for_regression, for_forest, of_nodes = evidence(examples.colours, rounds)
        linear, coefficients = _regression(for_regression, labels, n_classes, seed)
        forest = _forest(for_forest, labels, n_classes, seed)
    other = min(forest, (linear + forest) / 2, key=lambda each: _nats(each, labels))
    best = other if _nats(other, labels) < CLEARLY * _nats(linear, labels) else linear
    chance = _nats(np.tile(examples.graphs.class_counts / len(labels), (len(labels), 1)), labels)
    score = np.average((best * weights).argmax(axis=1) == labels, weights=weights[labels])
    by_node = (
        examples.graphs.readout.T @ np.eye(n_classes)[labels]
        if of_nodes is None
        else special.softmax(of_nodes @ coefficients, axis=1)
    )
    return Teacher(best, float(score) if chance - _nats(best, labels) > CONVINCING else 0.0, by_node)


def _nats(probabilities: Array, labels: Array) -> float:
    return float(-np.log(probabilities[np.arange(len(labels)), labels].clip(min=1e-3)).sum())


def _forest(table: Array, labels: Array, n_classes: int, seed: int) -> Array:
    """Out-of-bag probabilities."""
    forest = RandomForestClassifier(
        TREES,
        max_features=min(max(table.shape[1] // 10, int(table.shape[1] ** 0.5)), MOST_COLUMNS),
        max_samples=min(len(labels), MOST_IN_A_TREE),
        oob_score=True,
        random_state=seed,
    ).fit(table, labels)
    probabilities = np.zeros((len(labels), n_classes))
    probabilities[:, forest.classes_] = forest.oob_decision_function_
    return probabilities


def _regression(table: Sparse | Array, labels: Array, n_classes: int, seed: int) -> tuple[Array, Array]:
    """Out-of-fold probabilities, and the mean of the folds' coefficients."""
    held_out, order = np.zeros((len(labels), n_classes)), np.random.default_rng(seed).permutation(len(labels))
    coefficients = []
    for number in range(FOLDS):
        is_held = order % FOLDS == number
        others = np.flatnonzero(~is_held & (order < MOST_INSTANCES))
        weights, bias = _fit(table[others], labels[others], n_classes)
        held_out[is_held] = special.softmax(table[np.flatnonzero(is_held)] @ weights + bias, axis=1)
        coefficients.append(weights)
    return held_out, np.mean(coefficients, axis=0)


def _fit(table: Sparse | Array, labels: Array, n_classes: int) -> tuple[Array, Array]:
    """Columns x classes of weights, and a bias per class. A class without instances gets no chance."""
    weights, bias = np.zeros((table.shape[1], n_classes)), np.full(n_classes, -30.0)
    present = np.unique(labels)
    if len(present) < 2 or table.shape[1] == 0:
        bias[present] = np.log(np.bincount(labels)[present])
        return weights, bias
    model = LogisticRegression(C=STRENGTH, max_iter=200).fit(table, labels)
    signs = np.array([-0.5, 0.5]) if len(present) == 2 else 1.0  # two classes share one row of coefficients
    weights[:, present], bias[present] = model.coef_.T * signs, model.intercept_ * signs
    return weights, bias
