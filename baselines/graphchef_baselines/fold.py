"""What a reference model is given, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from graphchef.arrays import Array
from graphchef.data.encoding import Encoding
from graphchef.data.graphs import UNLABELLED, Graphs
from graphchef.data.splits import Split
from graphchef.examples import Examples
from graphchef.settings import Settings


@dataclass(frozen=True, eq=False)
class Fold:
    """The instances of a split, in the order training, validation, test. The test labels are removed."""

    graphs: Graphs
    train: Array  # positions in `graphs`, like the next two
    validation: Array
    test: Array
    encoding: Encoding
    class_weights: Array
    seed: int
    device: str

    @classmethod
    def of(cls, graphs: Graphs, split: Split, settings: Settings) -> Fold:
        """The classes, their weights and the encoding are those that a recipe gets from the same split."""
        examples = Examples.of(graphs, split, settings)
        labels = np.pad(examples.graphs.labels, (0, len(split.test)), constant_values=UNLABELLED)
        ordered = graphs[np.concatenate([split.train, split.validation, split.test])]
        train, validation, test = np.split(np.arange(len(labels)), [len(split.train), len(examples.graphs)])
        return cls(
            replace(ordered, labels=labels, classes=examples.graphs.classes),
            train,
            validation,
            test,
            examples.encoding,
            examples.class_weights,
            settings.seed,
            settings.device,
        )

    @property
    def known(self) -> Array:
        """The training and validation instances."""
        return np.concatenate([self.train, self.validation])

    def labels(self, instances: Array) -> Array:
        return np.asarray(self.graphs.labels[instances])

    def weights(self, instances: Array) -> Array:
        return np.asarray(self.class_weights[self.labels(instances)])


@dataclass(frozen=True, eq=False)
class Prediction:
    probabilities: Array  # the fold's test instances x its classes
    layers: int  # how many steps along edges the model looks
    decisions: int | None = None  # the inner nodes of a tree
