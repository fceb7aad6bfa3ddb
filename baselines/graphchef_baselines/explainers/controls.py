"""The two controls, which never look at the model."""

from __future__ import annotations

import numpy as np

from graphchef_baselines.explainers.base import Algorithm, Scores
from graphchef_baselines.explainers.instance import Instance


class RandomExplainer(Algorithm):
    """Uniform random scores, the same for both directions of an edge."""

    def score(self, instance: Instance, rng: np.random.Generator) -> Scores:
        graph = instance.graph
        return Scores(rng.random(graph.n_nodes), rng.random(graph.n_edges)[graph.pair_of])


class DegreeExplainer(Algorithm):
    """A node's score is its number of neighbours."""

    def score(self, instance: Instance, rng: np.random.Generator) -> Scores:
        return Scores(np.diff(instance.graph.links.indptr).astype(float))
