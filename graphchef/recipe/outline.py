"""A recipe's trees with every node put into words: what the printed and the drawn forms both show."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from graphchef.recipe.glossary import Entry, record_of, state_entries
from graphchef.recipe.questions import Questions
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import counted, printable, term
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf, Tree


@dataclass(frozen=True, eq=False)
class Point:
    """A node of a tree. A decision has `branches`, yes then no; a leaf has a state or class as `outcome`."""

    text: str
    detail: str
    branches: tuple[Point, ...] = ()
    outcome: int | None = None


@dataclass(frozen=True)
class Section:
    title: str
    purpose: str
    root: Point
    states: tuple[Entry, ...] = ()


def size_of(recipe: Recipe) -> str:
    layers, decisions = counted(recipe.depth, "layer"), counted(recipe.decisions, "decision")
    return f"{recipe.task} classification, {layers}, {decisions}"


def title_of(recipe: Recipe) -> str:
    return f"Recipe for {printable(recipe.name)}" if recipe.name else "Recipe"


def weights_note(recipe: Recipe) -> str | None:
    if len(set(recipe.class_weights)) == 1:
        return None
    pairs = zip(recipe.classes, recipe.class_weights, strict=True)
    weights = ", ".join(f"{term(name)} {weight:.3g}" for name, weight in pairs)
    return f"A rule gives the class with the largest share times weight, not always its majority ({weights})."


def sections(recipe: Recipe) -> list[Section]:
    """A section per tree, but none for an encoder that has only one state to give."""
    questions = Questions(recipe)
    entries, node = state_entries(recipe, questions), ("an atom" if questions.node == "atom" else "a node")
    found = [
        Section(
            f"Layer {number}" if number else "Encoder",
            f"{node}'s {'next' if number else 'first'} state",
            _layer_point(layer.tree, questions, number),
            tuple(entries[number]),
        )
        for number, layer in enumerate(recipe.layers)
        if number or isinstance(layer.tree, Decision)
    ]
    decoder = _decoder_point(recipe.decoder, questions, recipe, count(1))
    return [*found, Section("Decoder", f"the {recipe.task}'s class", decoder)]


def _layer_point(tree: Tree, questions: Questions, layer: int) -> Point:
    if isinstance(tree, Decision):
        phrase, yes, no = questions.branches(tree)
        branches = (_layer_point(yes, questions, layer), _layer_point(no, questions, layer))
        return Point(f"{phrase}?", counted(tree.cover, questions.node), branches)
    assert isinstance(tree, StateLeaf)
    return Point(questions.titles[layer][tree.state], counted(tree.cover, questions.node), outcome=tree.state)


def _decoder_point(tree: Tree, questions: Questions, recipe: Recipe, rules: Iterator[int]) -> Point:
    covered = counted(tree.cover, recipe.task)
    if isinstance(tree, Decision):
        yes = _decoder_point(tree.yes, questions, recipe, rules)
        no = _decoder_point(tree.no, questions, recipe, rules)
        return Point(f"{questions.phrase(tree.test)}?", covered, (yes, no))
    assert isinstance(tree, ClassLeaf)
    label = recipe.class_of(tree)
    return Point(f"rule {next(rules)}: {term(recipe.classes[label])}", record_of(recipe, tree), outcome=label)
