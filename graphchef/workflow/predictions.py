"""Predictions as a CSV table."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence

from graphchef.data.formulas import as_text
from graphchef.data.graphs import Graphs
from graphchef.recipe.recipe import Recipe


def predictions_csv(recipe: Recipe, graphs: Graphs) -> str:
    """A row per instance, in input order: its id, class, probabilities and the rule that fired, from 1.

    Molecules also get their SMILES. A row that was left out keeps its place, with the reason and no class.
    `graphs` must have passed `Recipe.fitting`.
    """
    outcomes = [
        [as_text(recipe.classes[recipe.class_of(rule)]), *(f"{p:.6g}" for p in rule.probabilities), number]
        for number, rule in enumerate(recipe.rules, start=1)
    ]
    header = ["prediction", *(f"p_{name}" for name in recipe.classes), "rule"]
    has_smiles = graphs.smiles is not None
    has_reasons = has_smiles or bool(graphs.left_out)

    def line(name: str, outcome: Sequence[object], smiles: str, reason: str) -> list[object]:
        return [as_text(name), *outcome, *[as_text(smiles)] * has_smiles, *[as_text(reason)] * has_reasons]

    places = graphs.input_rows.tolist()
    structures = [""] * len(graphs) if graphs.smiles is None else graphs.smiles.tolist()
    instances = zip(places, graphs.ids.tolist(), recipe.fire(graphs).tolist(), structures, strict=True)
    lines = {row: line(str(name), outcomes[fired], smiles, "") for row, name, fired, smiles in instances}
    lines |= {each.row: line(each.id, [""] * len(header), each.text, each.reason) for each in graphs.left_out}
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(line("id", header, "smiles", "reason"))
    writer.writerows(lines[row] for row in sorted(lines))
    return text.getvalue()
