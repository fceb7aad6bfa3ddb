"""The black box of the GraphChef paper: a GIN (Xu, Hu, Leskovec and Jegelka, ICLR 2019).

A layer computes `h[v] = ReLU(update(h[v] + sum of h[u] over the edges u -> v))`. So messages follow directed
edges one way only, as they do in PyG, and edge types are ignored.
"""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GINConv, global_add_pool

from graphchef import progress
from graphchef.arrays import Array, Sparse
from graphchef.colours import Colours
from graphchef.data.encoding import Encoding, Relation
from graphchef.data.graphs import Graphs, Task
from graphchef.dish.dish import one_thread
from graphchef.dish.inputs import Counter
from graphchef.dish.training import usable_device
from graphchef.scaling import Scaling
from graphchef_baselines.fold import Fold, Prediction

LAYERS, WIDTH = 5, 16
LEARNING_RATE, BATCH_SIZE = 0.01, 128
EPOCHS, PATIENCE = 1500, 100
SOLVED = 1e-3  # a validation loss below which a gain earns no more patience, since it falls for ever


class Batch(NamedTuple):
    x: Tensor
    neighbours: Counter  # sums each node's messages
    readout: Counter  # sums each instance's nodes
    labels: Tensor


class GIN(nn.Module):
    """An ordinary PyG model. Its decoder sees the input and every layer, summed over a graph's nodes."""

    def __init__(self, features: int, classes: int, task: Task, layers: int = LAYERS) -> None:
        super().__init__()
        self.task = task
        sizes = [features, *[WIDTH] * layers]
        self.convs = nn.ModuleList(GINConv(_update(size, WIDTH)) for size in sizes[:-1])
        self.decoder = _update(sum(sizes), classes)

    def forward(self, x: Tensor, edge_index: Tensor, batch: Tensor | None = None) -> Tensor:
        """Logits: a row per graph, or per node in a node task. Without `batch`, all nodes are one graph."""
        layers = [x]
        for conv in self.convs:
            layers.append(conv(layers[-1], edge_index).relu())
        seen = torch.cat(layers, dim=1)
        logits: Tensor = self.decoder(global_add_pool(seen, batch) if self.task == "graph" else seen)
        return logits

    def on_batch(self, batch: Batch) -> Tensor:
        """`forward` for the batch's instances, by sparse products, which need no row per edge."""
        layers = [batch.x]
        for conv in self.convs:
            layers.append(conv.get_submodule("nn")(layers[-1] + batch.neighbours(layers[-1])).relu())
        logits: Tensor = self.decoder(torch.cat([batch.readout(layer) for layer in layers], dim=1))
        return logits


@dataclass(frozen=True, eq=False)
class TrainedGIN:
    """A GIN on the CPU in evaluation mode, with what turns `Graphs` into its input."""

    network: GIN
    encoding: Encoding
    scaling: Scaling
    classes: tuple[str, ...]
    epochs: int  # how many it ran for

    def inputs(self, graphs: Graphs) -> tuple[Tensor, Tensor, Tensor]:
        """The `x`, `edge_index` and `batch` that `network` takes, with the nodes in their own order."""
        x = _features(graphs, self.encoding, self.scaling, next(self.network.parameters()))
        targets, sources = _senders(graphs, self.encoding).nonzero()
        edge_index = torch.as_tensor(np.array([sources, targets]), dtype=torch.int64)
        return x, edge_index, torch.tensor(graphs.node_graph, dtype=torch.int64)

    def predict_proba(self, graphs: Graphs) -> Array:
        """Instances x `classes`."""
        with torch.no_grad(), one_thread():
            batch = _collate(graphs, self.encoding, self.scaling, next(self.network.parameters()))
            return self.network.on_batch(batch).double().softmax(dim=1).numpy()


def predict_gin(fold: Fold) -> Prediction:
    return Prediction(train_gin(fold).predict_proba(fold.graphs[fold.test]), layers=LAYERS)


def train_gin(fold: Fold) -> TrainedGIN:
    """Return the network as it was at its best validation loss."""
    device = usable_device(fold.device)
    training = fold.graphs[fold.train]
    colours = Colours(training, fold.encoding)
    scaling = Scaling.fit(colours)
    rng = np.random.default_rng(fold.seed)
    with one_thread(), torch.enable_grad(), torch.random.fork_rng([]):
        # Only the first weights are random, and they are drawn on the CPU whatever the device.
        torch.default_generator.manual_seed(fold.seed)
        network = GIN(scaling.apply(colours).shape[1], len(training.classes), training.task).to(device)
        like = next(network.parameters())
        # Nodes share their neighbourhoods, so they train all at once.
        n_batches = -(-len(training) // BATCH_SIZE) if training.task == "graph" else 1
        *batches, validation = (
            _collate(fold.graphs[chosen], fold.encoding, scaling, like)
            for chosen in (*np.array_split(rng.permutation(fold.train), n_batches), fold.validation)
        )
        epochs = _descend(network, batches, validation, torch.as_tensor(fold.class_weights).to(like), rng)
    return TrainedGIN(network.cpu().eval(), fold.encoding, scaling, training.classes, epochs)


def _descend(
    network: GIN, batches: list[Batch], validation: Batch, weights: Tensor, rng: np.random.Generator
) -> int:
    """Leaves the best weights in `network`, and returns the epochs run."""

    def loss_on(batch: Batch) -> Tensor:
        return nn.functional.cross_entropy(network.on_batch(batch), batch.labels, weights)

    optimiser = torch.optim.Adam(network.parameters(), lr=LEARNING_RATE, fused=True)
    best_loss, last_gain, best_weights = np.inf, 0, copy.deepcopy(network.state_dict())
    with progress.bar("Training the GIN", EPOCHS) as advance:
        for epoch in range(1, EPOCHS + 1):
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
            if epoch - last_gain >= PATIENCE:
                break
    network.load_state_dict(best_weights)
    return epoch


def _update(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, WIDTH), nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Linear(WIDTH, outputs)
    )


def _collate(graphs: Graphs, encoding: Encoding, scaling: Scaling, like: Tensor) -> Batch:
    return Batch(
        _features(graphs, encoding, scaling, like),
        Counter(_senders(graphs, encoding), like),
        Counter(graphs.readout, like),
        torch.tensor(graphs.labels, dtype=torch.int64, device=like.device),
    )


def _features(graphs: Graphs, encoding: Encoding, scaling: Scaling, like: Tensor) -> Tensor:
    scaled = scaling.apply(Colours(graphs, encoding, compress=False))
    return torch.as_tensor(scaled).to(like).contiguous()


def _senders(graphs: Graphs, encoding: Encoding) -> Sparse:
    return encoding.adjacency(graphs, Relation("in" if encoding.directed else None))
