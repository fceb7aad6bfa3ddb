"""What a report is about: a recipe, its scores and, if they are at hand, graphs to show."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from graphchef.data.graphs import Graphs
from graphchef.recipe.outline import level_of, title_of, weights_note
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import counted
from graphchef.report.signs import Signs, signs_of
from graphchef.report.specimens import Specimens
from graphchef.report.wording import Wording

MOST_WEIGHTS = 8  # of classes, for each to be given


def is_edited(recipe: Recipe) -> bool:
    """A cooked recipe is one of its own levels. An edit leaves the counts in its trees as they were."""
    return bool(recipe.levels) and level_of(recipe) is None


class Figure(NamedTuple):
    value: str
    label: str


class Scores(NamedTuple):
    figures: list[Figure]
    basis: str  # a sentence on the data that they were measured on
    test_accuracy: float | None = None
    stages: Sequence[Sequence[str]] = ()  # a table, with the header first


@dataclass(frozen=True, eq=False)
class Subject:
    recipe: Recipe
    scores: Scores
    graphs: Graphs | None = None  # to take states' examples and signs from. Like `held_out`, already fitting.
    held_out: Graphs | None = None  # test data, whose right and wrong instances the page shows
    is_training: bool = False  # `graphs` are those that the recipe was cooked from

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.recipe)

    @cached_property
    def specimens(self) -> Specimens | None:
        return None if self.graphs is None else Specimens(self.wording, self.graphs)

    @cached_property
    def signs(self) -> Signs | None:
        return signs_of(self.specimens, "training " * self.is_training) if self.specimens else None

    @property
    def title(self) -> str:
        return title_of(self.recipe)

    @property
    def summary(self) -> str:
        words = self.wording
        trees = "one decision tree" if len(words.sections) == 1 else f"{len(words.sections)} decision trees"
        names = [*map(words.class_name, range(len(self.recipe.classes)))]
        among = " or ".join(names) if len(names) == 2 else f"one of {len(names):,} classes"
        return f"Classifies a {words.instance} as {among}, with {trees}."

    @property
    def figures(self) -> list[Figure]:
        """The scores, then the size."""
        sizes = (counted(self.recipe.decisions, "decision"), counted(len(self.recipe.rules), "rule"))
        return [
            *self.scores.figures,
            *(Figure(*each.split()) for each in (*sizes, counted(self.recipe.depth, "layer"))),
        ]

    @property
    def guide(self) -> str:
        recipe, node, instance = self.recipe, self.wording.node, self.wording.instance
        reads = "count the states over the whole" if recipe.task == "graph" else "ask for the states of the"
        by = "what it is and what it is next to" if recipe.depth else "what it is"
        how = (
            f"The trees put every {node} in a state, by {by}. The rules {reads} {instance}, "
            "and exactly one of them holds."
            if len(recipe.rules) > 1
            else f"Every {instance} gets the same class."
        )
        if (weights := weights_note(recipe)) and len(recipe.classes) > MOST_WEIGHTS:
            low, high = min(recipe.class_weights), max(recipe.class_weights)
            weights = f"{weights.partition(' (')[0]} (the weights are from {low:.3g} to {high:.3g})."
        counts = f"Counts are from the training data{', before the recipe was edited' * is_edited(recipe)}."
        return " ".join(filter(None, (how, weights, counts)))
