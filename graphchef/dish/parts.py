"""Training on one large graph, a part of its nodes at a time.

A part's nodes count all their neighbours: one in another part has the state that it got when that part was
last visited. Gradients cross only the edges within the part. Weighting those up to make good the rest is
unbiased, but so noisy that it trains worse. An epoch costs about one step on the whole graph, and is
worth many.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphchef.arrays import Array
from graphchef.colours import Colours
from graphchef.dish import kernels
from graphchef.dish.fused import Fused, Links, Rows
from graphchef.scaling import Scaling


class Part(NamedTuple):
    nodes: Array
    rows: Rows  # whose `sees` have only the edges within the part
    sees_all: Links  # with a column for every node of the graph


class InParts(Fused):
    """`step` takes one of `parts`. `batch` and `losses` still work on the whole graph."""

    _part: Part | None = None
    _states: Array  # layers x nodes

    def parts(
        self, nodes: Colours, scaling: Scaling, weights: Array, division: Sequence[Array]
    ) -> list[Part]:
        """`nodes` are uncompressed colours, `weights` each instance's, and `division` each part's nodes."""
        blocks, rounds = self._shape.blocks, len(self._shape.states)
        features, first_states = self._inputs(nodes, scaling)
        sees, pool = nodes[1].sees, nodes[0].pool  # alike in every round
        instance_of = pool.T.tocsr()
        self._states = np.zeros((self._shape.depth, len(nodes[0])), np.int32)

        def shares(amounts: Array) -> Array:
            return np.asarray(amounts / amounts.sum(), self._type)

        def part(own: Array) -> Part:
            instances = instance_of[own].indices
            seen = sees[(own[:, None] * blocks + np.arange(blocks)).ravel()]
            rows = Rows(
                features[own],
                first_states[own] if self._shape.direct else first_states,
                [*[shares(nodes[0].cover[own])] * rounds, shares(weights[instances] > 0)],
                [self._links(seen[:, own])] * rounds,
                [self._links(pool[instances][:, own])] * rounds,
                nodes.graphs.labels[instances],
                shares(weights[instances]),
            )
            return Part(own, rows, self._links(seen))

        return [part(np.sort(own)) for own in division]

    def step(self, batch: Part) -> None:  # type: ignore[override]
        self._part = batch
        super().step(batch.rows)
        self._part = None

    def _count(self, batch: Rows, number: int, states: Array, counts: Array) -> None:
        if self._part is None:
            return super()._count(batch, number, states, counts)
        self._states[number - 1, self._part.nodes] = states
        kernels.count(*self._part.sees_all, self._states[number - 1], counts)
