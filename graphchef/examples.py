"""What fitting may look at: the training and validation data, coloured. Test data never gets in."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from graphchef.arrays import Array
from graphchef.colours import Colours
from graphchef.data.encoding import Encoding
from graphchef.data.graphs import Graphs
from graphchef.data.splits import Split, set_aside
from graphchef.errors import GraphChefError, listing
from graphchef.settings import Settings


class Model(Protocol):
    """A dish or a recipe."""

    @property
    def classes(self) -> tuple[str, ...]: ...

    @property
    def encoding(self) -> Encoding: ...


@dataclass(frozen=True, eq=False)
class Examples:
    graphs: Graphs
    train: Array  # positions in `graphs`
    stopping: Array  # the validation instances that stop training
    validation: Array  # the validation instances that judge cuts and choose among recipes
    encoding: Encoding
    class_weights: Array

    @classmethod
    def of(cls, graphs: Graphs, split: Split, settings: Settings, model: Model | None = None) -> Examples:
        """With a `model` that is already fitted, its classes and encoding hold."""
        split.check(graphs)
        seen = graphs[np.concatenate([split.train, split.validation])]
        # A class that only test data has must leave no trace.
        present = tuple(name for name, count in zip(seen.classes, seen.class_counts, strict=True) if count)
        if model and (unknown := [name for name in present if name not in model.classes]):
            raise GraphChefError(
                f"{graphs.name} has the classes {listing(unknown)}, but the model knows "
                f"{listing(model.classes)}. Give it the data that it was trained on."
            )
        seen = seen.with_classes(model.classes if model else present)
        train, stopping = np.split(np.arange(len(seen)), [len(split.train)])
        validation = stopping
        if settings.holdout and len(stopping) > len(np.unique(seen.labels[stopping])):
            stopping, validation = set_aside(seen.labels, stopping, 0.5, settings.seed)
        weights = class_weights(
            np.bincount(seen.labels[train], minlength=len(seen.classes)), settings.scoring
        )
        encoding = model.encoding if model else Encoding.fit(seen[train])
        return cls(seen, train, stopping, validation, encoding, weights)

    @cached_property
    def pooled(self) -> Examples:
        """The same, with the validation instances training too."""
        nothing = np.zeros(0, np.int64)
        return replace(self, train=np.arange(len(self.graphs)), stopping=nothing, validation=nothing)

    @cached_property
    def colours(self) -> Colours:
        return Colours(self.graphs, self.encoding, self.graphs.nodes_around(self.train))


def class_weights(counts: Array, scoring: str) -> Array:
    """How much an instance of each class counts, in training and in pruning.

    "accuracy" counts all alike and "balanced" gives every class the same total. "auto" is accuracy unless
    one class has over three quarters of the instances: it then counts as three quarters, so that always
    answering it scores no more than that.
    """
    weights = np.ones(len(counts))
    if scoring == "balanced":
        weights = counts.max() / np.maximum(counts, 1)
    elif scoring == "auto":
        weights *= max(1.0, counts.max() / (3 * (counts.sum() - counts.max())))
        weights[counts.argmax()] = 1.0
    return weights.round(3)
