"""The instances that subgraphs grow in, and the reward of a subgraph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csgraph

from graphchef.arrays import Array, distinct_rows, members
from graphchef_baselines.explainers.inputs import side_by_side
from graphchef_baselines.explainers.instance import Instance
from graphchef_baselines.explainers.rg.states import NONE, induced, spread

AT_ONCE = 40_000  # nodes in one pass of the model
WIDEST = 128  # features; of more, the policy sees only the embeddings
HOPS = 3  # of the neighbourhoods that pre-training uses


class Weights(NamedTuple):
    size: float
    radius: float
    similarity: float


class World:
    """Instances side by side, without their context. Nodes are numbered over all of them."""

    def __init__(self, instances: Sequence[Instance]) -> None:
        instances = [each.narrowed() for each in instances]
        self.probe, self.graph = instances[0].probe, side_by_side([each.graph for each in instances])
        self.links, self.owner = self.graph.links, np.asarray(self.graph.batch)
        self.starts = np.searchsorted(self.owner, np.arange(len(instances) + 1))
        self.targets = self.starts[:-1] + [each.target or 0 for each in instances]
        self.embeddings = torch.cat([each.embeddings for each in instances])
        self._wanted = torch.stack([each.whole.log_probabilities[each.index] for each in instances]).exp()
        self._by_source = np.argsort(self.graph.edges[0], kind="stable")
        self._first = np.searchsorted(self.graph.edges[0, self._by_source], np.arange(self.graph.n_nodes + 1))

    def attributes(self) -> Array:
        """Per node, what the policy knows of it in any state."""
        seen = [self.graph.x] * (self.graph.x.shape[1] <= WIDEST) + [self.embeddings]
        return spread(self.links, torch.cat(seen, dim=1).cpu().numpy())

    def neighbourhoods(self, seeds: Array, most: int) -> Array:
        """As trails: for each seed, the nearest nodes within `HOPS`."""
        trails = np.full((len(seeds), most), NONE)
        for trail, seed in zip(trails, seeds.tolist(), strict=True):
            start, end = self.starts[self.owner[seed] : self.owner[seed] + 2]
            steps = csgraph.dijkstra(
                self.links[start:end, start:end], indices=seed - start, unweighted=True, limit=HOPS
            )
            near = np.argsort(steps, kind="stable")[: min(most, np.isfinite(steps).sum())]
            trail[: len(near)] = start + near
        return trails

    def rewards(self, trails: Array, weights: Weights) -> Array:
        """Minus the cross-entropy to the original prediction, and the weighted penalties."""
        first, row_of = distinct_rows(np.column_stack([trails[:, :1], np.sort(trails[:, 1:], axis=1)]))
        sizes = (
            np.diff(self.starts)[self.owner[trails[first, 0]]] * self.probe.is_graph_task + trails.shape[1]
        )
        chunks = np.split(first, np.flatnonzero(np.diff(np.cumsum(sizes) // AT_ONCE)) + 1)
        return np.concatenate([self._rewards(trails[chunk], weights) for chunk in chunks])[row_of]

    def _rewards(self, trails: Array, weights: Weights) -> Array:
        graph, owner, nodes = self.graph, np.nonzero(trails != NONE)[0], trails[trails != NONE]
        edges, columns, radii = induced(self._first, graph.edges[1, self._by_source], trails)
        seeds = np.searchsorted(owner, np.arange(len(trails)))
        if self.probe.is_graph_task:
            # The other nodes stay, without edges. Pooled alone, a fragment is unlike any graph of the
            # model's.
            graphs, member_of = self.owner[trails[:, 0]], owner
            everyone, owner = members(self.owner, len(self.targets), graphs)
            place = nodes + (np.searchsorted(owner, np.arange(len(trails))) - self.starts[graphs])[member_of]
            nodes, edges, seeds = everyone, place[edges], place[seeds]
        parts = graph.taken(nodes, self._by_source[columns], edges, owner)
        with torch.no_grad():
            found = self.probe.each(parts, None if self.probe.is_graph_task else seeds)
            loss = -(found * self._wanted[graph.tensor(self.owner[trails[:, 0]])]).sum(dim=1)
            if weights.similarity:
                gap = (
                    self.probe.embeddings(parts)[graph.tensor(seeds)]
                    - self.embeddings[graph.tensor(trails[:, 0])]
                )
                loss += weights.similarity * gap.norm(dim=1)
        sizes = np.bincount(owner[edges[0]], minlength=len(trails))
        return np.asarray(-loss.cpu().numpy() - weights.size * sizes - weights.radius * radii)
