"""Importances as PyG's `Explanation`, and as an algorithm for its `Explainer`."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.explain import ExplainerAlgorithm
from torch_geometric.explain import Explanation as PyGExplanation

from graphchef.arrays import Array
from graphchef.attribution.explanation import Explanation
from graphchef.attribution.field import Field, field_of
from graphchef.attribution.importances import Importances
from graphchef.data.edges import pair_keys
from graphchef.data.graphs import Graphs
from graphchef.errors import GraphChefError
from graphchef.pyg.data import structure
from graphchef.pyg.module import RecipeModule
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.running import Run


class GraphChefExplainer(ExplainerAlgorithm):  # type: ignore[misc]
    """Explains a `RecipeModule`. The masks are the magnitudes of the chosen instances' summed importances.

    It needs the mode "multiclass_classification", and mask types of "object" or None.
    """

    def forward(
        self,
        model: torch.nn.Module,
        x: Tensor | None,
        edge_index: Tensor,
        *,
        target: Tensor,
        index: int | Tensor | None = None,
        **kwargs: Any,
    ) -> PyGExplanation:
        if not isinstance(model, RecipeModule):
            raise GraphChefError(
                f"A recipe explains only itself, not a {type(model).__name__}. Give RecipeModule(recipe)."
            )
        recipe, graphs = model.recipe, model.graphs(x, edge_index, **kwargs)
        if self.model_config.task_level.value != recipe.task:
            raise GraphChefError(f"The recipe classifies {recipe.task}s. Set task_level to {recipe.task!r}.")
        chosen = np.arange(len(graphs)) if index is None else torch.as_tensor(index).cpu().numpy().reshape(-1)
        if not np.isin(chosen, range(len(graphs))).all():
            raise GraphChefError(f"There is no index {chosen.tolist()}. Choose from 0 to {len(graphs) - 1}.")
        classes = target.cpu().numpy().reshape(-1)
        if len(classes) != len(graphs) or not np.isin(classes[chosen], range(len(recipe.classes))).all():
            raise GraphChefError(
                f"The target needs a class from 0 to {len(recipe.classes) - 1} for each {recipe.task}."
            )
        classes = np.where(np.isin(np.arange(len(graphs)), chosen), classes, 0).astype(int)
        masks = _masks(graphs, *_summed_importances(recipe, graphs, classes, chosen), edge_index)
        if self.explainer_config.node_mask_type is None:
            del masks["node_mask"]
        if self.explainer_config.edge_mask_type is None:
            del masks["edge_mask"]
        return PyGExplanation(**masks)

    def supports(self) -> bool:
        kinds = (self.explainer_config.node_mask_type, self.explainer_config.edge_mask_type)
        is_by_object = all(kind is None or kind.value == "object" for kind in kinds)
        return is_by_object and self.model_config.mode.value == "multiclass_classification"


def _summed_importances(recipe: Recipe, graphs: Graphs, classes: Array, chosen: Array) -> tuple[Array, Array]:
    """Per node and per edge. One instance needs only its own receptive field."""
    if len(chosen) > 1:
        nodes, edges, _ = Importances(Run(recipe.encoding, recipe.trees, graphs), classes).scores(chosen)
        return nodes.sum(axis=0), edges.sum(axis=0)
    field = field_of(graphs, int(chosen[0]), recipe.depth)
    run = Run(recipe.encoding, recipe.trees, field.graphs)
    nodes, edges, _ = Importances(run, classes[chosen]).scores(np.zeros(1, int))
    return _spread(graphs, field, nodes.sum(axis=0), edges.sum(axis=0))


def _spread(graphs: Graphs, field: Field, nodes: Array, edges: Array) -> tuple[Array, Array]:
    """A field's scores as those of all the `graphs`."""
    return np.bincount(field.nodes, nodes, graphs.n_nodes), np.bincount(
        field.edges, edges, graphs.edges.shape[1]
    )


def pyg_explanation(found: Explanation) -> PyGExplanation:
    """In a node task over the whole graph, as `to_pyg` gives it."""
    recipe, whole, position, field, nodes, edges = found.workings
    graphs, index = field.graphs, 0
    if whole.targets is not None:
        graphs, index = whole, int(whole.targets[position])
        nodes, edges = _spread(whole, field, nodes, edges)
    data = structure(graphs)
    return PyGExplanation(
        **data.to_dict(),
        **_masks(graphs, nodes, edges, data.edge_index),
        index=torch.tensor([index]),
        target=torch.tensor([recipe.classes.index(found.for_class)]),
    )


def _masks(graphs: Graphs, nodes: Array, edges: Array, edge_index: Tensor) -> dict[str, Tensor]:
    """Every column of `edge_index` gets the whole score of its pair of nodes, so both directions do."""
    keys, pair_of = np.unique(
        pair_keys(graphs, np.hstack([graphs.edges, edge_index.cpu().numpy()])), return_inverse=True
    )
    own, listed = np.split(pair_of, [len(edges)])
    scores = {"node": nodes[:, None], "edge": np.bincount(own, edges, len(keys))[listed]}
    signed = {
        kind: torch.as_tensor(each, dtype=torch.float32, device=edge_index.device)
        for kind, each in scores.items()
    }
    return {f"{kind}_mask": each.abs() for kind, each in signed.items()} | {
        f"{kind}_score": each for kind, each in signed.items()
    }
