"""Occlusion."""

from __future__ import annotations

import numpy as np

from graphchef import progress
from graphchef_baselines.explainers.base import Algorithm, Scores
from graphchef_baselines.explainers.instance import Instance

AT_ONCE = 64


class OcclusionExplainer(Algorithm):
    """How far the class's probability drops when one node is deleted, scaled to run from 0 to 1.

    The explained node, and the only node of a graph, lose just their edges.
    """

    def score(self, instance: Instance, rng: np.random.Generator) -> Scores:
        graph, candidates = instance.graph, np.flatnonzero(instance.is_near)
        stays = (np.arange(graph.n_nodes) == instance.target) | (graph.n_nodes == 1)
        left = np.zeros(graph.n_nodes)
        with progress.bar("Occlusion", len(candidates)) as advance:
            for chosen in np.array_split(candidates, -(-len(candidates) // AT_ONCE)):
                is_other = np.arange(graph.n_nodes) != chosen[:, None]
                edges = is_other[:, graph.edges].all(axis=1)
                left[chosen] = instance.predict(nodes=is_other | stays, edges=edges)[:, instance.label]
                advance(len(chosen))
        return Scores((left[candidates].max() - left) / (np.ptp(left[candidates]) or 1))
