"""What fitting may look at: the training and validation data, coloured. Test data never gets in."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graphchef.arrays import Array
from graphchef.colours import Colours
from graphchef.data.encoding import Encoding
from graphchef.data.graphs import Graphs
from graphchef.data.splits import Split, set_aside
from graphchef.settings import Settings


@dataclass(frozen=True, eq=False)
class Examples:
    graphs: Graphs
    train: Array  # positions in `graphs`
    stopping: Array  # the validation instances that stop training
    validation: Array  # the validation instances that judge cuts and choose among recipes
    encoding: Encoding
    class_weights: Array

    @classmethod
    def of(cls, graphs: Graphs, split: Split, settings: Settings) -> Examples:
        split.check(graphs)
        seen = graphs[np.concatenate([split.train, split.validation])]
        # A class that only test data has must leave no trace.
        present, labels = np.unique(seen.labels, return_inverse=True)
        seen = replace(seen, labels=labels, classes=tuple(graphs.classes[label] for label in present))
        train, stopping = np.split(np.arange(len(seen)), [len(split.train)])
        validation = stopping
        if settings.holdout and len(stopping) > len(np.unique(labels[stopping])):
            stopping, validation = set_aside(labels, stopping, 0.5, settings.seed)
        training = seen[train]
        weights = class_weights(training.class_counts, settings.score)
        return cls(seen, train, stopping, validation, Encoding.fit(training), weights)

    @cached_property
    def colours(self) -> Colours:
        return Colours(self.graphs, self.encoding, self.graphs.nodes_around(self.train))


def class_weights(counts: Array, score: str) -> Array:
    """How much an instance of each class counts, in training and in pruning.

    "accuracy" counts all alike and "balanced" gives every class the same total. "auto" is accuracy unless
    one class has over two thirds of the instances: it then counts as two thirds, so that always answering
    it scores no more than that.
    """
    weights = np.ones(len(counts))
    if score == "balanced":
        weights = counts.max() / np.maximum(counts, 1)
    elif score == "auto":
        weights *= max(1.0, counts.max() / (2 * (counts.sum() - counts.max())))
        weights[counts.argmax()] = 1.0
    return weights.round(3)
