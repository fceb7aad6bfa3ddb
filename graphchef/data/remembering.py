"""What a recipe tells the readers of new data, through `Options.remembered`.

That is the `Graphs.reading` of its training data, whose keys are mostly the names of options, and besides
it the recipe's features and classes.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from graphchef.data.encoding import Encoding

# Keys of `Graphs.reading` that speak of one file only, and that a recipe does not keep.
NO_TARGET = "no target"  # why there are no labels, with the remedy
GUESSED_TARGET = "guessed target"
LOST_DIRECTION = "lost direction"  # the file's edges had one, and nobody asked for it
GUESSED_DIRECTION = "guessed direction"  # from the edges of all graphs, test graphs among them
BAD_LABELS = "bad labels"  # why the data's own labels are no classes, with the remedy
SPARSE_COLUMNS = "sparse columns"  # a column exists only if some node or edge has a value for it
PASSING = (NO_TARGET, GUESSED_TARGET, LOST_DIRECTION, GUESSED_DIRECTION, BAD_LABELS, SPARSE_COLUMNS)
UNDIRECTED = "undirected"  # the user said so
OF_ENCODING = ("features", "classes")  # keys that `remembered_by` fills with JSON


def remembered_by(encoding: Encoding, classes: Sequence[str]) -> dict[str, str]:
    features = {feature.name: (feature.kind, feature.categories) for feature in encoding.features}
    return {
        **dict(encoding.reading),
        **({"edge_type": encoding.edge_types.name} if encoding.edge_types else {}),
        **({"directed": "yes"} if encoding.directed else {}),
        "features": json.dumps(features),
        "classes": json.dumps(list(classes)),
    }


def is_for_recipe(remembered: Mapping[str, str]) -> bool:
    return "features" in remembered


def features_in(remembered: Mapping[str, str]) -> dict[str, tuple[str, tuple[str, ...]]]:
    """By name, each feature's kind and categories."""
    features = json.loads(remembered.get("features", "{}"))
    return {name: (kind, tuple(categories)) for name, (kind, categories) in features.items()}


def classes_in(remembered: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(json.loads(remembered.get("classes", "[]")))
