"""Growing subgraphs: what the policy sees of each, and the nodes that it may add."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphchef.arrays import Array, Sparse
from graphchef.compiled import compiled

NONE = -1  # pads a trail, and is the action STOP
STEPS, TELEPORT = 3, 0.5  # of APPNP
MOST_BOUNDARY = 64  # nodes on offer in one state; beyond that, each member offers some of its neighbours


class States(NamedTuple):
    """A row for each member of each subgraph, and then for each node on its boundary."""

    nodes: Array
    starts: Array  # per subgraph, its first row; and then the number of rows
    is_member: Array
    signals: Array  # rows x 2: the indicators of the seed and of the members, spread by APPNP


def states_of(links: Sparse, trails: Array) -> States:
    """A trail lists a subgraph's nodes in the order that they joined, from its seed."""
    return States(*_states(links.indptr, links.indices, trails))


def spread(links: Sparse, values: Array) -> Array:
    """APPNP over the whole graph, for what does not change as a subgraph grows."""
    scale, spreading = (np.diff(links.indptr)[:, None] + 1.0) ** -0.5, values
    for _ in range(STEPS):
        spreading = (1 - TELEPORT) * scale * (
            links @ (scale * spreading) + scale * spreading
        ) + TELEPORT * values
    return spreading


@compiled
def _states(first: Array, neighbours: Array, trails: Array) -> tuple[Array, Array, Array, Array]:
    room = trails.shape[1] + MOST_BOUNDARY
    nodes, starts = np.empty(len(trails) * room, np.int64), np.zeros(len(trails) + 1, np.int64)
    is_member, signals = np.zeros(len(nodes), np.bool_), np.zeros((len(nodes), 2), np.float32)
    place, ends, scale = np.full(len(first), -1), np.empty((room * room, 2), np.int64), np.empty(room)
    for number, trail in enumerate(trails):
        start, size = starts[number], np.sum(trail != NONE)
        own, n = nodes[start:], size
        own[:size] = trail[:size]
        for row in range(size):
            place[trail[row]] = row
        for share in (MOST_BOUNDARY // size, MOST_BOUNDARY):
            for member in trail[:size]:
                most = min(n + share, size + MOST_BOUNDARY)
                for other in neighbours[first[member] : first[member + 1]]:
                    if n == most:
                        break
                    if place[other] < 0:
                        own[n], place[other], n = other, n, n + 1
        n_ends = 0
        for row in range(n):
            scale[row] = (first[own[row] + 1] - first[own[row]] + 1) ** -0.5
            for other in neighbours[first[own[row]] : first[own[row] + 1]]:
                if place[other] >= 0:
                    ends[n_ends, 0], ends[n_ends, 1], n_ends = row, place[other], n_ends + 1
        for column, marked in enumerate((1, size)):
            values = np.zeros(n)
            values[:marked] = 1
            for _ in range(STEPS):
                scaled = values * scale[:n]
                values = scaled.copy()
                for end in range(n_ends):
                    values[ends[end, 0]] += scaled[ends[end, 1]]
                values *= (1 - TELEPORT) * scale[:n]
                values[:marked] += TELEPORT
            signals[start : start + n, column] = values
        is_member[start : start + size], starts[number + 1] = True, start + n
        for row in range(n):
            place[own[row]] = -1
    return nodes[: starts[-1]], starts, is_member[: starts[-1]], signals[: starts[-1]]


@compiled
def induced(first: Array, sinks: Array, trails: Array) -> tuple[Array, Array, Array]:
    """The subgraphs side by side: their edges, those edges' positions in `sinks`, and each one's radius.

    `first` and `sinks` list the edges by source. The radius is the most steps, within it, from its seed.
    """
    place, radii = np.full(len(first), -1), np.zeros(len(trails), np.int64)
    found, start = [(0, 0, 0)][:0], 0
    for number, trail in enumerate(trails):
        size, before = np.sum(trail != NONE), len(found)
        for row in range(size):
            place[trail[row]] = start + row
        for member in trail[:size]:
            for edge in range(first[member], first[member + 1]):
                if place[sinks[edge]] >= 0:
                    found.append((place[member], place[sinks[edge]], edge))
        steps, has_changed = np.full(size, size), True
        steps[0] = 0
        while has_changed:
            has_changed = False
            for source, sink, _ in found[before:]:
                for near, far in ((source - start, sink - start), (sink - start, source - start)):
                    if steps[near] + 1 < steps[far]:
                        steps[far], has_changed = steps[near] + 1, True
        for member in trail[:size]:
            place[member] = -1
        radii[number], start = steps.max(), start + size
    table = np.empty((3, len(found)), np.int64)
    for column, (source, sink, edge) in enumerate(found):
        table[0, column], table[1, column], table[2, column] = source, sink, edge
    return table[:2], table[2], radii
