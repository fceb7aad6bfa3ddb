"""Training steps by torch's autograd, for any device. On the CPU, `Fused` takes their place."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from graphchef.arrays import Array
from graphchef.colours import Colours
from graphchef.dish.inputs import Inputs
from graphchef.dish.network import Network
from graphchef.scaling import Scaling


class Tensors(NamedTuple):
    inputs: Inputs
    labels: Tensor
    weights: Tensor  # per instance: its share of the training loss


class Autograd:
    """Trains `network` in place, by Adam."""

    def __init__(self, network: Network, learning_rate: float, noise: float) -> None:
        self._network, self._noise = network, noise
        self._optimiser = torch.optim.Adam(network.parameters(), lr=learning_rate, fused=True)

    def batch(self, colours: Colours, scaling: Scaling, weights: Array) -> Tensors:
        like = next(self._network.parameters())
        labels = torch.as_tensor(colours.graphs.labels, dtype=torch.int64, device=like.device)
        return Tensors(
            Inputs(colours, self._network.shape.depth, scaling, like),
            labels,
            torch.as_tensor(weights).to(like),
        )

    def losses(self, batch: Tensors) -> Array:
        """Per instance, without noise. The batch norms keep the statistics that this measures."""
        with torch.no_grad():
            return self._losses(batch, 0.0).cpu().numpy()

    def step(self, batch: Tensors) -> None:
        self._optimiser.zero_grad()
        with torch.enable_grad():
            torch.autograd.backward(self._losses(batch, self._noise) @ batch.weights)
        self._optimiser.step()

    def _losses(self, batch: Tensors, noise: float) -> Tensor:
        logits = self._network(batch.inputs, (batch.weights > 0).to(batch.weights), noise).logits
        return torch.nn.functional.cross_entropy(logits.T[None], batch.labels[None], reduction="none")[0]
