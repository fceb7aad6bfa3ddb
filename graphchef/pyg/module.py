"""A recipe as a torch module."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from graphchef.arrays import Array
from graphchef.data.build import build_graphs
from graphchef.data.columns import categorical, unnamed_columns
from graphchef.data.graphs import Column, Graphs
from graphchef.errors import GraphChefError, require_type
from graphchef.recipe.recipe import Recipe

OTHER_LAYOUT = "If the tensors came from to_pyg(graphs), make the module with like=graphs."


class RecipeModule(torch.nn.Module):
    """Gives instances x classes of probabilities, without gradients.

    They are weighted like the recipe's classes, so that the largest is its prediction. The columns of `x` are
    the features x0, x1, ... or, given the `Graphs` that `to_pyg` converted as `like`, its named columns.
    """

    def __init__(self, recipe: Recipe, like: Graphs | None = None) -> None:
        super().__init__()
        require_type("recipe", recipe, Recipe, "Give an estimator's recipe_, or use Recipe.load.")
        if like is not None:
            require_type("like", like, Graphs, "Give what graphchef.load returns.")
        self.recipe = recipe
        self._layout = like and [(each.name, each.categories) for each in like.columns]
        self._edge_types = {each.name: each.categories for each in like.edge_columns} if like else {}

    def forward(
        self,
        x: Tensor | None,
        edge_index: Tensor,
        batch: Tensor | None = None,
        edge_type: Tensor | None = None,
    ) -> Tensor:
        weighted = self.recipe.probabilities_of(
            self.recipe.fire(self.graphs(x, edge_index, batch, edge_type))
        )
        weighted = weighted * self.recipe.class_weights
        return torch.as_tensor(weighted / weighted.sum(axis=1, keepdims=True), device=edge_index.device)

    def graphs(
        self,
        x: Tensor | None,
        edge_index: Tensor,
        batch: Tensor | None = None,
        edge_type: Tensor | None = None,
    ) -> Graphs:
        """The tensors as the recipe reads them. Nodes keep their numbers."""
        edges, encoding = _array(edge_index), self.recipe.encoding
        sized = x if x is not None else batch
        typed = []
        if encoding.edge_types:
            if edge_type is None:
                raise GraphChefError("The recipe tells edges apart by their type. Give edge_type.")
            name, codes = encoding.edge_types.name, _array(edge_type)
            known = self._edge_types.get(name)
            typed = [categorical(name, codes) if known is None else Column(name, codes, known)]
        return build_graphs(
            name="the tensors",
            n_nodes=int(edges.max(initial=-1)) + 1 if sized is None else len(sized),
            edges=edges,
            directed=encoding.directed,
            labels=None,
            classes=(),
            node_graph=None if batch is None else _array(batch),
            task=self.recipe.task,
            columns=self._columns(x) if encoding.features else (),
            edge_columns=typed,
        )

    def _columns(self, x: Tensor | None) -> tuple[Column, ...]:
        if x is None or x.dim() != 2:
            raise GraphChefError("The recipe needs node features. Give x, with a row for each node.")
        if not self._layout:
            columns = unnamed_columns(_array(x))
            if not {each.name for each in self.recipe.encoding.features} <= {each.name for each in columns}:
                raise GraphChefError(f"The columns of x do not give the recipe's features. {OTHER_LAYOUT}")
            return columns
        ends = np.cumsum([1 if categories is None else len(categories) for _, categories in self._layout])
        if ends[-1] != x.shape[1]:
            raise GraphChefError(f"x has {x.shape[1]:,} columns, but to_pyg makes {ends[-1]:,} of that data.")
        return tuple(
            Column(name, block[:, 0])
            if categories is None
            else Column(name, np.where(block.any(axis=1), block.argmax(axis=1), -1), categories)
            for (name, categories), block in zip(
                self._layout, np.split(_array(x), ends[:-1], axis=1), strict=True
            )
        )


def _array(tensor: Tensor) -> Array:
    return tensor.detach().cpu().numpy()
