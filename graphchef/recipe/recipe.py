"""`Recipe`: the model, as an immutable value."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.data.conforming import conform
from graphchef.data.encoding import Encoding
from graphchef.data.graphs import Graphs, Task, class_values
from graphchef.data.loading import load_for
from graphchef.data.options import Options
from graphchef.data.remembering import remembered_by
from graphchef.errors import GraphChefError, listing, warn
from graphchef.recipe.running import Run
from graphchef.recipe.tests import FeatureAtMost, FeatureIn, Scope
from graphchef.recipe.tree import ClassLeaf, Tree, leaves, tests_of

READOUT_SCOPE: dict[Task, Scope] = {"graph": "graph", "node": "self"}


@dataclass(frozen=True)
class Layer:
    """A tree that puts every node in a state, and a name for each state (None: name it automatically)."""

    tree: Tree
    states: tuple[str | None, ...]


@dataclass(frozen=True)
class Level:
    """The recipe at one size, with its accuracy on the data that made it."""

    layers: tuple[Layer, ...]
    decoder: Tree
    training_accuracy: float
    validation_accuracy: float


@dataclass(frozen=True, repr=False)
class Recipe:
    """A few decision trees that classify graphs or nodes.

    `layers[0]` is the encoder, which turns a node's features into a state. Each later layer gives the node
    a new state from its own and its neighbours' states in the layer before. The decoder classifies from the
    states in all layers: a node's own, or their counts over a graph.
    """

    task: Task
    classes: tuple[str, ...]
    class_weights: tuple[float, ...]  # a leaf predicts the class with the largest weight x probability
    encoding: Encoding
    layers: tuple[Layer, ...]
    decoder: Tree
    levels: tuple[Level, ...] = ()
    name: str = field(default="", compare=False)  # of the dataset

    @property
    def trees(self) -> tuple[Tree, ...]:
        return (*(layer.tree for layer in self.layers), self.decoder)

    @property
    def depth(self) -> int:
        """The number of layers after the encoder."""
        return len(self.layers) - 1

    @property
    def decisions(self) -> int:
        """The recipe's size: the inner nodes of all its trees."""
        return sum(len(tests_of(tree)) for tree in self.trees)

    @property
    def rules(self) -> list[ClassLeaf]:
        """The decoder's leaves. Outputs number them from 1."""
        return [leaf for leaf in leaves(self.decoder) if isinstance(leaf, ClassLeaf)]

    def class_of(self, rule: ClassLeaf) -> int:
        return int(np.argmax(np.multiply(rule.probabilities, self.class_weights)))

    def level(self, number: int) -> Recipe:
        """The recipe at another size: level 0 is the largest."""
        if not isinstance(number, Integral) or not 0 <= number < max(len(self.levels), 1):
            held = f"levels 0 to {len(self.levels) - 1}" if self.levels else "only level 0"
            raise GraphChefError(f"There is no level {number!r}: this recipe has {held}.")
        if not self.levels:
            return self
        return replace(self, layers=self.levels[number].layers, decoder=self.levels[number].decoder)

    def renamed(self, names: Mapping[str, str | None], *, level: int | None = None) -> Recipe:
        """With other names for some states, each given by its code or its name. None undoes one."""
        from graphchef.recipe.renaming import renamed

        return renamed(self, names, level)

    def apply(self, data: Any) -> Array:
        """For each instance, the position in `rules` of the rule that fires."""
        graphs = self.fitting(data)
        if graphs.left_out:
            warn(
                f"The rows {listing(each.row for each in graphs.left_out)} are unreadable and get no result. "
                "`recipe.fitting(data)` has the others' `rows`, and the reasons in `left_out`."
            )
        return self.fire(graphs)

    def fire(self, graphs: Graphs) -> Array:
        """`apply`, for graphs that `fitting` has already checked."""
        return Run(self.encoding, self.trees, graphs).fired()

    def predict(self, data: Any) -> Array:
        """Each instance's class. `data` is a `Graphs`, or anything that `graphchef.load` takes."""
        return self.predictions_of(self.apply(data))

    def predict_proba(self, data: Any) -> Array:
        """Instances x `classes`: each class's share of the training instances under the rule that fires."""
        return self.probabilities_of(self.apply(data))

    def predictions_of(self, fired: Array) -> Array:
        return class_values(self.classes)[self.labels_of(fired)]

    def labels_of(self, fired: Array) -> Array:
        return np.array([self.class_of(rule) for rule in self.rules])[fired]

    def probabilities_of(self, fired: Array) -> Array:
        return np.array([rule.probabilities for rule in self.rules])[fired]

    def fitting(self, data: Any, **reading: Any) -> Graphs:
        """`data` as `Graphs`, read like what the recipe was cooked from, and checked against that.

        `reading` are options of `graphchef.load` for what the recipe cannot know, such as `edges`. Labels
        that are no classes are left out, since predicting needs none; `Graphs.check_target` raises why.
        """
        options = Options(task=self.task, remembered=remembered_by(self.encoding, self.classes), **reading)
        graphs = load_for(data, options, cooked_from=self.name)
        if graphs.task != self.task:
            raise GraphChefError(
                f"The recipe classifies {self.task}s, but {graphs.name} is a {graphs.task} task. "
                "Give it data like that it was cooked from."
            )
        graphs = conform(graphs, self.encoding)
        tests = (test for layer in self.layers[:1] for test in tests_of(layer.tree))
        self.encoding.check(
            graphs, {test.feature for test in tests if isinstance(test, FeatureAtMost | FeatureIn)}
        )
        return graphs

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the recipe as one JSON file, atomically."""
        from graphchef.recipe.writing import write_recipe

        write_recipe(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Recipe:
        """Read a recipe file, or the delivered recipe of a run folder."""
        from graphchef.recipe.reading import read_recipe

        return read_recipe(path)

    def __str__(self) -> str:
        from graphchef.recipe.words import describe

        return describe(self)

    def _repr_html_(self) -> str:
        from graphchef.report.notebook import recipe_html

        return recipe_html(self)

    def __repr__(self) -> str:
        return f"Recipe({self.name!r}, task={self.task!r}, layers={self.depth}, decisions={self.decisions})"
