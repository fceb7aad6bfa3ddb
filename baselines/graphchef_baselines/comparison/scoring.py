"""The one scorer: what an explanation of one instance is worth, whichever method made it."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import torch
from torch_geometric.data import Data
from torch_geometric.explain import Explanation

from graphchef.arrays import Array
from graphchef.errors import GraphChefError
from graphchef_baselines.comparison.models import input_of
from graphchef_baselines.comparison.protocol import Protocol
from graphchef_baselines.explainers.base import completed
from graphchef_baselines.explainers.instance import Whole
from graphchef_baselines.metrics import precision

REWIRED, TRIES = 0.05, 10


class Case(NamedTuple):
    """One instance, in a `Data` whose columns are its edges and then, if undirected, their reverses."""

    data: Data
    row: int  # of the model's output
    n_edges: int
    truth: tuple[Array, Array] | None  # nodes and edges
    seed: int  # breaks ties, alike for every method


class Scorer:
    def __init__(self, whole: Whole, case: Case, protocol: Protocol) -> None:
        self.case, self.protocol = case, protocol
        self.instance = instance = whole.instance(case.row, protocol.hops)
        self._edge_of = instance.columns % case.n_edges
        # The candidates.
        self.nodes, self.edges = instance.nodes[instance.is_near], np.unique(self._edge_of[instance.is_inner])
        self._lots = np.random.default_rng(case.seed).random(max(case.n_edges, whole.input.n_nodes))

    def scores(self, found: Explanation) -> tuple[Array, Array]:
        """Of the candidate nodes and edges. An edge's is the mean of its directions."""
        given = self.instance.whole.input
        nodes, edges = (
            None if (mask := found.get(name)) is None else mask.detach().cpu().double().numpy()
            for name in ("node_mask", "edge_mask")
        )
        nodes = None if nodes is None else nodes.reshape(given.n_nodes, -1).sum(axis=1)
        if nodes is not None and edges is not None and not edges.any():
            edges = None
        if (nodes is None and edges is None) or not all(
            np.isfinite(each).all() for each in (nodes, edges) if each is not None
        ):
            raise GraphChefError("The explanation has no node_mask or edge_mask of finite numbers.")
        is_inner = np.isin(np.arange(given.n_edges) % self.case.n_edges, self.edges)
        nodes, edges = completed(nodes, edges, given.edges, given.n_nodes, is_inner)
        return nodes[self.nodes], edges.reshape(-1, self.case.n_edges).mean(axis=0)[self.edges]

    def selected(self, candidates: Array, scores: Array, sparsity: float) -> Array:
        """The same number for every method, and at least one."""
        order = np.lexsort((self._lots[candidates], -scores))
        return candidates[order[: max(round((1 - sparsity) * len(candidates)), 1)]]

    def figures(self, nodes: Array, edges: Array) -> dict[str, Any]:
        instance, sparsities = self.instance, self.protocol.sparsities
        if self.protocol.removal == "edges":
            candidates, scores, own, is_context = self.edges, edges, self._edge_of, ~instance.is_inner
        else:
            candidates, scores, own, is_context = self.nodes, nodes, instance.nodes, ~instance.is_near
        chosen = [self.selected(candidates, scores, sparsity) for sparsity in sparsities]
        is_chosen = np.array([np.isin(own, each) for each in chosen])
        left = instance.predict(**{self.protocol.removal: np.vstack([~is_chosen, is_chosen | is_context])})
        drops = (instance.probability - left[:, instance.label]).reshape(2, -1)
        flips = (left.argmax(axis=1) != instance.label).reshape(2, -1)
        at = sparsities.index(self.protocol.sparsity)
        return {
            "fidelity_plus": drops[0, at],
            "fidelity_minus": drops[1, at],
            "fidelity_plus_accuracy": float(flips[0, at]),
            "fidelity_minus_accuracy": float(flips[1, at]),
            "sparsity": 1 - len(chosen[at]) / len(candidates),
            "own_sparsity": float(np.mean(scores <= (scores.min() + scores.max()) / 2))
            if np.ptp(scores)
            else 0.0,
            "curve": drops.tolist(),
            "precision": _precision(edges, self.is_true(1)),
            "node_precision": _precision(nodes, self.is_true(0)),
        }

    def is_true(self, kind: int) -> Array | None:
        """Per candidate node (0) or edge (1)."""
        return (
            None
            if self.case.truth is None
            else np.isin((self.nodes, self.edges)[kind], self.case.truth[kind])
        )

    def rewired(self, edges: Array) -> Scorer | None:
        """With 5% of the unselected edges given another end, if some try keeps the prediction."""
        rng, whole, case = np.random.default_rng(self.case.seed), self.instance.whole, self.case
        outside = np.setdiff1d(self.edges, self.selected(self.edges, edges, self.protocol.sparsity))
        for _ in range(TRIES if len(outside) else 0):
            ends, links = whole.input.edges.copy(), whole.input.links
            taken = set[frozenset[int]]()
            for edge in rng.choice(outside, max(round(REWIRED * len(outside)), 1), replace=False):
                side = rng.integers(2)
                anchor = int(ends[1 - side, edge])
                free = np.setdiff1d(self.nodes, [anchor, *links[[anchor]].indices])
                if len(free) and (pair := frozenset((anchor, other := int(rng.choice(free))))) not in taken:
                    taken.add(pair)
                    ends[side, edge] = ends[1 - side, edge + case.n_edges :: case.n_edges] = other
            data = case.data.clone().update({"edge_index": torch.as_tensor(ends)})
            changed = Whole(whole.probe, input_of(data))
            if taken and int(changed.log_probabilities[case.row].argmax()) == self.instance.label:
                return Scorer(changed, case._replace(data=data), self.protocol)
        return None

    def overlap(self, edges: Array, other: Scorer, its_edges: Array) -> float:
        """The Jaccard index of two selections."""
        first, second = (
            set(each.selected(each.edges, scores, self.protocol.sparsity).tolist())
            for each, scores in ((self, edges), (other, its_edges))
        )
        return len(first & second) / len(first | second)


def _precision(scores: Array, is_true: Array | None) -> float | None:
    """By rank, so that scores may be of any sign or scale."""
    return (
        None
        if is_true is None or not is_true.any()
        else precision(np.unique(scores, return_inverse=True)[1], is_true)
    )
