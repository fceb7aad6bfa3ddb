"""From a JSON document to a recipe. The shape is checked here, and the meaning in `checking`."""

from __future__ import annotations

from typing import get_args

from graphchef.data.encoding import ALL_NEIGHBOURS, Direction, Encoding, Feature, Kind, Relation
from graphchef.data.graphs import Task
from graphchef.errors import GraphChefError
from graphchef.recipe.checking import check_recipe
from graphchef.recipe.fields import REMEDY, Field
from graphchef.recipe.recipe import Layer, Level, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureAtMost, FeatureIn, Scope, Test
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf, Tree

TEST_KEYS = {
    "feature_at_most": ("feature", "threshold", "if_missing"),
    "feature_in": ("feature", "categories"),
    "count_at_least": ("count", "least"),
    "count_exceeds": ("count", "other"),
}


def parse_recipe(document: Field) -> Recipe:
    """Unknown keys pass at the top level only, which is where the format keeps room for notes."""
    numbering: dict[str, list[int]] = {}
    recipe = Recipe(
        name=document["name"].text(),
        task=document["task"].one_of(get_args(Task)),
        classes=document["classes"].texts(),
        class_weights=tuple(weight.number() for weight in document["class_weights"].items()),
        encoding=_encoding(document["encoding"]),
        layers=tuple(_layer(layer, numbering) for layer in document["layers"].items()),
        decoder=_tree(document["decoder"], numbering),
        levels=tuple(_level(level, numbering) for level in document["levels"].items()),
    )
    check_recipe(recipe, numbering)
    return recipe


def _encoding(field: Field) -> Encoding:
    field.only("features", "directed", "edge_types", "unnamed_columns", "reading")
    return Encoding(
        features=tuple(_feature(feature) for feature in field["features"].items()),
        directed=field["directed"].boolean(),
        edge_types=None if field["edge_types"].value is None else _feature(field["edge_types"]),
        unnamed_columns=field["unnamed_columns"].integer(),
        reading=_reading(field["reading"]) if "reading" in field else (),
    )


def _reading(field: Field) -> tuple[tuple[str, str], ...]:
    field.only(*(field.value if isinstance(field.value, dict) else ()))
    return tuple((key, field[key].text()) for key in sorted(field.value))


def _feature(field: Field) -> Feature:
    kind = field["kind"].one_of(get_args(Kind))
    is_categorical = kind == "categorical"
    field.only("name", "kind", *["categories"] * is_categorical, "complete")
    categories = field["categories"].texts() if is_categorical else ()
    return Feature(
        field["name"].text(), kind, categories, "complete" in field and field["complete"].boolean()
    )


def _level(field: Field, numbering: dict[str, list[int]]) -> Level:
    field.only("training_accuracy", "validation_accuracy", "layers", "decoder")
    return Level(
        layers=tuple(_layer(layer, numbering) for layer in field["layers"].items()),
        decoder=_tree(field["decoder"], numbering),
        training_accuracy=field["training_accuracy"].number(),
        validation_accuracy=field["validation_accuracy"].number(),
    )


def _layer(field: Field, numbering: dict[str, list[int]]) -> Layer:
    field.only("states", "tree")
    states = tuple(state.text_or_null() for state in field["states"].items())
    return Layer(_tree(field["tree"], numbering), states)


def _tree(field: Field, numbering: dict[str, list[int]]) -> Tree:
    nodes = field.items()
    if not nodes:
        raise field.wrong("a list of at least one node")
    numbering[field.place] = _walking_order(nodes)
    built: dict[int, Tree] = {}
    for index in reversed(numbering[field.place]):
        built[index] = _node(nodes[index], built)
    return built[0]


def _walking_order(nodes: list[Field]) -> list[int]:
    """The indices as `walk` will meet them, given that the links make one tree of all the nodes."""
    parents: dict[int, int | None] = {0: None}
    order, stack = [], [0]
    while stack:
        order.append(index := stack.pop())
        if "test" not in nodes[index]:
            continue
        for link in nodes[index]["yes"], nodes[index]["no"]:
            if not 0 <= link.integer() < len(nodes):
                raise link.wrong(f"the index of a node of this tree, whose last is {len(nodes) - 1}")
            if link.value in parents:
                raise _second_visit(link, index, parents)
            parents[link.value] = index
        stack += [nodes[index]["no"].value, nodes[index]["yes"].value]
    if unreached := [node for index, node in enumerate(nodes) if index not in parents]:
        raise GraphChefError(
            f"{unreached[0].place} is unreachable: no path from node 0 leads to it. Link it, or remove it."
        )
    return order


def _second_visit(link: Field, index: int, parents: dict[int, int | None]) -> GraphChefError:
    above: int | None = index
    while above is not None and above != link.value:
        above = parents[above]
    cause = f"which node {parents[link.value]} leads to already" if above is None else "which makes a cycle"
    return GraphChefError(f"{link.place} is {link.value}, {cause}; a branch needs its own node. {REMEDY}")


def _node(field: Field, built: dict[int, Tree]) -> Tree:
    if "test" in field:
        field.only("test", "yes", "no", "cover")
        decision = Decision(_test(field["test"]), built[field["yes"].value], built[field["no"].value])
        if field["cover"].integer() != decision.cover:
            raise field["cover"].wrong(f"the sum of its branches' covers, {decision.cover}")
        return decision
    if "state" in field:
        field.only("state", "cover")
        return StateLeaf(field["state"].integer(), field["cover"].integer())
    if "counts" in field:
        field.only("counts", "cover")
        return ClassLeaf(
            tuple(count.integer() for count in field["counts"].items()), field["cover"].integer()
        )
    raise GraphChefError(f'{field.place} has no "test", "state" or "counts", but a node needs one. {REMEDY}')


def _test(field: Field) -> Test:
    kind = field["kind"].one_of(list(TEST_KEYS))
    field.only("kind", *TEST_KEYS[kind])
    if kind == "feature_at_most":
        return FeatureAtMost(
            field["feature"].text(), field["threshold"].number(), field["if_missing"].boolean()
        )
    if kind == "feature_in":
        return FeatureIn(field["feature"].text(), frozenset(field["categories"].texts()))
    if kind == "count_at_least":
        return CountAtLeast(_count(field["count"]), field["least"].integer())
    return CountExceeds(_count(field["count"]), _count(field["other"]))


def _count(field: Field) -> Count:
    field.only("scope", "layer", "states", "relation")
    return Count(
        scope=field["scope"].one_of(get_args(Scope)),
        layer=field["layer"].integer(),
        states=frozenset(state.integer() for state in field["states"].items()),
        relation=_relation(field["relation"]) if "relation" in field else ALL_NEIGHBOURS,
    )


def _relation(field: Field) -> Relation:
    field.only("direction", "edge_type")
    direction = None if field["direction"].value is None else field["direction"].one_of(get_args(Direction))
    return Relation(direction, field["edge_type"].text_or_null())
