"""Training one dish GNN of a given shape, with early stopping."""

from __future__ import annotations

import copy
from typing import Any, Protocol, TypeVar

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from graphchef import progress
from graphchef.arrays import Array
from graphchef.colours import Colours
from graphchef.dish.autograd import Autograd
from graphchef.dish.batching import count_parts, graph_batches, loss_shares, node_parts
from graphchef.dish.dish import Dish, one_thread
from graphchef.dish.fused import Fused
from graphchef.dish.network import Nearest, Network, Shape
from graphchef.dish.parts import InParts
from graphchef.errors import GraphChefError
from graphchef.examples import Examples
from graphchef.scaling import Scaling
from graphchef.settings import MAX_STATES, Settings

CHECK_EVERY = 5  # full-batch steps between looks at the validation loss
LEAST_GAIN = 1e-3  # in validation loss, to count as better
SOLVED = 0.01  # a validation loss that leaves nothing to learn
FEW_KINDS = 24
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
        on_cpu = InParts if count_parts(examples, layers, settings) > 1 else Fused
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
        return trainer.batch(colours, scaling, loss_shares(examples, colours.graphs.labels, train))

    whole, depth = batch_of(examples.colours, examples.train), network.shape.depth
    if isinstance(trainer, InParts):
        n_parts = count_parts(examples, depth, settings)
        batches: list[Any] = node_parts(trainer, examples, scaling, n_parts, rng)
    else:
        drawn = graph_batches(examples, depth, settings, rng)
        batches = [batch_of(each, slice(None)) for each in drawn] or [whole]
    stopping = loss_shares(examples, examples.graphs.labels, examples.stopping)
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
