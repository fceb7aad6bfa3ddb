"""The rules that make a recipe well formed, so that it can be run, printed and saved."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from graphchef.data.encoding import ALL_NEIGHBOURS, Encoding, Feature, Kind, Relation
from graphchef.data.remembering import OF_ENCODING
from graphchef.errors import GraphChefError, listing
from graphchef.recipe.fields import REMEDY, fault, repeated, shown
from graphchef.recipe.recipe import READOUT_SCOPE, Layer, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, FeatureAtMost, FeatureIn, Scope, Test
from graphchef.recipe.text import either
from graphchef.recipe.tree import MAX_DEPTH, ClassLeaf, Decision, Leaf, StateLeaf, Tree, walk

INT32 = range(-(2**31), 2**31)
COVERS = range(2**53)  # every JSON reader holds these exactly

Numbering = Mapping[str, Sequence[int]]


def check_recipe(recipe: Recipe, numbering: Numbering | None = None) -> None:
    """Raise a `GraphChefError` that names the first fault by its place in the recipe's JSON form.

    A file may list a tree's nodes in any order. `numbering` then gives, by the tree's place, the index in
    the file of each node of `walk(tree)`.
    """
    if recipe.task not in READOUT_SCOPE:
        raise fault("task", recipe.task, either([shown(task) for task in READOUT_SCOPE]))
    _check_classes(recipe)
    _check_encoding(recipe.encoding)
    _check_trees(recipe, "", numbering or {})
    for number, level in enumerate(recipe.levels):
        accuracies = {"training": level.training_accuracy, "validation": level.validation_accuracy}
        for part, accuracy in accuracies.items():
            if not 0 <= accuracy <= 1:
                raise fault(f"levels[{number}].{part}_accuracy", accuracy, "from 0 to 1")
        _check_trees(recipe.level(number), f"levels[{number}].", numbering or {})


def _check_within(place: str, value: int, allowed: range, what: str = "") -> None:
    if not allowed.start <= value < allowed.stop:
        span = f"from {allowed[0]:,} to {allowed[-1]:,}" if len(allowed) > 1 else f"{allowed.start}"
        raise fault(place, value, f"{what}: {span}" if what else span)


def _check_distinct(place: str, names: Sequence[str]) -> None:
    if (name := repeated(names)) is not None:
        raise GraphChefError(f"{place} has the name {shown(name)} twice. Give each its own name.")


def _check_classes(recipe: Recipe) -> None:
    if not recipe.classes:
        raise fault("classes", recipe.classes, "the names of the classes")
    _check_distinct("classes", recipe.classes)
    if len(recipe.class_weights) != len(recipe.classes):
        raise fault("class_weights", recipe.class_weights, f"{len(recipe.classes):,} numbers, one per class")
    for index, weight in enumerate(recipe.class_weights):
        if not 0 < weight < math.inf:
            raise fault(f"class_weights[{index}]", weight, "a finite number above 0")


def _check_encoding(encoding: Encoding) -> None:
    _check_distinct("encoding.features", [feature.name for feature in encoding.features])
    for index, feature in enumerate(encoding.features):
        _check_feature(f"encoding.features[{index}]", feature, get_args(Kind))
    if encoding.edge_types:
        _check_feature("encoding.edge_types", encoding.edge_types, ("categorical",))
    _check_within("encoding.unnamed_columns", encoding.unnamed_columns, range(INT32.stop))
    _check_reading(dict(encoding.reading))


def _check_reading(reading: Mapping[str, str]) -> None:
    if reserved := [key for key in reading if key in OF_ENCODING]:
        raise GraphChefError(
            f"encoding.reading has the key {shown(reserved[0])}, which it should not. {REMEDY}"
        )
    if reading.get("decimal", ".") not in (".", ","):
        raise fault("encoding.reading.decimal", reading["decimal"], '"." or ","')


def _check_feature(place: str, feature: Feature, kinds: Sequence[Kind]) -> None:
    if feature.kind not in kinds:
        raise fault(f"{place}.kind", feature.kind, either([shown(kind) for kind in kinds]))
    if feature.categories and feature.kind != "categorical":
        raise fault(f"{place}.categories", feature.categories, f"left out of a {feature.kind} feature")
    _check_distinct(f"{place}.categories", feature.categories)


def _check_trees(recipe: Recipe, prefix: str, numbering: Numbering) -> None:
    if not recipe.layers:
        raise fault(f"{prefix}layers", recipe.layers, "a list that starts with the encoder")
    for position, tree in enumerate(recipe.trees):
        rules = _Rules(recipe, position)
        place = prefix + ("decoder" if rules.is_decoder else f"layers[{position}].tree")
        _check_depth(place, tree)
        nodes = list(walk(tree))
        for number, node in zip(numbering.get(place, range(len(nodes))), nodes, strict=True):
            if isinstance(node, Decision):
                rules.check_test(f"{place}[{number}].test", node.test)
            else:
                rules.check_leaf(f"{place}[{number}]", node)
        _check_within(f"{place}[0].cover", tree.cover, COVERS)


def _check_depth(place: str, tree: Tree) -> None:
    """Most work on trees is recursive, so this comes before any of it."""
    depth, row = 0, [tree]
    while row := [child for node in row if isinstance(node, Decision) for child in (node.yes, node.no)]:
        depth += 1
    if depth > MAX_DEPTH:
        raise GraphChefError(f"{place} is {depth:,} decisions deep, but the most is {MAX_DEPTH}. {REMEDY}")


@dataclass(frozen=True)
class _Rules:
    """What the tree at `position` in `recipe.trees` may ask and give."""

    recipe: Recipe
    position: int

    @property
    def is_decoder(self) -> bool:
        return self.position == len(self.recipe.layers)

    def check_leaf(self, place: str, leaf: Leaf) -> None:
        _check_within(f"{place}.cover", leaf.cover, COVERS)
        if isinstance(leaf, ClassLeaf) and self.is_decoder:
            _check_counts(place, leaf, len(self.recipe.classes))
        elif isinstance(leaf, StateLeaf) and not self.is_decoder:
            _check_state(f"{place}.state", leaf.state, self.recipe.layers, self.position)
        else:
            has, needs = ("a state", "counts") if self.is_decoder else ("counts", "a state")
            raise GraphChefError(f"{place} has {has}, but a leaf of this tree should have {needs}. {REMEDY}")

    def check_test(self, place: str, test: Test) -> None:
        if isinstance(test, FeatureAtMost | FeatureIn):
            if self.position > 0:
                raise GraphChefError(f"{place} asks about a feature, which only the encoder can. {REMEDY}")
            _check_feature_test(place, test, self.recipe.encoding)
            return
        if self.position == 0:
            raise GraphChefError(
                f"{place} counts states, but the encoder can only ask about features. {REMEDY}"
            )
        self.check_count(f"{place}.count", test.count)
        if isinstance(test, CountAtLeast):
            _check_within(f"{place}.least", test.least, INT32)
        else:
            self.check_count(f"{place}.other", test.other)

    def check_count(self, place: str, count: Count) -> None:
        scopes: list[Scope] = [READOUT_SCOPE[self.recipe.task]] if self.is_decoder else ["self", "neighbours"]
        if count.scope not in scopes:
            raise fault(
                f"{place}.scope", count.scope, f"{either([shown(each) for each in scopes])} in this tree"
            )
        visible = range(0 if self.is_decoder else self.position - 1, self.position)
        _check_within(f"{place}.layer", count.layer, visible, "a layer that this tree sees")
        for state in sorted(count.states):
            _check_state(f"a state in {place}.states", state, self.recipe.layers, count.layer)
        if count.relation != ALL_NEIGHBOURS:
            _check_relation(f"{place}.relation", count, self.recipe.encoding)


def _check_state(place: str, state: int, layers: Sequence[Layer], layer: int) -> None:
    if not layers[layer].states:
        raise fault(place, state, f"one of the states of layer {layer}, which lists none")
    _check_within(place, state, range(len(layers[layer].states)), f"a state of layer {layer}")


def _check_counts(place: str, leaf: ClassLeaf, n_classes: int) -> None:
    if len(leaf.counts) != n_classes:
        raise fault(f"{place}.counts", leaf.counts, f"{n_classes:,} integers, one per class")
    for index, count in enumerate(leaf.counts):
        _check_within(f"{place}.counts[{index}]", count, COVERS)
    if not any(leaf.counts):
        raise fault(f"{place}.counts", leaf.counts, "above 0 for at least one class")
    if leaf.cover not in (0, sum(leaf.counts)):
        raise fault(f"{place}.cover", leaf.cover, f"the sum of its counts, {sum(leaf.counts)}, or 0")


def _check_feature_test(place: str, test: FeatureAtMost | FeatureIn, encoding: Encoding) -> None:
    if test.feature not in encoding.positions:
        raise fault(f"{place}.feature", test.feature, f"one of the features ({listing(encoding.positions)})")
    feature = encoding.feature(test.feature)
    if isinstance(test, FeatureIn) != (feature.kind == "categorical"):
        needed = "categorical" if isinstance(test, FeatureIn) else "numeric or boolean"
        raise fault(f"{place}.feature", test.feature, f"a {needed} feature, and this one is {feature.kind}")
    if isinstance(test, FeatureAtMost):
        if not math.isfinite(test.threshold):
            raise fault(f"{place}.threshold", test.threshold, "a finite number")
    elif unknown := test.categories.difference(feature.categories):
        known = f"one of the feature's ({listing(feature.categories)})"
        raise fault(f"a category in {place}.categories", min(unknown), known)


def _check_relation(place: str, count: Count, encoding: Encoding) -> None:
    if count.scope == "neighbours" and count.relation in encoding.relations:
        return
    expected = "left out, as only a count of neighbours has one"
    if count.scope == "neighbours":
        known = [_relation_text(relation) for relation in encoding.relations[1:5]]
        more = ", ..." if len(encoding.relations) > 5 else ""
        expected = f"left out, or one of the encoding's ({', '.join(known) or 'it has none'}{more})"
    raise GraphChefError(f"{place} is {_relation_text(count.relation)}, but should be {expected}. {REMEDY}")


def _relation_text(relation: Relation) -> str:
    return f'{{"direction": {shown(relation.direction)}, "edge_type": {shown(relation.edge_type)}}}'
