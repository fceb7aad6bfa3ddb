"""Colour refinement: the compressed form of `Graphs` that fitting computes on.

Two nodes have one colour in round `l` if they had one in round `l - 1` and so did their neighbours, counted
by relation. No network or recipe of `l` layers can tell such nodes apart, so a layer runs once per colour.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from graphchef.arrays import Array, Sparse, distinct_rows
from graphchef.compiled import compiled
from graphchef.data.encoding import Encoding
from graphchef.data.graphs import Graphs


@dataclass(frozen=True, eq=False)
class Round:
    """The colours after one round.

    Row `colour * blocks + block` of `sees` counts the previous round's colours: in block 0 the colour's own,
    and in block `1 + r` its neighbours' under relation `r`. Round 0 sees nothing.
    """

    colour_of: Array  # per node
    example: Array  # per colour: one of its nodes
    cover: Array  # per colour: how many training nodes have it
    sees: Sparse
    pool: Sparse  # instances x colours: how many nodes of each the decoder sees

    def __len__(self) -> int:
        return len(self.example)


class Colours:
    """The rounds of refinement, each computed when first asked for: `colours[2]`.

    `training` masks the nodes that count towards covers. `start` gives first colours to use instead of the
    distinct feature rows. With `compress=False` every node is its own colour.
    """

    def __init__(
        self,
        graphs: Graphs,
        encoding: Encoding,
        training: Array | None = None,
        *,
        start: Array | None = None,
        compress: bool = True,
    ) -> None:
        self.graphs, self.encoding, self.compress = graphs, encoding, compress
        self.training = np.ones(graphs.n_nodes, bool) if training is None else training
        self.blocks = 1 + len(encoding.relations)
        values = encoding.values(graphs)
        if not compress:
            example = colour_of = np.arange(graphs.n_nodes)
        elif start is not None:
            _, example, colour_of = np.unique(start, return_index=True, return_inverse=True)
        else:
            example, colour_of = _distinct_features(values, graphs.n_nodes)
        self.features = [value[example] for value in values]  # per colour of round 0
        self._rounds = [self._round(colour_of, example, sparse.csr_array((0, 0), dtype=np.int32))]

    def __getitem__(self, number: int) -> Round:
        while len(self._rounds) <= number:
            self._rounds.append(self._refine(self._rounds[-1]))
        return self._rounds[number]

    def view(self, layer: int, states: Array, n_states: int) -> Array:
        """Colours x (blocks x states): what `layer` sees, given the states in the layer before."""
        counts = _by_state(self[layer].sees, states, n_states)
        return counts.reshape(len(self[layer]), self.blocks * n_states)

    def pooled(self, layer: int, states: Array, n_states: int) -> Array:
        """What the decoder sees of `layer`: instances x states."""
        return _by_state(self[layer].pool, states, n_states)

    @cached_property
    def _adjacencies(self) -> list[Sparse]:
        return [self.encoding.adjacency(self.graphs, relation) for relation in self.encoding.relations]

    def _refine(self, before: Round) -> Round:
        example, colour_of = self._group(before) if self.compress else (before.example, before.colour_of)
        coloured = _indicator(before.colour_of, len(before))
        blocks = [coloured[example], *(adjacency[example] @ coloured for adjacency in self._adjacencies)]
        by_colour = np.arange(self.blocks * len(example)).reshape(self.blocks, -1).T.ravel()
        return self._round(colour_of, example, sparse.vstack(blocks, format="csr")[by_colour])

    def _group(self, before: Round) -> tuple[Array, Array]:
        """Group nodes by a sum of random 64-bit keys, one for their own colour and one per neighbour's.

        A second, independent sum detects a collision, and new keys are drawn. Two different neighbourhoods
        agree in one sum with probability at most `degree / 2**64`, so a wrong merge goes unnoticed with
        probability below `(nodes * degree / 2**64) ** 2`: 1e-12 for 10**8 nodes of degree up to 10**5.
        """
        rng = np.random.default_rng(len(self._rounds))
        while True:
            keys = rng.integers(0, 2**64, (self.blocks, len(before), 2), dtype=np.uint64)
            sums = keys[0][before.colour_of]
            for adjacency, relation_keys in zip(self._adjacencies, keys[1:], strict=True):
                _add_neighbours(adjacency.indptr, adjacency.indices, before.colour_of, relation_keys, sums)
            _, example, colour_of = np.unique(sums[:, 0], return_index=True, return_inverse=True)
            if np.array_equal(sums[example, 1][colour_of], sums[:, 1]):
                # Colours with one parent are stored together, which keeps later look-ups close in memory.
                order = np.argsort(before.colour_of[example], kind="stable")
                return example[order], np.argsort(order)[colour_of]

    def _round(self, colour_of: Array, example: Array, sees: Sparse) -> Round:
        pool = self.graphs.readout @ _indicator(colour_of, len(example))
        for matrix in (sees, pool):
            matrix.sort_indices()
        cover = np.bincount(colour_of[self.training], minlength=len(example))
        return Round(colour_of.astype(np.int32), example, cover, sees, pool)


def _distinct_features(values: list[Array], n_nodes: int) -> tuple[Array, Array]:
    # Adding zero turns -0.0 into 0.0, whose bytes differ.
    return distinct_rows(np.column_stack(values) + 0.0 if values else np.zeros((n_nodes, 0)))


def _by_state(colours: Sparse, states: Array, n_states: int) -> Array:
    """Counts of colours as counts of their states."""
    parts = (colours.data, states[colours.indices], colours.indptr)
    return np.asarray(sparse.csr_array(parts, shape=(colours.shape[0], n_states)).toarray())


def _indicator(colour_of: Array, n_colours: int) -> Sparse:
    n = len(colour_of)
    parts = (np.ones(n, np.int32), colour_of.astype(np.int32), np.arange(n + 1, dtype=np.int32))
    return sparse.csr_array(parts, shape=(n, n_colours))


@compiled
def _add_neighbours(starts: Array, neighbours: Array, colour_of: Array, keys: Array, sums: Array) -> None:
    for node in range(len(sums)):
        for neighbour in neighbours[starts[node] : starts[node + 1]]:
            sums[node, 0] += keys[colour_of[neighbour], 0]
            sums[node, 1] += keys[colour_of[neighbour], 1]
