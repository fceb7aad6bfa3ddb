"""One prediction to explain, cut out of the input with all that it depends on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from graphchef.arrays import Array
from graphchef.errors import GraphChefError
from graphchef_baselines.explainers.inputs import Input
from graphchef_baselines.explainers.probe import Probe

Removal = Literal["edges", "features"]
REMOVALS = ("edges", "features")
CHUNK = 24_000  # nodes and edges in one pass, few enough to stay in the processor's cache
ON_A_GPU = 100  # times as many


class Whole:
    """The model's whole input, with what is computed once for all of its instances."""

    def __init__(self, probe: Probe, given: Input) -> None:
        self.probe, self.input = probe, probe.adopt(given)
        with torch.no_grad():
            self.log_probabilities = probe.log_probabilities(self.input)
        n_graphs = 1 if given.batch is None else int(given.batch.max()) + 1
        expected, noun = (n_graphs, "graph") if probe.is_graph_task else (given.n_nodes, "node")
        rows, classes = self.log_probabilities.shape
        if rows != expected or classes < 2:
            raise GraphChefError(
                f"The model gives {rows:,} x {classes:,} values for {expected:,} {noun}s. Check the "
                "task level, and for a single logit set the mode to binary_classification."
            )
        if not self.log_probabilities.exp().isfinite().all():
            raise GraphChefError("The model's output is not finite, so there is nothing to explain.")

    @cached_property
    def embeddings(self) -> Tensor:
        return self.probe.embeddings(self.input)

    def instance(self, index: int, hops: int | None = None, label: int | None = None) -> Instance:
        """A graph, or a node with those within `hops` as candidates. `label` is by default the prediction."""
        given, (rows, classes) = self.input, self.log_probabilities.shape
        if not 0 <= index < rows:
            raise GraphChefError(f"There is no index {index}. Choose from 0 to {rows - 1}.")
        label = int(self.log_probabilities[index].argmax()) if label is None else label
        if not 0 <= label < classes:
            raise GraphChefError(f"The target is {label}, but the model's classes are 0 to {classes - 1}.")
        if self.probe.is_graph_task:
            is_own = np.full(given.n_nodes, True) if given.batch is None else given.batch == index
            return self._cut(index, label, is_own, is_own, is_own[given.edges[0]])
        is_near = given.within(
            np.arange(given.n_nodes) == index, max(self.probe.depth, 1) if hops is None else hops
        )
        for is_kept, has_edge in self._contexts(
            is_near, max(self.probe.depth - (hops or self.probe.depth), 0)
        ):
            found = self._cut(index, label, is_near, is_kept, has_edge)
            with torch.no_grad():
                alone = self.probe.log_probabilities(found.graph)[found.target]
            if torch.allclose(alone.exp(), self.log_probabilities[index].exp(), atol=1e-5):
                break
        return found

    def _contexts(self, is_near: Array, further: int) -> Iterator[tuple[Array, Array]]:
        """Ever more of the graph. A model that divides by degrees needs the edges that leave its field."""
        given, (source, sink) = self.input, self.input.edges
        is_seen = given.within(is_near, further)
        yield given.within(is_seen, 1), is_seen[source] | is_seen[sink]
        yield np.full(given.n_nodes, True), np.full(given.n_edges, True)

    def _cut(self, index: int, label: int, is_near: Array, is_kept: Array, has_edge: Array) -> Instance:
        nodes, columns = np.flatnonzero(is_kept), np.flatnonzero(has_edge)
        if not len(nodes):
            raise GraphChefError(f"Graph {index} has no nodes, so there is nothing to explain.")
        target = None if self.probe.is_graph_task else int(np.searchsorted(nodes, index))
        graph = self.input.part(nodes, columns)
        self.probe.can_batch(graph)
        return Instance(self, index, label, graph, nodes, columns, target, is_near[nodes])


@dataclass(frozen=True, eq=False)
class Instance:
    whole: Whole
    index: int  # of the model's output
    label: int  # the class to explain
    graph: Input
    nodes: Array  # their positions in the whole input
    columns: Array
    target: int | None  # the explained node, in `graph`
    is_near: Array  # per node: whether it can be in an explanation. The others are only context.

    @property
    def probe(self) -> Probe:
        return self.whole.probe

    @property
    def embeddings(self) -> Tensor:
        return self.whole.embeddings[self.graph.tensor(self.nodes)]

    @cached_property
    def is_inner(self) -> Array:
        """Per column: whether it can be in an explanation."""
        return np.asarray(self.is_near[self.graph.edges].all(axis=0))

    @property
    def probability(self) -> float:
        return float(self.whole.log_probabilities[self.index, self.label].double().exp())

    @property
    def cost(self) -> int:
        """Of one pass of the model, in nodes and edges."""
        return self.graph.n_nodes * (1 + self.graph.x.shape[1] // 64) + self.graph.n_edges

    def narrowed(self) -> Instance:
        """Without the context, as the papers train on it."""
        nodes, columns = np.flatnonzero(self.is_near), np.flatnonzero(self.is_inner)
        target = None if self.target is None else int(np.searchsorted(nodes, self.target))
        graph, is_near = self.graph.part(nodes, columns), np.full(len(nodes), True)
        return Instance(
            self.whole,
            self.index,
            self.label,
            graph,
            self.nodes[nodes],
            self.columns[columns],
            target,
            is_near,
        )

    def masked(self, mask: Tensor | None, graph: Input | None = None) -> Tensor:
        """The label's log-probability, with gradients."""
        return self.probe.log_probabilities(graph or self.graph, mask)[self.target or 0, self.label]

    def predict(
        self, *, nodes: Array | None = None, edges: Array | None = None, features: Array | None = None
    ) -> Array:
        """Variants x classes of probabilities. Each mask has a row per variant, false for what is removed."""
        graph, found = self.graph, []
        n = len(next(each for each in (nodes, edges, features) if each is not None))
        nodes = np.broadcast_to(True, (n, graph.n_nodes)) if nodes is None else nodes
        edges = np.broadcast_to(True, (n, graph.n_edges)) if edges is None else edges
        step = max(CHUNK * (1 if graph.x.is_cpu else ON_A_GPU) // self.cost, 1)
        for start in range(0, n, step):
            rows = slice(start, start + step)
            copies = graph.copies(nodes[rows], edges[rows], None if features is None else features[rows])
            targets = (
                None if self.target is None else (np.cumsum(nodes[rows]) - 1)[self.target :: graph.n_nodes]
            )
            with torch.inference_mode():
                found.append(self.probe.each(copies, targets).cpu().double().exp().numpy())
        return np.concatenate(found) if found else np.zeros((0, self.whole.log_probabilities.shape[1]))

    def without(self, is_present: Array, removal: Removal) -> Array:
        """Per row, the label's probability when the other nodes lose their edges or their features."""
        if removal == "features":
            return self.predict(features=is_present)[:, self.label]
        source, sink = self.graph.edges
        return self.predict(edges=is_present[:, source] & is_present[:, sink])[:, self.label]
