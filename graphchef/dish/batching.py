"""Dividing the training data: many graphs into batches, and one large graph into parts."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from graphchef.arrays import Array
from graphchef.colours import Colours
from graphchef.dish.parts import InParts, Part
from graphchef.examples import Examples
from graphchef.scaling import Scaling
from graphchef.settings import Settings

# Past this many colours a step is slow enough that several smaller ones an epoch arrive sooner.
MANY_COLOURS, FEWEST_GRAPHS, MOST_BATCHES = 30_000, 128, 16
MANY_NODE_COLOURS = 10_000  # in the last round: past this, the graph of a node task is trained in parts


def graph_batches(
    examples: Examples, depth: int, settings: Settings, rng: np.random.Generator
) -> Iterator[Colours]:
    """Training batches, drawn once and used every epoch; none if all the colours serve as one."""
    n_batches = _count_batches(examples, depth, settings)
    if n_batches > 1 or not settings.compress:
        for chosen in np.array_split(rng.permutation(examples.train), n_batches):
            yield Colours(examples.graphs[chosen], examples.encoding, compress=settings.compress)


def _count_batches(examples: Examples, depth: int, settings: Settings) -> int:
    if examples.graphs.task == "node":  # its instances share their neighbourhoods
        return 1
    if settings.batch_size:
        return -(-len(examples.train) // settings.batch_size)
    if sum(len(examples.colours[number]) for number in range(depth + 1)) <= MANY_COLOURS:
        return 1
    return min(max(len(examples.train) // FEWEST_GRAPHS, 1), MOST_BATCHES)


def count_parts(examples: Examples, depth: int, settings: Settings) -> int:
    if examples.graphs.task == "graph" or settings.batch_size:
        return 1
    if len(examples.colours[depth]) <= MANY_NODE_COLOURS:
        return 1
    return min(len(examples.train) // FEWEST_GRAPHS, MOST_BATCHES)


def node_parts(
    trainer: InParts, examples: Examples, scaling: Scaling, n_parts: int, rng: np.random.Generator
) -> list[Part]:
    """At random, but each with its share of the training instances."""
    graphs = examples.graphs
    trains = graphs.readout[examples.train].sum(axis=0) > 0
    order = np.lexsort([rng.random(graphs.n_nodes), trains])
    nodes = Colours(graphs, examples.encoding, examples.colours.training, compress=False)
    weights = loss_shares(examples, graphs.labels, examples.train)
    return trainer.parts(nodes, scaling, weights, [order[first::n_parts] for first in range(n_parts)])


def loss_shares(examples: Examples, labels: Array, chosen: Array | slice) -> Array:
    shares = np.zeros(len(labels))
    shares[chosen] = examples.class_weights[labels[chosen]]
    return np.asarray(shares / shares.sum())
