"""The black box of the GraphChef paper: a GIN (Xu, Hu, Leskovec and Jegelka, ICLR 2019).

A layer computes `h[v] = ReLU(update(h[v] + sum of h[u] over the edges u -> v))`. So messages follow directed
edges one way only, as they do in PyG, and edge types are ignored.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch_geometric.nn import GINConv, global_add_pool

from graphchef.data.graphs import Task
from graphchef_baselines.fold import Fold, Prediction
from graphchef_baselines.training import Batch, Network, Schedule, Trained, train, untrained

LAYERS, WIDTH = 5, 16
LEARNING_RATE, EPOCHS, PATIENCE = 0.01, 1500, 100


class GIN(Network):
    """Its decoder sees the input and every layer, summed over a graph's nodes."""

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
        layers = [batch.x]
        for conv in self.convs:
            layers.append(conv.get_submodule("nn")(layers[-1] + batch.neighbours(layers[-1])).relu())
        logits: Tensor = self.decoder(torch.cat([batch.readout(layer) for layer in layers], dim=1))
        return logits


def predict_gin(fold: Fold) -> Prediction:
    return Prediction(train_gin(fold).predict_proba(fold.graphs[fold.test]), layers=LAYERS)


def train_gin(fold: Fold) -> Trained:
    return train(untrained(GIN, fold, fold.seed), fold, Schedule(LEARNING_RATE, EPOCHS, PATIENCE))


def _update(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, WIDTH), nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Linear(WIDTH, outputs)
    )
