"""A logistic regression on colour counts, which sees more than a small recipe can and so can guide one."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from graphchef.arrays import Array, Sparse
from graphchef.examples import Examples

STRENGTH = 0.3  # scikit-learn's C
FOLDS = 4
RAREST = 2  # a colour that fewer graphs have says nothing about other graphs


@dataclass(frozen=True)
class Teacher:
    probabilities: Array  # instances x classes
    by_node: Array  # nodes x classes: which class each node's colours speak for
    held_out: Array  # like `probabilities`, each from a fit without that instance


def teach(examples: Examples, rounds: int, seed: int) -> Teacher:
    """For graph tasks."""
    colours, labels, n_classes = examples.colours, examples.graphs.labels, len(examples.graphs.classes)
    counts = sparse.hstack([colours[number].pool for number in range(rounds + 1)], format="csc").astype(float)
    is_common = np.diff(counts.indptr) >= RAREST
    features = counts[:, is_common].tocsr().log1p()

    held_out, fold = (
        np.zeros((len(labels), n_classes)),
        np.random.default_rng(seed).permutation(len(labels)) % FOLDS,
    )
    for number in range(FOLDS):
        weights, bias = _fit(features[fold != number], labels[fold != number], n_classes)
        held_out[fold == number] = special.softmax(features[fold == number] @ weights + bias, axis=1)

    weights, bias = _fit(features, labels, n_classes)
    per_colour = np.zeros((len(is_common), n_classes))
    per_colour[is_common] = weights
    starts = np.cumsum([0, *(len(colours[number]) for number in range(rounds))])
    per_node = sum(per_colour[start + colours[number].colour_of] for number, start in enumerate(starts))
    return Teacher(
        special.softmax(features @ weights + bias, axis=1), special.softmax(per_node, axis=1), held_out
    )


def _fit(features: Sparse, labels: Array, n_classes: int) -> tuple[Array, Array]:
    """Features x classes of weights, and a bias per class. A class without instances gets no chance."""
    weights, bias = np.zeros((features.shape[1], n_classes)), np.full(n_classes, -30.0)
    present = np.unique(labels)
    if len(present) < 2 or features.shape[1] == 0:
        bias[present] = np.log(np.bincount(labels)[present])
        return weights, bias
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        model = LogisticRegression(C=STRENGTH, max_iter=200).fit(features, labels)
    signs = np.array([-0.5, 0.5]) if len(present) == 2 else 1.0  # two classes share one row of coefficients
    weights[:, present], bias[present] = model.coef_.T * signs, model.intercept_ * signs
    return weights, bias
