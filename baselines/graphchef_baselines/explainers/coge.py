"""Contrastive GNN Explanation (Faber, Moghaddam and Wattenhofer, 2020)."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

import numpy as np
import ot
import torch
from scipy.spatial.distance import cdist

from graphchef import progress
from graphchef.arrays import Array
from graphchef.errors import GraphChefError
from graphchef_baselines.explainers.base import Learnt, Scores, require, require_one_of
from graphchef_baselines.explainers.instance import Instance
from graphchef_baselines.explainers.probe import Embed

TERMS = ("other", "same", "self")
MOST_POINTS = 128  # distinct embeddings in a graph to compare with; a larger one is sampled
MOST_COMPARED = 300  # graphs of each kind, nearest by their means, whose transport is worked out


class Cloud(NamedTuple):
    """A graph as its distinct embeddings, each with its share of the nodes."""

    points: Array
    shares: Array

    @property
    def mean(self) -> Array:
        return np.asarray(self.shares @ self.points)


class CoGE(Learnt):
    """Weigh a graph's nodes so that it looks less like its own class, and more like the others.

    Graphs are compared by the optimal transport between their nodes' embeddings. `fit` keeps the graphs to
    compare with, each under its predicted class. The softmax weights `w` of the nodes minimise

        distance to the nearest of other classes - distance to the nearest of the same class + distance to
        itself

    Weight drains from the evidence, so a node's score is `1 - w`, and an edge's the sum of its ends.
    `nearest_same` and `nearest_other` are the positions of the nearest graphs among those given to `fit`. For
    the paper's ablations, choose some of the `terms`, or the `distance` between weighted means.
    """

    def __init__(
        self,
        *,
        neighbours: int = 10,
        steps: int = 50,
        learning_rate: float = 0.1,
        terms: Collection[str] = TERMS,
        distance: Literal["transport", "mean"] = "transport",
        embed: Embed | None = None,
        hops: int | None = None,
        seed: int = 0,
        verbose: bool = True,
    ) -> None:
        super().__init__(embed=embed, hops=hops, seed=seed, verbose=verbose)
        require(1, neighbours=neighbours, steps=steps)
        require(0.0, learning_rate=learning_rate)
        require_one_of("distance", distance, ("transport", "mean"))
        for term in terms or ["none"]:
            require_one_of("term", term, TERMS)
        self.neighbours, self.steps, self.learning_rate = neighbours, steps, learning_rate
        self.terms, self.distance = terms, distance

    def refusal(self, task: str) -> str | None:
        return (
            None
            if task == "graph"
            else "CoGE contrasts whole graphs with each other, so it cannot explain a node."
        )

    def learn(self, instances: Sequence[Instance], rng: np.random.Generator) -> None:
        self._labels = np.array([each.label for each in instances])
        if len(set(self._labels)) < 2:
            raise GraphChefError(
                "CoGE contrasts classes, but the model gives all of these graphs the same one."
            )
        self._clouds = [_sampled(_cloud(each)[0], rng) for each in instances]
        self._means = np.array([each.mean for each in self._clouds])

    def score(self, instance: Instance, rng: np.random.Generator) -> Scores:
        own, point_of = _cloud(instance)
        same, other = (self._nearest(own, (self._labels == instance.label) == kind) for kind in (True, False))
        signed = {
            "other": [(1 / len(other), self._clouds[each]) for each in other],
            "self": [(1.0, _sampled(own, rng))],
        }
        signed["same"] = [(-1 / len(same), self._clouds[each]) for each in same]
        pulls = [
            (sign, cloud, cdist(own.points, cloud.points))
            for term in self.terms
            for sign, cloud in signed[term]
        ]
        logits = torch.zeros(len(point_of), dtype=torch.float64, requires_grad=True)
        optimiser = torch.optim.Adam([logits], self.learning_rate)
        with progress.bar("CoGE", self.steps) as advance, torch.enable_grad():
            for _ in range(self.steps):
                weights = logits.softmax(dim=0)
                now = Cloud(own.points, np.bincount(point_of, weights.detach().numpy()))
                gradient = sum(
                    (sign * self._gradient(now, cloud, costs) for sign, cloud, costs in pulls),
                    np.zeros(len(own.points)),
                )
                optimiser.zero_grad()
                torch.autograd.backward(weights @ torch.as_tensor(gradient[point_of]))
                optimiser.step()
                advance(1)
        scores = 1 - logits.detach().softmax(dim=0).numpy()
        nearest = {"nearest_same": same[0] if same else None, "nearest_other": other[0]}
        return Scores(scores, scores[instance.graph.edges].sum(axis=0), nearest)

    def _gradient(self, cloud: Cloud, other: Cloud, costs: Array) -> Array:
        """Of the distance, for the cloud's shares: in a transport problem, those are the dual potentials."""
        gap = cloud.mean - other.mean
        if cloud.points is other.points and np.allclose(cloud.shares, other.shares):
            return np.zeros(len(costs))  # at the minimum, where the distance has a kink
        if self.distance == "mean":
            return np.asarray(cloud.points @ gap / (np.linalg.norm(gap) or 1))
        return np.asarray(ot.emd(cloud.shares, other.shares, costs, log=True, check_marginals=False)[1]["u"])

    def _nearest(self, own: Cloud, is_allowed: Array) -> list[int]:
        """The distance between means is a lower bound, so most graphs need no transport."""
        bounds = np.linalg.norm(self._means - own.mean, axis=1)
        found: list[tuple[float, int]] = []
        for each in np.flatnonzero(is_allowed)[np.argsort(bounds[is_allowed], kind="stable")][
            :MOST_COMPARED
        ].tolist():
            if len(found) == self.neighbours and bounds[each] >= found[-1][0]:
                break
            cloud = self._clouds[each]
            distance = (
                bounds[each]
                if self.distance == "mean"
                else ot.emd2(own.shares, cloud.shares, cdist(own.points, cloud.points))
            )
            found = heapq.nsmallest(self.neighbours, [*found, (float(distance), each)])
        return [each for _, each in found]


def _cloud(instance: Instance) -> tuple[Cloud, Array]:
    """And each node's point."""
    rounded = instance.embeddings.double().cpu().numpy().round(6)
    points, point_of, counts = np.unique(rounded, axis=0, return_inverse=True, return_counts=True)
    return Cloud(points, counts / counts.sum()), point_of.ravel()


def _sampled(cloud: Cloud, rng: np.random.Generator) -> Cloud:
    if len(cloud.points) <= MOST_POINTS:
        return cloud
    drawn = rng.multinomial(MOST_POINTS, cloud.shares)
    return Cloud(cloud.points[drawn > 0], drawn[drawn > 0] / MOST_POINTS)
