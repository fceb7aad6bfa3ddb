"""A recipe's trees with every node put into words: what the printed and the drawn forms both show."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from graphchef.recipe.glossary import Entry, record_of, state_entries
from graphchef.recipe.questions import Questions
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import counted, printable, term
from graphchef.recipe.tree import Decision, StateLeaf, Tree


@dataclass(frozen=True, eq=False)
class Point:
    """A node of a tree. A decision has `branches`, yes then no."""

    text: str
    detail: str
    branches: tuple[Point, ...] = ()
    leaf: int | None = None  # its position among the tree's leaves, as `route` gives it
    label: int | None = None  # the class of a leaf of the decoder


@dataclass(frozen=True)
class Section:
    tree: int  # its position in `Recipe.trees`
    title: str
    purpose: str
    root: Point
    states: tuple[Entry, ...] = ()


def size_of(recipe: Recipe) -> str:
    layers, decisions = counted(recipe.depth, "layer"), counted(recipe.decisions, "decision")
    return f"{recipe.task} classification, {layers}, {decisions}"


def title_of(recipe: Recipe) -> str:
    return f"Recipe for {printable(recipe.name)}" if recipe.name else "Recipe"


def majority_rate(recipe: Recipe) -> float:
    """In the training data."""
    counts = [sum(each) for each in zip(*(rule.counts for rule in recipe.rules if rule.cover), strict=True)]
    return max(counts, default=0) / max(sum(counts), 1)


def level_table(recipe: Recipe) -> list[list[str]]:
    """No test accuracy: a level that is picked by it could no longer be judged by it."""
    rows = [["level", "decisions", "train", "validation"]]
    for number, level in enumerate(recipe.levels):
        accuracies = (f"{each:.3f}" for each in (level.training_accuracy, level.validation_accuracy))
        rows.append([str(number), str(recipe.level(number).decisions), *accuracies])
    return rows


def level_of(recipe: Recipe) -> int | None:
    """Which of its levels the recipe is."""
    return next((number for number in range(len(recipe.levels)) if recipe.level(number) == recipe), None)


def weights_note(recipe: Recipe) -> str | None:
    if len(set(recipe.class_weights)) == 1:
        return None
    pairs = zip(recipe.classes, recipe.class_weights, strict=True)
    weights = ", ".join(f"{weight:.3g} for {term(name)}" for name, weight in pairs)
    return f"A rule gives the class with the largest share times weight, not always its majority ({weights})."


def sections(recipe: Recipe, questions: Questions) -> list[Section]:
    """A section per tree, but none for an encoder that has only one state to give."""
    entries, node = state_entries(recipe, questions), ("an atom" if questions.node == "atom" else "a node")
    found = [
        Section(
            number,
            f"Layer {number}" if number else "Encoder",
            f"{node}'s {'next' if number else 'first'} state",
            _point(layer.tree, recipe, questions, number, count()),
            tuple(entries[number]),
        )
        for number, layer in enumerate(recipe.layers)
        if number or isinstance(layer.tree, Decision)
    ]
    last = len(recipe.layers)
    decoder = _point(recipe.decoder, recipe, questions, last, count())
    return [*found, Section(last, "Decoder", f"the {questions.instance}'s class", decoder)]


def _point(tree: Tree, recipe: Recipe, questions: Questions, number: int, leaves: Iterator[int]) -> Point:
    covered = counted(tree.cover, questions.node if number < len(recipe.layers) else questions.instance)
    if isinstance(tree, Decision):
        phrase, answer = questions.positively(tree.test)
        yes, no = (_point(branch, recipe, questions, number, leaves) for branch in (tree.yes, tree.no))
        return Point(f"{phrase}?", covered, (yes, no) if answer else (no, yes))
    leaf = next(leaves)
    if isinstance(tree, StateLeaf):
        return Point(questions.title(number, tree.state), covered, leaf=leaf)
    label = recipe.class_of(tree)
    return Point(f"rule {leaf + 1}: {term(recipe.classes[label])}", record_of(recipe, tree), (), leaf, label)
