"""Real nodes that show what a state is, drawn with their surroundings."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphchef.arrays import Array, Sparse
from graphchef.data.encoding import ALL_NEIGHBOURS
from graphchef.data.graphs import Graphs
from graphchef.recipe.names import code_of
from graphchef.recipe.running import Run
from graphchef.recipe.text import counted
from graphchef.report.chemistry import molecules_of, without_hydrogens
from graphchef.report.drawing import Drawing
from graphchef.report.labels import short_labels
from graphchef.report.molecules import MOST_ATOMS, sketch_molecule
from graphchef.report.sketches import SMALLEST_CODED, Sketch, nearby, scale_of, sketch_graph, thumbnail
from graphchef.report.wording import Wording

ROOMS = (9, 7)  # nodes shown one and two steps away
CLOSE = (46, 40)  # points
HANDY = 12  # nodes in a graph that makes a good example


class Specimen(NamedTuple):
    drawing: Drawing
    caption: str
    close: Drawing | None = None  # of an atom: just the bonds around it


class Specimens:
    """A recipe run on some graphs, and pictures of their nodes."""

    def __init__(self, wording: Wording, graphs: Graphs) -> None:
        self.wording, self.graphs = wording, graphs
        self.run = Run(wording.encoding, wording.recipe.trees, graphs)
        self.sizes = np.bincount(graphs.node_graph, minlength=graphs.n_graphs)
        self._kinds: dict[int, Array] = {}

    @cached_property
    def links(self) -> Sparse:
        return self.run.adjacency(ALL_NEIGHBOURS)

    @cached_property
    def arrows(self) -> Sparse:
        edges, n = self.graphs.edges, self.graphs.n_nodes
        return sparse.csr_array((np.ones(edges.shape[1], bool), tuple(edges)), shape=(n, n))

    @cached_property
    def awkwardness(self) -> Array:
        """Per graph, how far it is from making a good example: small, and in one piece."""
        edges = np.bincount(self.graphs.node_graph[self.graphs.edges[0]], minlength=len(self.sizes))
        return np.asarray(np.abs(self.sizes - HANDY) + HANDY * (edges < self.sizes - 1))

    def of_state(self, layer: int, state: int, most: int) -> list[Specimen]:
        """From the commonest kind of neighbourhood down. Empty if no node here is in the state."""
        members = np.flatnonzero(self.run.states[layer] == state)
        return [self.around(node, layer) for node in self.typical(members, layer, most)]

    def typical(self, members: Array, layer: int, most: int) -> list[int]:
        """One of each of the commonest kinds of neighbourhood, from small graphs and not twice from one."""
        _, kind_of, counts = np.unique(self._kind(layer)[members], return_inverse=True, return_counts=True)
        graph_of, chosen = self.graphs.node_graph[members], list[int]()
        for kind in np.argsort(-counts, kind="stable")[:most]:
            is_used = np.isin(graph_of, self.graphs.node_graph[chosen])
            order = np.lexsort((self.awkwardness[graph_of], is_used, kind_of != kind))
            chosen.append(int(members[order[0]]))
        return chosen

    def around(self, node: int, layer: int, steps: int = 0) -> Specimen:
        """The node in its state of `layer`, and the neighbours in theirs of the layer before."""
        before, neighbours = max(layer - 1, 0), self.links[[node]].indices
        marks = {node: self.mark(layer, node)}
        if found := self.in_molecule(
            marks | {each: self.mark(before, each) for each in neighbours if layer > 1}, node
        ):
            return found
        states = self.run.states[before]
        rooms = ROOMS[: steps or max(layer, 1)]
        shown = nearby(self.links, node, rooms, lambda ring: _in_proportion(states[ring]))
        # The second step would bring back neighbours that the first had no room for.
        shown = shown[(np.arange(len(shown)) <= rooms[0]) | ~np.isin(shown, neighbours)]
        sketch = sketch_graph(self.arrows, shown, self.graphs.directed)
        if scale_of(sketch) <= SMALLEST_CODED:
            closest = shown[(shown == node) | np.isin(shown, neighbours)]
            sketch = sketch_graph(self.arrows, closest, self.graphs.directed)
        if len(self.wording.given[before]) > 1:
            marks |= {each: self.mark(before, each) for each in np.intersect1d(shown, neighbours).tolist()}
        caption = f"{self.wording.node} {short_labels(self.graphs.node_ids[[node]].tolist())[0]}"
        if len(neighbours) > rooms[0]:
            caption += f", {rooms[0]} of {counted(len(neighbours), 'neighbour')}"
        return Specimen(thumbnail(sketch, marks, node), caption)

    def in_molecule(self, marks: Mapping[int, tuple[str, str]], centre: int) -> Specimen | None:
        graph = int(self.graphs.node_graph[centre])
        if (sketch := self.molecule(graph, list(marks))) is None:
            return None
        caption = f"molecule {short_labels(self.graphs.ids[[graph]].tolist())[0]}"
        is_state = bool(marks[centre][1])
        close = thumbnail(sketch, {centre: marks[centre]}, centre, CLOSE, 0.42) if is_state else None
        return Specimen(thumbnail(sketch, marks, centre), caption, close)

    def molecule(self, graph: int, hydrogens: list[int] | None = None) -> Sketch | None:
        """With only those `hydrogens` as atoms, if they are given. None unless it can be drawn as one."""
        if not self.are_molecules or not 0 < self.sizes[graph] <= MOST_ATOMS:
            return None
        nodes, (molecule,) = (
            np.flatnonzero(self.graphs.node_graph == graph),
            molecules_of(self.graphs[graph]) or [None],
        )
        if molecule is None:
            return None
        if hydrogens is not None:
            molecule = without_hydrogens(molecule, np.searchsorted(nodes, hydrogens).tolist())
        return sketch_molecule(molecule, nodes)

    @cached_property
    def are_molecules(self) -> bool:
        if self.graphs.task != "graph" or not self.sizes.any():
            return False
        return molecules_of(self.graphs[int(self.sizes.argmax())]) is not None

    def mark(self, layer: int, node: int) -> tuple[str, str]:
        state = int(self.run.states[layer][node])
        return self.wording.fill(layer, state), code_of(layer, state)

    def _kind(self, layer: int) -> Array:
        """Per node, a hash of all that the layer's tree can see; for the encoder, of the features."""
        if layer not in self._kinds:
            rng = np.random.default_rng(0)
            states = self.run.states[max(layer - 1, 0)]
            own = rng.integers(2**40, size=states.max(initial=0) + 1)[states]
            for feature, values in zip(self.wording.encoding.features, self.run.features, strict=True):
                if feature.kind == "categorical" and layer <= 1:
                    codes = np.nan_to_num(values, nan=-1).astype(int)
                    own ^= rng.integers(2**40, size=len(feature.categories) + 1)[codes]
            self._kinds[layer] = own * 1_000_003 + self.links @ own
        return self._kinds[layer]


def _in_proportion(states: Array) -> Array:
    """A priority that takes one node of each state first, and then keeps their shares."""
    order = np.argsort(states, kind="stable")
    ranks = np.empty(len(states))
    ranks[order] = np.arange(len(states)) - np.searchsorted(states[order], states[order])
    return np.asarray(ranks / np.bincount(states)[states])
