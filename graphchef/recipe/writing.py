"""A recipe as JSON. docs/recipe-format.md describes the format."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from typing import Any

from graphchef.data.encoding import ALL_NEIGHBOURS, Encoding, Feature
from graphchef.files import write_atomically
from graphchef.recipe.checking import check_recipe
from graphchef.recipe.recipe import Layer, Level, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureAtMost, FeatureIn, Test
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf, Tree, subtree_ends, walk

RECIPE_FILE = "recipe.json"
FORMAT = "graphchef-recipe"
VERSION = 1

Json = dict[str, Any]

# What `json` leaves raw although it ends a line, acts on a terminal or has no UTF-8 form.
_NEEDS_ESCAPE = re.compile(r"[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def write_recipe(recipe: Recipe, path: str | os.PathLike[str]) -> None:
    write_atomically(path, to_json(recipe))


def to_json(recipe: Recipe) -> str:
    """The text of a recipe file. Equal recipes of one name give the same text."""
    check_recipe(recipe)  # a file that cannot be read back is worse than an error now
    document = {
        "format": FORMAT,
        "version": VERSION,
        "name": recipe.name,
        "task": recipe.task,
        "classes": list(recipe.classes),
        "class_weights": [_number(weight) for weight in recipe.class_weights],
        "encoding": _encoding(recipe.encoding),
        **_trees(recipe.layers, recipe.decoder),
        "levels": [_level(level) for level in recipe.levels],
    }
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", _laid_out(document, "")) + "\n"


def _laid_out(value: Any, indent: str) -> str:
    """Lists of objects, and whatever holds a list of objects, get a line for each member."""
    if not _is_spread(value):
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    inner = indent + "  "
    if isinstance(value, dict):
        brackets, lines = "{}", [f'{inner}"{key}": {_laid_out(item, inner)}' for key, item in value.items()]
    else:
        brackets, lines = "[]", [inner + _laid_out(item, inner) for item in value]
    return brackets[0] + "\n" + ",\n".join(lines) + "\n" + indent + brackets[1]


def _is_spread(value: Any) -> bool:
    if isinstance(value, dict):
        return any(isinstance(item, list) and _is_spread(item) for item in value.values())
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _number(value: float) -> float:
    return float(value) + 0.0  # -0.0 equals 0.0, so both must give the same text


def _encoding(encoding: Encoding) -> Json:
    return {
        "features": [_feature(feature) for feature in encoding.features],
        "directed": bool(encoding.directed),
        "edge_types": encoding.edge_types and _feature(encoding.edge_types),
        "unnamed_columns": int(encoding.unnamed_columns),
        **({"reading": dict(encoding.reading)} if encoding.reading else {}),
    }


def _feature(feature: Feature) -> Json:
    categories = {"categories": list(feature.categories)} if feature.kind == "categorical" else {}
    return {
        "name": feature.name,
        "kind": feature.kind,
        **categories,
        **({"complete": True} if feature.complete else {}),
    }


def _level(level: Level) -> Json:
    return {
        "training_accuracy": _number(level.training_accuracy),
        "validation_accuracy": _number(level.validation_accuracy),
        **_trees(level.layers, level.decoder),
    }


def _trees(layers: Sequence[Layer], decoder: Tree) -> Json:
    return {
        "layers": [{"states": list(layer.states), "tree": _tree(layer.tree)} for layer in layers],
        "decoder": _tree(decoder),
    }


def _tree(tree: Tree) -> list[Json]:
    ends = subtree_ends(tree)
    nodes: list[Json] = []
    for number, node in enumerate(walk(tree)):
        match node:
            case Decision(test):
                content = {"test": _test(test), "yes": number + 1, "no": ends[number + 1]}
            case StateLeaf(state):
                content = {"state": int(state)}
            case ClassLeaf(counts):
                content = {"counts": [int(count) for count in counts]}
        nodes.append({**content, "cover": int(node.cover)})
    return nodes


def _test(test: Test) -> Json:
    match test:
        case FeatureAtMost(feature, threshold, if_missing):
            return {
                "kind": "feature_at_most",
                "feature": feature,
                "threshold": _number(threshold),
                "if_missing": bool(if_missing),
            }
        case FeatureIn(feature, categories):
            return {"kind": "feature_in", "feature": feature, "categories": sorted(categories)}
        case CountAtLeast(count, least):
            return {"kind": "count_at_least", "count": _count(count), "least": int(least)}
        case CountExceeds(count, other):
            return {"kind": "count_exceeds", "count": _count(count), "other": _count(other)}


def _count(count: Count) -> Json:
    written: Json = {
        "scope": count.scope,
        "layer": int(count.layer),
        "states": sorted(map(int, count.states)),
    }
    if count.relation != ALL_NEIGHBOURS:
        written["relation"] = {"direction": count.relation.direction, "edge_type": count.relation.edge_type}
    return written
