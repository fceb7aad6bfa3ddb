"""PGM-Explainer (Vu and Thai, NeurIPS 2020): its data generation and its selection of variables."""

from __future__ import annotations

import numpy as np
from scipy import stats

from graphchef import progress
from graphchef.arrays import Array
from graphchef_baselines.explainers.base import Algorithm, Scores, require, require_one_of
from graphchef_baselines.explainers.instance import REMOVALS, Instance, Removal

CHANGED = 1 / 8  # the share of the samples, those with the largest drops, in which the prediction "changed"
FINALISTS = 20


class PGMExplainer(Algorithm):
    """Perturb random nodes, and test each one's perturbation for dependence on a drop in the probability.

    A first round over all nodes picks the finalists, and a second perturbs only those. A node's score is the
    signed root of its chi-squared statistic, scaled to run from 0 to 1; `p_values` has the test's result for
    the finalists. A perturbed node loses its `removal`: by default its features, or its edges if all nodes
    have the same features.
    """

    def __init__(
        self,
        *,
        samples: int = 500,
        removal: Removal | None = None,
        hops: int | None = None,
        seed: int = 0,
        verbose: bool = True,
    ) -> None:
        super().__init__(hops=hops, seed=seed, verbose=verbose)
        require(8, samples=samples)
        require_one_of("removal", removal or REMOVALS[0], REMOVALS)
        self.samples, self.removal = samples, removal

    def score(self, instance: Instance, rng: np.random.Generator) -> Scores:
        near = np.flatnonzero(instance.is_near)
        with progress.bar("PGMExplainer", 2) as advance:
            first = self._round(instance, near, rng)
            advance(1)
            finalists = near[np.argsort(-first, kind="stable")[:FINALISTS]]
            second = self._round(instance, finalists, rng)
        roots = np.zeros(instance.graph.n_nodes)
        roots[near] = np.minimum(first, first[np.isin(near, finalists)].min()) - np.ptp(first)
        roots[finalists] = second - second.min() + roots[near].max()
        p_values = dict(
            zip(instance.nodes[finalists].tolist(), stats.chi2.sf(second**2, 1).tolist(), strict=True)
        )
        return Scores((roots - roots[near].min()) / (np.ptp(roots[near]) or 1), more={"p_values": p_values})

    def _round(self, instance: Instance, nodes: Array, rng: np.random.Generator) -> Array:
        x = instance.graph.x
        removal = self.removal or ("edges" if bool((x == x[0]).all()) else "features")
        is_perturbed = rng.random((self.samples, len(nodes))) < 0.2
        is_present = np.full((self.samples, instance.graph.n_nodes), True)
        is_present[:, nodes] = ~is_perturbed
        left = instance.without(is_present, removal)
        has_changed = (left <= np.quantile(left, CHANGED)) & (left < left.max())
        return dependence(is_perturbed, has_changed)


def dependence(columns: Array, outcome: Array) -> Array:
    """For each boolean column, the signed root of Pearson's chi-squared statistic against `outcome`."""
    spread = columns.std(axis=0) * outcome.std()
    covariance = (outcome - outcome.mean()) @ columns / len(outcome)
    return np.asarray(len(outcome) ** 0.5 * covariance / np.where(spread > 0, spread, 1))
