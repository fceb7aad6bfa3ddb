"""Sensitivity analysis."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import torch

from graphchef_baselines.explainers.base import Algorithm, Scores
from graphchef_baselines.explainers.instance import Instance


class GradientExplainer(Algorithm):
    """The size of the gradient of the class's log-probability: for a node's features, and an edge's weight.

    Each kind is scaled to a maximum of 1, since a sure prediction's gradients are all tiny.
    """

    needs_gradients = True

    def score(self, instance: Instance, rng: np.random.Generator) -> Scores:
        graph = instance.graph
        x, mask = graph.x.clone().requires_grad_(), graph.x.new_ones(graph.n_edges, requires_grad=True)
        with torch.enable_grad():
            output = instance.masked(mask, replace(graph, x=x))
            of_x, of_mask = torch.autograd.grad(output, [x, mask], materialize_grads=True)
        nodes = of_x.double().norm(dim=1).cpu().numpy()
        edges = np.abs(np.bincount(graph.pair_of, of_mask.cpu().numpy()))[graph.pair_of]
        return Scores(nodes / (nodes.max() or 1), edges / (edges.max(initial=0) or 1))
