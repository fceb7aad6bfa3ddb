"""Importances: each tree's TreeSHAP values, passed from the decoder back to nodes, edges and features.

A node's explanation is linear in those of the layer before, so each tree is a sparse matrix. An instance's
row runs backwards through them, and touches only its receptive field.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphchef.arrays import Array, Sparse
from graphchef.attribution.shapley import shapley
from graphchef.data.encoding import Relation
from graphchef.recipe.running import Run
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureAtMost, FeatureIn
from graphchef.recipe.tree import states_of

NOTHING = 1e-9  # scores whose magnitudes sum to less are rounding errors


class Scores(NamedTuple):
    """A row per instance. Its magnitudes sum to 1, unless nothing crosses an edge or reaches a feature."""

    nodes: Sparse
    edges: Sparse  # a column per column of `Graphs.edges`
    features: Sparse  # a column per feature of the encoding


@dataclass
class _Step:
    """What a tree's rows draw on. Each matrix is rows x nodes, but `crossing` is rows x edges."""

    passed: dict[int, Sparse]  # by layer: the weights of the nodes' explanations there
    direct: Sparse  # the weights of the nodes themselves
    crossing: Sparse


class Importances:
    """For `classes[i]` of each instance `i` of a run."""

    def __init__(self, run: Run, classes: Array) -> None:
        self._run, n_nodes = run, run.graphs.n_nodes
        self._links: dict[Relation, tuple[Array, ...]] = {}
        encoder = shapley(run.trees[0], run.asker(0), run.states[0])
        self._features = np.zeros((len(encoder.distinct), len(run.encoding.features)))
        for player, test in enumerate(encoder.players):
            assert isinstance(test, FeatureAtMost | FeatureIn)
            self._features[:, run.encoding.positions[test.feature]] = encoder.distinct[:, player]
        self._kinds = _matrix(
            np.ones(n_nodes), np.arange(n_nodes), encoder.row_of, (n_nodes, len(self._features))
        )
        self._masses = [np.ones(n_nodes)]  # per layer: the sum of each node's explanation
        self._steps: list[_Step] = []
        for tree, outcomes in enumerate([*run.states[1:], classes], start=1):
            self._steps.append(step := self._step(tree, outcomes))
            passed = (matrix @ self._masses[layer] for layer, matrix in step.passed.items())
            self._masses.append(sum(passed, step.direct.sum(axis=1)))

    def scores(self, instances: Array) -> Scores:
        *layers, decoder = self._steps
        nodes, edges = decoder.direct[instances], decoder.crossing[instances]
        weights = nodes * 0
        for layer in reversed(range(len(layers) + 1)):
            if layer in decoder.passed:
                weights = weights + decoder.passed[layer][instances]
            if layer:
                step = layers[layer - 1]
                nodes, edges = nodes + weights @ step.direct, edges + weights @ step.crossing
                weights = weights @ step.passed[layer - 1] if step.passed else weights * 0
        nodes = _normalised(nodes + weights)
        is_empty = np.diff(nodes.indptr) == 0  # nothing tells the instance's nodes apart
        nodes = nodes + _normalised(self._run.graphs.readout[instances] * is_empty[:, None])
        features = weights @ self._kinds @ _normalised(sparse.csr_array(self._features))
        return Scores(nodes.tocsr(), _normalised(edges), _normalised(features))

    def _step(self, tree: int, outcomes: Array) -> _Step:
        run, shape = self._run, (len(outcomes), self._run.graphs.n_nodes)
        values = shapley(run.trees[tree], run.asker(tree), outcomes)
        itself = _normalised(self._seen(tree, Count("self", 0, frozenset())))
        step = _Step({}, sparse.csr_array(shape), sparse.csr_array((shape[0], run.graphs.edges.shape[1])))
        for player, test in enumerate(values.players):
            assert isinstance(test, CountAtLeast | CountExceeds)
            value, sides = values.of(player), list(self._sides(tree, test))
            counted = sum(run.count(tree, count) for count, _ in sides)
            # With nobody to count, the row itself is the evidence. Of a degree it has half, as of each edge.
            kept = value * np.where(counted == 0, 1, self._is_degree(test) / 2)
            step.direct = step.direct + _weighted(itself, kept, np.ones(shape[1]))
            for count, sign in sides:
                self._draw_on(step, tree, count, sign * (value - kept) / np.maximum(counted, 1))
        return step

    def _is_degree(self, test: CountAtLeast | CountExceeds) -> bool:
        is_around = isinstance(test, CountAtLeast) and test.count.scope == "neighbours"
        return is_around and test.count.states >= self._given(test.count.layer)

    def _sides(self, tree: int, test: CountAtLeast | CountExceeds) -> Iterator[tuple[Count, Array | int]]:
        """The counts whose nodes share a player's value, each with its sign per row."""
        if isinstance(test, CountExceeds):
            sign = np.where(self._run.count(tree, test.count) > self._run.count(tree, test.other), 1, -1)
            yield from ((test.count, sign), (test.other, -sign))
        elif test.count.scope == "self":  # the node's own state counts, whichever it is
            yield Count("self", test.count.layer, self._given(test.count.layer)), 1
        else:
            yield test.count, 1

    def _draw_on(self, step: _Step, tree: int, count: Count, each: Array) -> None:
        """Give every counted node the weight `each` of its row."""
        given, marked = self._given(count.layer), self._run.marked(count)
        matrix = _weighted(self._seen(tree, count), each, marked)
        # A degree, or a graph's size, counts nodes whatever their states, so those need no explaining.
        is_direct = count.states >= given and (count.scope != "self" or len(given) == 1)
        if is_direct:
            step.direct = step.direct + matrix
        else:
            step.passed[count.layer] = (
                matrix + step.passed[count.layer] if count.layer in step.passed else matrix
            )
        if count.scope == "neighbours":
            if count.relation not in self._links:
                self._links[count.relation] = _links(self._run, count.relation)
            reader, source, edge, share = self._links[count.relation]
            mass = marked if is_direct else marked * self._masses[count.layer]
            used = np.flatnonzero((mass != 0)[source])
            flow = each[reader[used]] * mass[source[used]] * share[used]
            step.crossing = step.crossing + _matrix(flow, reader[used], edge[used], step.crossing.shape)

    def _seen(self, tree: int, count: Count) -> Sparse:
        seen = self._run.seen(tree, count)
        return sparse.eye_array(self._run.graphs.n_nodes, format="csr") if seen is None else seen

    def _given(self, layer: int) -> frozenset[int]:
        return frozenset(states_of(self._run.trees[layer]))


def _links(run: Run, relation: Relation) -> tuple[Array, ...]:
    """For each way across an edge: who reads, who is read, the edge, and its share if several join them."""
    graphs, edges = run.graphs, run.encoding.edges_of(run.graphs, relation)
    out = graphs.edges[:, edges]
    ways = {"out": [out], "in": [out[::-1]], None: [out, out[::-1]]}[
        relation.direction if graphs.directed else None
    ]
    reader, source = np.hstack(ways)
    pairs = reader.astype(np.int64) * graphs.n_nodes + source
    _, pair_of, times = np.unique(pairs, return_inverse=True, return_counts=True)
    return reader, source, np.tile(edges, len(ways)), 1 / times[pair_of]


def _matrix(values: Array, rows: Array, columns: Array, shape: tuple[int, int]) -> Sparse:
    return sparse.csr_array((values, (rows, columns)), shape=shape)


def _weighted(matrix: Sparse, by_row: Array, by_column: Array) -> Sparse:
    """Without the zeros that this makes. Broadcasting would convert the whole matrix twice."""
    kept = np.flatnonzero((by_column != 0)[matrix.indices])
    starts, columns = np.searchsorted(kept, matrix.indptr), matrix.indices[kept]
    values = matrix.data[kept] * np.repeat(by_row, np.diff(starts)) * by_column[columns]
    weighted = sparse.csr_array((values, columns, starts), shape=matrix.shape)
    weighted.eliminate_zeros()
    return weighted


def _normalised(matrix: Sparse) -> Sparse:
    totals = abs(matrix).sum(axis=1)
    scaled = (matrix * ((totals > NOTHING) / np.maximum(totals, NOTHING))[:, None]).tocsr()
    scaled.data[np.abs(scaled.data) < 1e-14] = 0
    scaled.eliminate_zeros()
    return scaled
