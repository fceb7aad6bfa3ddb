"""Training one dish GNN of a given shape, with early stopping."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any, Protocol, TypeVar

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from graphchef import progress
from graphchef.arrays import Array
from graphchef.colours import Colours
from graphchef.dish.autograd import Autograd
from graphchef.dish.dish import Dish, one_thread
from graphchef.dish.fused import Fused
from graphchef.dish.network import Nearest, Network, Shape
from graphchef.dish.parts import InParts, Part
from graphchef.errors import GraphChefError
from graphchef.examples import Examples
from graphchef.scaling import Scaling
from graphchef.settings import MAX_STATES, Settings

CHECK_EVERY = 5  # full-batch steps between looks at the validation loss
LEAST_GAIN = 1e-3  # in validation loss, to count as better
SOLVED = 0.01  # a validation loss that leaves nothing to learn
FEW_KINDS = 24
# Past this many colours a step is slow enough that several smaller ones an epoch arrive sooner.
MANY_COLOURS, FEWEST_GRAPHS, MOST_BATCHES = 30_000, 128, 16
MANY_NODE_COLOURS = 10_000  # in the last round: past this, the graph of a node task is trained in parts
B = TypeVar("B")


class Trainer(Protocol[B]):
    def batch(self, colours: Colours, scaling: Scaling, weights: Array) -> B: ...

    def losses(self, batch: B) -> Array: ...

    def step(self, batch: B) -> None: ...


def train_dish(examples: Examples, layers: int, states: int, settings: Settings, attempt: int = 0) -> Dish:
    """Return the network as it was at its best validation loss. Each `attempt` starts from other weights."""
    device = usable_device(settings.device)
    seed = int(np.random.SeedSequence([settings.seed, attempt, layers, states]).generate_state(1)[0])
    gpus = [] if device.type == "cpu" else [device]
    with (
        one_thread(),
        threadpool_limits(1),
        torch.random.fork_rng(gpus, device_type=device.type if gpus else "cuda"),
    ):
        torch.manual_seed(seed)
        scaling = Scaling.fit(examples.colours)
        network = _new_network(examples, scaling, layers, states, settings).to(device)
        rng, rate, noise = np.random.default_rng(seed), settings.learning_rate, settings.noise
        on_cpu = InParts if _count_parts(examples, layers, settings) > 1 else Fused
        trainer = Autograd(network, rate, noise) if gpus else on_cpu(network, rate, noise, rng)
        epochs, loss = _descend(network, trainer, examples, scaling, settings, rng)
    return Dish(network.cpu().eval(), scaling, examples.encoding, examples.graphs.classes, epochs, loss)


def usable_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.ones(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        raise GraphChefError(f"PyTorch cannot use the device {name!r} here. Use --device cpu.") from error
    return device


def _new_network(
    examples: Examples, scaling: Scaling, layers: int, states: int, settings: Settings
) -> Network:
    """Where nodes are of few kinds, such as atoms, the kinds are the first states."""
    colours = examples.colours
    kinds = scaling.apply(colours)[colours[0].cover > 0]
    most = settings.states or min(max(FEW_KINDS, 2 * len(examples.graphs.classes)), MAX_STATES)
    direct = not settings.learn_encoder and 0 < len(kinds) <= most
    shape = Shape(
        states=(len(kinds) if direct else states, *[states] * layers),
        features=kinds.shape[1],
        blocks=colours.blocks,
        classes=len(examples.graphs.classes),
        direct=direct,
        log_counts=settings.log_counts,
    )
    network = Network(shape)
    if isinstance(network.encoder, Nearest):
        network.encoder.rows.copy_(torch.as_tensor(kinds))
    return network


def _descend(
    network: Network,
    trainer: Trainer[Any],
    examples: Examples,
    scaling: Scaling,
    settings: Settings,
    rng: np.random.Generator,
) -> tuple[int, float]:
    """Leaves the best weights in `network`. Returns the epochs run and the best validation loss."""

    def batch_of(colours: Colours, train: Array | slice) -> Any:
        return trainer.batch(colours, scaling, _shares(examples, colours.graphs.labels, train))

    whole, depth = batch_of(examples.colours, examples.train), network.shape.depth
    if isinstance(trainer, InParts):
        batches: list[Any] = _parts(trainer, examples, scaling, _count_parts(examples, depth, settings), rng)
    else:
        batches = [batch_of(each, slice(None)) for each in _batches(examples, depth, settings, rng)] or [
            whole
        ]
    stopping = _shares(examples, examples.graphs.labels, examples.stopping)
    check_every = CHECK_EVERY if len(batches) == 1 else 1
    # Batches that the settings did not ask for make each epoch worth several.
    patience = settings.patience / (1 if settings.batch_size else max(len(batches) / 2, 1))
    best_loss, best_epoch, best_weights = np.inf, 0, copy.deepcopy(network.state_dict())
    with progress.bar(f"Training at depth {depth}", settings.epochs) as advance:
        for epoch in range(1, settings.epochs + 1):
            for index in rng.permutation(len(batches)):
                trainer.step(batches[index])
            advance(1)
            if epoch % check_every and epoch < settings.epochs:
                continue
            loss = float(trainer.losses(whole) @ stopping)
            if loss < best_loss - LEAST_GAIN:
                best_loss, best_epoch, best_weights = loss, epoch, copy.deepcopy(network.state_dict())
            if epoch - best_epoch >= patience or best_loss < SOLVED:
                break
    network.load_state_dict(best_weights)
    return epoch, best_loss


def _batches(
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


def _count_parts(examples: Examples, depth: int, settings: Settings) -> int:
    if examples.graphs.task == "graph" or settings.batch_size:
        return 1
    if len(examples.colours[depth]) <= MANY_NODE_COLOURS:
        return 1
    return min(len(examples.train) // FEWEST_GRAPHS, MOST_BATCHES)


def _parts(
    trainer: InParts, examples: Examples, scaling: Scaling, n_parts: int, rng: np.random.Generator
) -> list[Part]:
    """At random, but each with its share of the training instances."""
    graphs = examples.graphs
    trains = graphs.readout[examples.train].sum(axis=0) > 0
    order = np.lexsort([rng.random(graphs.n_nodes), trains])
    nodes = Colours(graphs, examples.encoding, examples.colours.training, compress=False)
    weights = _shares(examples, graphs.labels, examples.train)
    return trainer.parts(nodes, scaling, weights, [order[first::n_parts] for first in range(n_parts)])


def _shares(examples: Examples, labels: Array, chosen: Array | slice) -> Array:
    shares = np.zeros(len(labels))
    shares[chosen] = examples.class_weights[labels[chosen]]
    return np.asarray(shares / shares.sum())
