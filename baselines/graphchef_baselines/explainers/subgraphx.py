"""SubgraphX (Yuan, Yu, Wang, Li and Ji, ICML 2021)."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import torch

from graphchef import progress
from graphchef.arrays import Array
from graphchef.compiled import compiled
from graphchef_baselines.explainers.base import Algorithm, Scores, require, require_one_of
from graphchef_baselines.explainers.instance import REMOVALS, Instance, Removal
from graphchef_baselines.explainers.shapley import SetShapley

LEAST_SAMPLES = 10  # that a budget leaves


class SubgraphX(Algorithm):
    """Monte Carlo tree search over connected sets of nodes, each scored by its Shapley value.

    A move deletes one of the first `width` nodes by degree, and keeps the largest component or the target's.
    The search takes the child with the highest

        mean reward + exploration * score * sqrt(visits of all siblings) / (1 + visits)

    down to sets of `leaf_nodes`. The answer is the best set of at most `max_nodes` (a number, or a share of
    the candidates) at any depth. It is the explanation's `members`, with its `shapley_value`; `best_by_size`
    has the same pair for every other limit. The mask is above 0.5 for the members, and beyond that ranks
    nodes by how long they last on the way to the answer and below it.

    `budget` bounds the nodes and edges passed through the model. If one rollout would exceed it, its moves
    delete several nodes at once; if even halving the set at each move would, it takes fewer samples. No
    rollout starts after it is spent. None is the paper's search at any cost.
    """

    def __init__(
        self,
        *,
        max_nodes: float = 5,
        rollouts: int = 20,
        exploration: float = 10.0,
        leaf_nodes: int = 5,
        width: int = 14,
        first: Literal["low", "high"] = "low",
        samples: int = 100,
        radius: int = 3,
        removal: Removal = "edges",
        budget: float | None = 1e8,
        hops: int | None = None,
        seed: int = 0,
        verbose: bool = True,
    ) -> None:
        super().__init__(hops=hops, seed=seed, verbose=verbose)
        require(1, rollouts=rollouts, leaf_nodes=leaf_nodes, width=width, samples=samples, radius=radius)
        require(0.0, exploration=exploration, max_nodes=max_nodes, budget=budget or 0)
        require_one_of("first", first, ("low", "high"))
        require_one_of("removal", removal, REMOVALS)
        self.max_nodes, self.rollouts, self.exploration, self.leaf_nodes = (
            max_nodes,
            rollouts,
            exploration,
            leaf_nodes,
        )
        self.width, self.first, self.samples, self.radius = width, first, samples, radius
        self.removal, self.budget = removal, math.inf if budget is None else budget

    def score(self, instance: Instance, rng: np.random.Generator) -> Scores:
        n = int(instance.is_near.sum())
        limit = max(int(self.max_nodes if self.max_nodes >= 1 else self.max_nodes * (n - 1) + 1.5), 1)
        search = _Search(self, instance, min(self.leaf_nodes, limit), rng)
        with progress.bar("SubgraphX", self.rollouts * n) as advance:
            for rollout in range(self.rollouts):
                if not rollout or search.shapley.spent < self.budget:
                    search.rollout(advance)
        best = list(search.best_by_size())
        answer = [each for each in best if each.size <= limit][-1]

        def members(found: _Set) -> torch.Tensor:
            return instance.graph.tensor(instance.nodes[found.nodes])

        by_size = {each.size: (members(each), each.score) for each in best}
        return Scores(
            _ranking(answer),
            more={"members": members(answer), "shapley_value": answer.score, "best_by_size": by_size},
        )


@dataclass(eq=False)
class _Set:
    nodes: Array  # boolean
    size: int
    parent: _Set | None  # the first that led to it
    score: float = 0.0
    visits: int = 0
    reward: float = 0.0
    children: list[_Set] = field(default_factory=list)


class _Search:
    def __init__(
        self, settings: SubgraphX, instance: Instance, leaf_nodes: int, rng: np.random.Generator
    ) -> None:
        self.settings, self.instance, self.leaf_nodes = settings, instance, leaf_nodes
        halving = 2 * instance.cost * math.log2(instance.is_near.sum() + 1)  # for each sample
        self.samples = int(min(settings.samples, max(settings.budget / halving, LEAST_SAMPLES)))
        self.shapley = SetShapley(instance, self.samples, settings.radius, settings.removal, rng)
        self.sets: dict[bytes, _Set] = {}  # equal sets share their statistics
        (self.root,) = self._scored([self._component(instance.is_near)], None)

    def rollout(self, advance: Callable[[int], None]) -> None:
        path = [self.root]
        while path[-1].size > self.leaf_nodes:
            children = path[-1].children or self._expand(path[-1])
            urge = self.settings.exploration * math.sqrt(sum(each.visits for each in children))
            # Ties, as among children that were never visited, go to the best score.
            path.append(
                max(
                    children,
                    key=lambda c: (c.reward / max(c.visits, 1) + urge * c.score / (1 + c.visits), c.score),
                )
            )
            advance(path[-2].size - path[-1].size)
        for each in path:
            each.visits, each.reward = each.visits + 1, each.reward + path[-1].score

    def best_by_size(self) -> Iterator[_Set]:
        """From the smallest up, each that beats all smaller ones."""
        record = -math.inf
        for each in sorted(self.sets.values(), key=lambda each: (each.size, -each.score)):
            if each.score > record:
                record = each.score
                yield each

    def _expand(self, parent: _Set) -> list[_Set]:
        settings, instance = self.settings, self.instance
        nodes = np.flatnonzero(parent.nodes & (np.arange(len(parent.nodes)) != instance.target))
        degrees = (instance.graph.links @ parent.nodes.astype(np.int32))[nodes]
        nodes = nodes[np.argsort(degrees if settings.first == "low" else -degrees, kind="stable")]
        # About half of a child's coalitions are its parent's.
        affordable = (settings.budget - self.shapley.spent) / (settings.width * self.samples * instance.cost)
        stride = math.ceil((parent.size - self.leaf_nodes) / max(affordable, 1)) or 1
        if parent.size > 2 * self.leaf_nodes:  # whatever the cost, there are sets of every order of size
            stride = min(stride, parent.size // 2)
        children = []
        for start in range(0, len(nodes), stride)[: settings.width]:
            left = parent.nodes.copy()
            left[nodes[start : start + stride]] = False
            children.append(self._component(left))
        parent.children = self._scored(children, parent)
        return parent.children

    def _component(self, nodes: Array) -> Array:
        links, target = self.instance.graph.links, self.instance.target
        component = _components(links.indptr, links.indices, nodes)
        return np.asarray(
            component == (np.bincount(component[nodes]).argmax() if target is None else component[target])
        )

    def _scored(self, sets: list[Array], parent: _Set | None) -> list[_Set]:
        distinct = {each.tobytes(): each for each in sets}
        if new := {key: each for key, each in distinct.items() if key not in self.sets}:
            for (key, each), score in zip(
                new.items(), self.shapley.values(np.array([*new.values()])), strict=True
            ):
                self.sets[key] = _Set(each, int(each.sum()), parent, float(score))
        return [self.sets[key] for key in distinct]


def _ranking(answer: _Set) -> Array:
    above, below = [answer], [answer]
    while above[-1].parent:
        above.append(above[-1].parent)
    while below[-1].children:
        below.append(max(below[-1].children, key=lambda each: each.score))
    outside, inside = (np.mean([each.nodes for each in chain], axis=0) for chain in (above, below))
    return np.asarray(np.where(answer.nodes, 0.75 + inside / 4, outside / 4))


@compiled
def _components(starts: Array, neighbours: Array, is_in: Array) -> Array:
    """Per node, the lowest node of its component within the set; -1 outside."""
    component, stack = np.full(len(is_in), -1), np.empty(len(is_in), np.int64)
    for first in range(len(is_in)):
        if is_in[first] and component[first] < 0:
            component[first], stack[0], height = first, first, 1
            while height:
                height -= 1
                node = stack[height]
                for other in neighbours[starts[node] : starts[node + 1]]:
                    if is_in[other] and component[other] < 0:
                        component[other], stack[height], height = first, other, height + 1
    return component
