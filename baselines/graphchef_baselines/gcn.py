"""The model of the explainers' papers: a GCN (Kipf and Welling, ICLR 2017) of three layers and width 20.

Each layer is scaled to unit length before its ReLU. A node is classified from all three layers, and a graph
from the maximum and the mean of the last.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch_geometric.nn import GCNConv, global_max_pool, global_mean_pool
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import add_remaining_self_loops

from graphchef.arrays import Sparse
from graphchef.data.graphs import Task
from graphchef_baselines.fold import Fold
from graphchef_baselines.training import Batch, Network, Schedule, Trained, train, untrained

LAYERS, WIDTH = 3, 20
SCHEDULES = {"node": Schedule(0.01, 3000, 500), "graph": Schedule(0.005, 400, 60)}
ATTEMPTS, GOOD_ENOUGH = 3, 0.1  # on graphs without features, some first weights never get anywhere
# Nodes times epochs, over all attempts: a few minutes. Ten edges take about as long as a node.
MOST_WORK, LEAST_EPOCHS = 3e8, 50


class GCN(Network):
    def __init__(self, features: int, classes: int, task: Task) -> None:
        super().__init__()
        self.task = task
        self.convs = nn.ModuleList(GCNConv(size, WIDTH, normalize=False) for size in (features, WIDTH, WIDTH))
        self.decoder = nn.Linear(WIDTH * (LAYERS if task == "node" else 2), classes)
        for name, values in self.convs.named_parameters():
            if name.endswith("bias"):  # with none, scaling to unit length makes all featureless nodes equal
                nn.init.normal_(values, std=0.3)

    def forward(
        self, x: Tensor, edge_index: Tensor, batch: Tensor | None = None, edge_weight: Tensor | None = None
    ) -> Tensor:
        """Logits: a row per graph, or per node in a node task. An edge of weight 0 is as good as deleted."""
        return self._decode(self.embeddings(x, edge_index, edge_weight=edge_weight), batch)

    def embeddings(
        self, x: Tensor, edge_index: Tensor, batch: Tensor | None = None, edge_weight: Tensor | None = None
    ) -> Tensor:
        """Per node, what the decoder reads."""
        edges, layers = self._edges(x, edge_index, edge_weight), [x]
        for conv in self.convs:
            layers.append(_activated(conv(layers[-1], *edges)))
        return self._seen(layers)

    def on_batch(self, batch: Batch) -> Tensor:
        layers = [batch.x]
        for conv in self.convs:
            messages = conv.get_submodule("lin")(layers[-1])
            layers.append(_activated(batch.neighbours(messages) + conv.get_parameter("bias")))
        if self.task == "node":
            return self._decode(batch.readout(self._seen(layers)), None)
        return self._decode(layers[-1], batch.node_graph, len(batch.labels))

    def weighted(self, senders: Sparse) -> Sparse:
        looped = senders + sparse.eye_array(senders.shape[0])
        scale = looped.sum(axis=1) ** -0.5
        return (looped * scale[:, None] * scale).tocsr().astype(np.float32)

    def _edges(self, x: Tensor, edge_index: Tensor, weights: Tensor | None) -> Any:
        return gcn_norm(edge_index, weights, len(x), dtype=x.dtype)

    def _seen(self, layers: list[Tensor]) -> Tensor:
        return torch.cat(layers[1:], dim=1) if self.task == "node" else layers[-1]

    def _decode(self, seen: Tensor, batch: Tensor | None, size: int | None = None) -> Tensor:
        if self.task == "graph":
            seen = torch.cat([global_max_pool(seen, batch, size), global_mean_pool(seen, batch, size)], dim=1)
        logits: Tensor = self.decoder(seen)
        return logits


class SumGCN(GCN):
    """Without dividing by degrees, which on a regular graph leaves every node as if it were alone."""

    def weighted(self, senders: Sparse) -> Sparse:
        return (senders + sparse.eye_array(senders.shape[0])).tocsr()

    def _edges(self, x: Tensor, edge_index: Tensor, weights: Tensor | None) -> Any:
        return add_remaining_self_loops(edge_index, weights, 1.0, len(x))


def train_gcn(fold: Fold, kind: type[GCN] = GCN) -> Trained:
    """Without features, the best of a few attempts by validation loss. Large data gets fewer epochs."""
    graphs, schedule = fold.graphs, SCHEDULES[fold.graphs.task]
    affordable = max(int(MOST_WORK / (graphs.n_nodes + 2 * graphs.edges.shape[1] / 10)), LEAST_EPOCHS)
    schedule = schedule._replace(epochs=min(schedule.epochs, affordable))
    attempts: list[Trained] = []
    for attempt in range(1 if fold.encoding.features else min(ATTEMPTS, affordable // schedule.epochs)):
        attempts.append(train(untrained(kind, fold, fold.seed + attempt), fold, schedule))
        if attempts[-1].validation_loss < GOOD_ENOUGH:
            break
    return min(attempts, key=lambda each: each.validation_loss)


def _activated(values: Tensor) -> Tensor:
    return nn.functional.normalize(values, dim=1).relu()
