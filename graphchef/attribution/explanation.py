"""`Explanation`: why a recipe gave one instance its class."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from graphchef.arrays import Array
from graphchef.attribution.field import Field, field_of, position_of
from graphchef.attribution.importances import Importances
from graphchef.attribution.trace import Trace, trace
from graphchef.data.graphs import Graphs, name_of
from graphchef.errors import GraphChefError, listing, require_type
from graphchef.recipe.classes import class_in_words, stands_alone
from graphchef.recipe.glossary import record_of
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.running import Run
from graphchef.recipe.text import term

if TYPE_CHECKING:
    from torch_geometric.explain import Explanation as PyGExplanation

MOST_RANKED = 8  # in the text


class Workings(NamedTuple):
    """The arrays behind an explanation, for drawing and converting it."""

    recipe: Recipe
    graphs: Graphs  # the whole data
    position: int
    field: Field
    node_scores: Array  # per node of the field
    edge_scores: Array


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """Importances and the trace for one graph or node.

    Scores are signed: a positive one speaks for `for_class`. The magnitudes of each kind sum to 1, unless
    all are 0. Each mapping goes from the largest magnitude down.
    """

    id: Any
    index: int  # the input's row
    prediction: str
    probabilities: dict[str, float]
    for_class: str
    importance: dict[Any, float]  # by node id, for all of the graph or of the node's receptive field
    edge_importance: dict[tuple[Any, Any], float]
    feature_importance: dict[str, float]
    trace: Trace
    workings: Workings = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What `graphchef explain --json` prints."""
        return {
            "id": self.id if isinstance(self.id, int) else str(self.id),
            "index": self.index,
            "prediction": self.prediction,
            "probabilities": self.probabilities,
            "for_class": self.for_class,
            "importance": {str(node): score for node, score in self.importance.items()},
            "edge_importance": [
                {"from": str(start), "to": str(end), "score": score}
                for (start, end), score in self.edge_importance.items()
            ],
            "feature_importance": self.feature_importance,
            "trace": _with_text_ids(asdict(self.trace)),
        }

    def to_pyg(self) -> PyGExplanation:
        """Over the instance's graph. The masks are magnitudes; `node_score` and `edge_score` have signs."""
        from graphchef.pyg.explaining import pyg_explanation

        return pyg_explanation(self)

    def draw(self, path: str | os.PathLike[str]) -> None:
        """Write a picture, as .png, .svg or .pdf."""
        from graphchef.report.explaining import draw_explanation

        draw_explanation(self, path)

    def verdict(self) -> str:
        kind = "Molecule" if self.trace.noun == "atom" else self.workings.recipe.task.capitalize()
        words = class_in_words(self.workings.recipe, self.prediction)
        verb = "is" if stands_alone(self.prediction) else "is of" if words.startswith("class ") else "has"
        return f"{kind} {term(str(self.id))} {verb} {words}"

    def record(self) -> str:
        recipe = self.workings.recipe
        record = record_of(recipe, recipe.rules[self.trace.rule - 1])
        return f"By rule {self.trace.rule} (in training: {record}):"

    def __str__(self) -> str:
        link = "→" if self.workings.graphs.directed else "-"
        rankings = {
            f"{self.trace.noun}s": {term(str(node)): score for node, score in self.importance.items()},
            "edges": {
                link.join(term(str(end)) for end in ends): s for ends, s in self.edge_importance.items()
            },
            "features": {term(name): score for name, score in self.feature_importance.items()},
        }
        lines = [
            self.verdict(),
            "",
            self.record(),
            *(f"  {line}" for line in self.trace.rule_lines()),
            *self.trace.reason_lines(),
            "",
            f"Importance for {class_in_words(self.workings.recipe, self.for_class)} (+) or against it (-):",
        ]
        lines += [f"  {kind}: {ranked}" for kind, scores in rankings.items() if (ranked := _ranking(scores))]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from graphchef.report.notebook import explanation_html

        return explanation_html(self)

    def __repr__(self) -> str:
        return f"Explanation(id={self.id!r}, prediction={self.prediction!r}, rule={self.trace.rule})"


def explain(
    recipe: Recipe, data: Any, index: int | None = None, *, id: Any = None, for_class: Any = None
) -> Explanation:
    """Why `recipe` classifies one instance of `data` as it does.

    Choose it by `index`, the input's row from 0 with skipped rows included, or by `id`; data of one instance
    needs neither. The importances are for the predicted class, unless `for_class` names another.
    """
    require_type("recipe", recipe, Recipe, "Give an estimator's recipe_, or use Recipe.load.")
    return explain_fitting(recipe, recipe.fitting(data), index, id, for_class)


def explain_fitting(
    recipe: Recipe, graphs: Graphs, index: object, name: object, for_class: object
) -> Explanation:
    """`explain`, for graphs that `Recipe.fitting` has already checked."""
    is_only = index is None and name is None and len(graphs) == 1
    position = 0 if is_only else position_of(graphs, index, name)
    cut_out = field_of(graphs, position, recipe.depth)
    part = cut_out.graphs
    run = Run(recipe.encoding, recipe.trees, part)
    fired = run.fired()
    classes = classes_to_explain(recipe, fired, for_class)
    nodes, edges, features = (
        each.toarray()[0] for each in Importances(run, classes).scores(np.zeros(1, int))
    )
    by_ends: dict[tuple[Any, Any], float] = {}
    for row in np.flatnonzero(edges):
        start, end = part.node_ids[part.edges[:, row]].tolist()
        by_ends[start, end] = by_ends.get((start, end), 0.0) + float(edges[row])
    total = sum(map(abs, by_ends.values())) or 1.0  # edges of two types between the same nodes may cancel
    names = (feature.name for feature in recipe.encoding.features)
    return Explanation(
        id=part.ids.tolist()[0],
        index=int(graphs.input_rows[position]),
        prediction=recipe.classes[recipe.labels_of(fired)[0]],
        probabilities=dict(zip(recipe.classes, recipe.probabilities_of(fired)[0].tolist(), strict=True)),
        for_class=recipe.classes[classes[0]],
        importance=_ranked(dict(zip(part.node_ids.tolist(), nodes.tolist(), strict=True))),
        edge_importance=_ranked({ends: score / total for ends, score in by_ends.items()}),
        feature_importance=_ranked({name: float(s) for name, s in zip(names, features, strict=True) if s}),
        trace=trace(recipe, run),
        workings=Workings(recipe, graphs, position, cut_out, nodes, edges),
    )


def classes_to_explain(recipe: Recipe, fired: Array, for_class: object) -> Array:
    if for_class is None:
        return recipe.labels_of(fired)
    if name_of(for_class) not in recipe.classes:
        raise GraphChefError(
            f"The recipe has no class {name_of(for_class)!r}. Choose from {listing(recipe.classes, 20)}."
        )
    return np.full(len(fired), recipe.classes.index(name_of(for_class)))


def _ranked(scores: Mapping[Any, float]) -> dict[Any, float]:
    return dict(sorted(scores.items(), key=lambda pair: -round(abs(pair[1]), 12)))


def _ranking(scores: Mapping[str, float]) -> str:
    shown = [f"{name} ({score:+.2g})" for name, score in scores.items() if score]
    more = f" and {len(shown) - MOST_RANKED:,} more" if len(shown) > MOST_RANKED else ""
    return ", ".join(shown[:MOST_RANKED]) + more


def _with_text_ids(value: Any) -> Any:
    """Node ids as the keys of "importance" have them."""
    if isinstance(value, dict):
        return {
            key: [*map(str, each)] if key == "nodes" else _with_text_ids(each) for key, each in value.items()
        }
    return [*map(_with_text_ids, value)] if isinstance(value, tuple) else value
