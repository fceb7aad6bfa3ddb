"""The example graphs of the page, and what each level of the recipe makes of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from graphchef.arrays import Array
from graphchef.attribution.importances import Importances
from graphchef.data.graphs import UNLABELLED, Graphs
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.running import Run, route
from graphchef.recipe.text import counted, printable
from graphchef.report.labels import short_labels
from graphchef.report.sketches import Sketch, nearby, sketch_graph
from graphchef.report.specimens import Specimens
from graphchef.report.wording import Wording

EXAMPLES, MOST_ADDED = 24, 12  # instances chosen by class, and further ones for states that those lack
MOST_NODES, MOST_EDGES = 500, 1500  # of a graph that is shown whole
# The nodes shown at each step from a node, or within a graph that is too large.
ROOMS: tuple[int, ...] = (24, 24, 16, 8, 8)


class Exhibit(NamedTuple):
    sketch: Sketch
    note: str


class Gallery:
    def __init__(self, wording: Wording, graphs: Graphs) -> None:
        graphs = graphs.with_classes(wording.recipe.classes)
        self.graphs = graphs[_chosen(Specimens(wording, graphs))]
        self._shown = Specimens(wording, self.graphs)
        self._weights = self._importances(wording.recipe, self._shown.run)
        weights = abs(self._weights)
        self.exhibits = [
            self._exhibit(each, weights[[each]].toarray()[0]) for each in range(len(self.graphs))
        ]

    def examples(self) -> list[dict[str, Any]]:
        graphs, found = self.graphs, []
        kinds = next((each for each in graphs.columns if each.categories), None)
        short = short_labels(graphs.ids.tolist())
        for position, (sketch, note) in enumerate(self.exhibits):
            found.append(
                {
                    "id": printable(str(graphs.ids[position])),
                    "short": short[position],
                    "label": None if graphs.labels[position] == UNLABELLED else int(graphs.labels[position]),
                    "nodes": [printable(str(each)) for each in graphs.node_ids[sketch.nodes].tolist()],
                    "kinds": kinds and [*map(printable, kinds.take(sketch.nodes).names("?"))],
                    "points": sketch.points.round(1).tolist(),
                    "radius": sketch.radius,
                    "edges": sketch.edges.T.tolist(),
                    "directed": sketch.directed,
                    "ink": sketch.ink
                    and {"url": sketch.ink.url, "width": sketch.ink.width, "height": sketch.ink.height},
                    "note": note,
                }
            )
        return found

    def results(self, recipe: Recipe) -> list[dict[str, Any]]:
        """Per example: its rule, and for each node its leaf in every layer and its importance."""
        run = Run(recipe.encoding, recipe.trees, self.graphs)
        leaves = [route(each.tree, self.graphs.n_nodes, run.asker(n)) for n, each in enumerate(recipe.layers)]
        labels = recipe.labels_of(fired := run.fired())
        is_delivered = recipe.trees == self._shown.wording.recipe.trees
        weights = self._weights if is_delivered else self._importances(recipe, run)
        return [
            {
                "rule": int(fired[position]),
                "label": int(labels[position]),
                "leaves": [each[sketch.nodes].tolist() for each in leaves],
                "importance": weights[[position]].toarray()[0, sketch.nodes].round(4).tolist(),
            }
            for position, (sketch, _) in enumerate(self.exhibits)
        ]

    def _importances(self, recipe: Recipe, run: Run) -> Any:
        return Importances(run, recipe.labels_of(run.fired())).scores(np.arange(len(self.graphs))).nodes

    def _exhibit(self, position: int, weights: Array) -> Exhibit:
        """In a node task, the node itself comes first."""
        shown, targets = self._shown, self.graphs.targets
        if targets is None:
            whole = np.flatnonzero(self.graphs.node_graph == position)
            if sketch := shown.molecule(position):
                return Exhibit(sketch, "")
            if len(whole) <= MOST_NODES and shown.arrows[whole].nnz <= MOST_EDGES:
                return Exhibit(sketch_graph(shown.arrows, whole, self.graphs.directed), "")
            centre, rooms = whole[weights[whole].argmax()], ROOMS
        else:
            centre, rooms = targets[position], ROOMS[: max(shown.wording.recipe.depth, 1)]
            whole = nearby(shown.links, centre, [self.graphs.n_nodes] * len(rooms), np.zeros_like)
        nodes = nearby(shown.links, centre, rooms, lambda ring: -weights[ring])
        around = "" if targets is None else f" within {counted(len(rooms), 'step')}"
        note = f"Shown: {len(nodes):,} of the {len(whole):,} nodes{around}, the most important first."
        return Exhibit(
            sketch_graph(shown.arrows, nodes, self.graphs.directed), note * (len(nodes) < len(whole))
        )


def _chosen(pool: Specimens) -> list[int]:
    """Right and wrong ones of each class, under as many rules as possible; then some for the rare states."""
    graphs, fired = pool.graphs, pool.run.fired()
    if graphs.targets is None:
        edges = np.bincount(graphs.node_graph[graphs.edges[0]], minlength=len(graphs))
        is_awkward = (pool.sizes > MOST_NODES) | (edges > MOST_EDGES)
        order = np.lexsort((np.abs(pool.sizes - min(np.median(pool.sizes), MOST_NODES / 4)), is_awkward))
        order = order[pool.sizes[order] > 0]
    else:
        order = np.random.default_rng(0).permutation(len(graphs))
    is_right = pool.wording.recipe.labels_of(fired) == graphs.labels
    groups = (
        _by_turns(order[(graphs.labels[order] == label) & (is_right[order] == right)], fired)
        for right in (True, False)
        for label in np.unique(graphs.labels)
    )
    chosen = _interleaved(groups)[:EXAMPLES]
    for has_state in _holders(pool):
        if len(chosen) < EXAMPLES + MOST_ADDED and not has_state[chosen].any():
            chosen += order[has_state[order]][:1].tolist()
    return sorted(chosen, key=lambda each: graphs.labels[each])


def _by_turns(instances: Array, fired: Array) -> list[int]:
    """The first under each rule, from the commonest rule down, then the second under each, and so on."""
    rules, counts = np.unique(fired[instances], return_counts=True)
    queues = (
        instances[fired[instances] == rule][:EXAMPLES].tolist()
        for rule in rules[np.argsort(-counts, kind="stable")]
    )
    return _interleaved(queues)


def _interleaved(queues: Iterable[list[int]]) -> list[int]:
    return [each for turn in zip_longest(*queues) for each in turn if each is not None]


def _holders(pool: Specimens) -> Iterator[Array]:
    """For each state, which instances have a node in it."""
    for states in pool.run.states:
        for state in np.unique(states):
            yield pool.graphs.readout @ (states == state).astype(np.int32) > 0
