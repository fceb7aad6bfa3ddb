"""Predictions as a CSV table."""

from __future__ import annotations

import csv
import io
import re

from graphchef.data.graphs import Graphs
from graphchef.recipe.recipe import Recipe

NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def predictions_csv(recipe: Recipe, graphs: Graphs) -> str:
    """A row per instance, in input order: its id, class, probabilities and the rule that fired, from 1.

    `graphs` must have passed `Recipe.fitting`.
    """
    outcomes = [
        [as_text(recipe.classes[recipe.class_of(rule)]), *(f"{p:.6g}" for p in rule.probabilities), number]
        for number, rule in enumerate(recipe.rules, start=1)
    ]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["id", "prediction", *(f"p_{name}" for name in recipe.classes), "rule"])
    for name, fired in zip(graphs.ids.tolist(), recipe.fire(graphs).tolist(), strict=True):
        writer.writerow([as_text(str(name)), *outcomes[fired]])
    return text.getvalue()


def as_text(cell: str) -> str:
    """`cell`, behind an apostrophe if a spreadsheet would otherwise run it as a formula."""
    is_formula = cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n"))
    return f"'{cell}" if is_formula and not NUMBER.fullmatch(cell) else cell
