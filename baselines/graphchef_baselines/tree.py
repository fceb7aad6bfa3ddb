"""A decision tree that ignores edges: it sees a node's features, or their sums over a graph."""

from __future__ import annotations

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from graphchef.arrays import Array
from graphchef_baselines.fold import Fold, Prediction

CRITERIA = ("gini", "entropy")
SMALLEST_LEAVES = (1, 5)
MOST_DECISIONS = 1023
LARGEST = 1e30  # scikit-learn's trees compute in float32


def predict_tree(fold: Fold) -> Prediction:
    return predict_from_table(fold, feature_table(fold), layers=0)


def feature_table(fold: Fold) -> Array:
    """A row per instance: the number of its nodes, and the sum of each number and category over them.

    A missing value adds nothing to its sum, and is counted in a column of its own.
    """
    graphs, training = fold.graphs, fold.graphs.nodes_around(fold.train)
    columns = [np.ones(graphs.n_nodes)]
    for feature, values in zip(fold.encoding.features, fold.encoding.values(graphs), strict=True):
        if feature.kind == "categorical":
            columns.extend(values == code for code in range(len(feature.categories)))
        else:
            columns.append(np.nan_to_num(values.astype(float)).clip(-LARGEST, LARGEST))
        if (missing := np.isnan(values))[training].any():
            columns.append(missing)
    return np.asarray(graphs.readout @ np.column_stack(columns), np.float32)


def predict_from_table(fold: Fold, table: Array, layers: int) -> Prediction:
    """Take the smallest tree with the best validation score, and grow it again with validation data too."""

    def grow(instances: Array, criterion: str, leaf: int, decisions: int) -> DecisionTreeClassifier:
        tree = DecisionTreeClassifier(
            criterion=criterion, min_samples_leaf=leaf, max_leaf_nodes=decisions + 1, random_state=fold.seed
        )
        return tree.fit(table[instances], fold.labels(instances), fold.weights(instances))

    truth, weights = fold.labels(fold.validation), fold.weights(fold.validation)
    candidates = []
    for criterion in CRITERIA:
        for leaf in SMALLEST_LEAVES:
            largest = grow(fold.train, criterion, leaf, MOST_DECISIONS)
            errors = ((answers_by_size(largest, table[fold.validation]) != truth) @ weights).round(6)
            candidates.append((errors.min(), int(errors.argmin()) + 1, criterion, leaf))
    _, decisions, criterion, leaf = min(candidates)
    tree = grow(fold.known, criterion, leaf, decisions)
    return Prediction(tree.predict_proba(table[fold.test]), layers, int(tree.get_n_leaves()) - 1)


def answers_by_size(tree: DecisionTreeClassifier, table: Array) -> Array:
    """Row `k - 1` holds the classes that `tree` gave the rows of `table` when it had `k` decisions.

    A tree that grows best first numbers the children of its k-th decision 2k - 1 and 2k, so one fit serves
    every size.
    """
    class_of = tree.classes_[tree.tree_.value[:, 0].argmax(axis=1)]
    visits = tree.decision_path(table).tocsc()
    answers = np.full((max(tree.get_n_leaves() - 1, 1), len(table)), class_of[0])
    for node in range(1, len(class_of)):
        answers[(node - 1) // 2 :, visits.indices[visits.indptr[node] : visits.indptr[node + 1]]] = class_of[
            node
        ]
    return answers
