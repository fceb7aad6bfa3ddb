"""Training the black-box networks, by sparse products on batches that are drawn once."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from graphchef import progress
from graphchef.arrays import Array, Sparse
from graphchef.colours import Colours
from graphchef.data.encoding import Encoding
from graphchef.data.graphs import Graphs, Task
from graphchef.dish.dish import one_thread
from graphchef.dish.inputs import Counter
from graphchef.dish.training import usable_device
from graphchef.scaling import Scaling
from graphchef_baselines.fold import Fold

BATCH_SIZE = 128
SOLVED = 1e-3  # a validation loss below which a gain earns no more patience, since it falls for ever


class Schedule(NamedTuple):
    learning_rate: float
    epochs: int
    patience: int


class Batch(NamedTuple):
    x: Tensor
    neighbours: Counter  # sums each node's messages
    readout: Counter  # sums each instance's nodes
    node_graph: Tensor
    labels: Tensor


class Network(nn.Module):
    """An ordinary PyG model, which can also run on a `Batch`."""

    def on_batch(self, batch: Batch) -> Tensor:
        """`forward` for the batch's instances, by sparse products, which need no row per edge."""
        raise NotImplementedError

    def weighted(self, senders: Sparse) -> Sparse:
        """The matrix that sums a node's messages, given the one that counts the edges."""
        return senders


@dataclass(frozen=True, eq=False)
class Trained:
    """A network on the CPU in evaluation mode, with what turns `Graphs` into its input."""

    network: Network
    encoding: Encoding
    scaling: Scaling
    classes: tuple[str, ...]
    validation_loss: float = np.inf

    def features(self, graphs: Graphs) -> Tensor:
        scaled = self.scaling.apply(Colours(graphs, self.encoding, compress=False))
        return torch.as_tensor(scaled).to(next(self.network.parameters())).contiguous()

    def inputs(self, graphs: Graphs) -> tuple[Tensor, Tensor, Tensor]:
        """The `x`, `edge_index` and `batch` that `network` takes, with the nodes in their own order."""
        senders = _senders(graphs).tocoo()
        edge_index = torch.as_tensor(
            np.repeat([senders.col, senders.row], senders.data, axis=1), dtype=torch.int64
        )
        return self.features(graphs), edge_index, torch.tensor(graphs.node_graph, dtype=torch.int64)

    def batch(self, graphs: Graphs) -> Batch:
        x = self.features(graphs)
        numbers = (
            torch.tensor(each, dtype=torch.int64, device=x.device)
            for each in (graphs.node_graph, graphs.labels)
        )
        return Batch(
            x, Counter(self.network.weighted(_senders(graphs)), x), Counter(graphs.readout, x), *numbers
        )

    def predict_proba(self, graphs: Graphs) -> Array:
        """Instances x `classes`."""
        with torch.no_grad(), one_thread():
            return self.network.on_batch(self.batch(graphs)).double().softmax(dim=1).numpy()


def _senders(graphs: Graphs) -> Sparse:
    """Nodes x nodes: how many edges lead from the column to the row. In PyG, parallel edges count too."""
    sources, sinks = graphs.edges
    ones = np.ones(len(sources), np.int32)
    one_way = sparse.csr_array((ones, (sinks, sources)), shape=(graphs.n_nodes,) * 2)
    return one_way if graphs.directed else (one_way + one_way.T).tocsr()


def untrained(make: Callable[[int, int, Task], Network], fold: Fold, seed: int) -> Trained:
    """`make` takes the numbers of features and classes, and the task."""
    colours = Colours(fold.graphs[fold.train], fold.encoding)
    scaling, classes = Scaling.fit(colours), fold.graphs.classes
    with torch.random.fork_rng([]):  # the first weights are drawn on the CPU whatever the device
        torch.default_generator.manual_seed(seed)
        network = make(scaling.apply(colours).shape[1], len(classes), fold.graphs.task)
    return Trained(network.eval(), fold.encoding, scaling, classes)


def train(model: Trained, fold: Fold, schedule: Schedule) -> Trained:
    """Return the model as it was at its best validation loss."""
    rng, network = np.random.default_rng(fold.seed), model.network.to(usable_device(fold.device))
    # Nodes share their neighbourhoods, so they train all at once.
    n_batches = -(-len(fold.train) // BATCH_SIZE) if fold.graphs.task == "graph" else 1
    with one_thread(), torch.enable_grad():
        parts = (*np.array_split(rng.permutation(fold.train), n_batches), fold.validation)
        *batches, validation = (model.batch(fold.graphs[chosen]) for chosen in parts)
        weights = torch.as_tensor(fold.class_weights).to(validation.x)
        loss = _descend(network, batches, validation, weights, schedule, rng)
    return Trained(network.cpu().eval(), model.encoding, model.scaling, model.classes, loss)


def _descend(
    network: Network,
    batches: list[Batch],
    validation: Batch,
    weights: Tensor,
    schedule: Schedule,
    rng: np.random.Generator,
) -> float:
    """Leaves the best weights in `network`, and returns their validation loss."""

    def loss_on(batch: Batch) -> Tensor:
        return nn.functional.cross_entropy(network.on_batch(batch), batch.labels, weights)

    optimiser = torch.optim.Adam(network.parameters(), lr=schedule.learning_rate, fused=True)
    best_loss, last_gain, best_weights = np.inf, 0, copy.deepcopy(network.state_dict())
    with progress.bar(f"Training the {type(network).__name__}", schedule.epochs) as advance:
        for epoch in range(1, schedule.epochs + 1):
            network.train()
            for index in rng.permutation(len(batches)):
                optimiser.zero_grad()
                torch.autograd.backward(loss_on(batches[index]))
                optimiser.step()
            network.eval()
            with torch.no_grad():
                loss = float(loss_on(validation))
            advance(1)
            if loss < best_loss:
                last_gain = epoch if best_loss > SOLVED else last_gain
                best_loss, best_weights = loss, copy.deepcopy(network.state_dict())
            if epoch - last_gain >= schedule.patience:
                break
    network.load_state_dict(best_weights)
    return best_loss
