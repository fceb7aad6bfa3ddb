"""The dish GNN, computed once per colour.

Hidden values and logits are stored as channels x colours: with so few channels, torch reduces over the
first axis many times faster than over the last.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from graphchef.dish.inputs import Inputs
from graphchef.dish.operations import activate, choose, normalise

WIDTH = 16


@dataclass(frozen=True)
class Shape:
    """`states` has the encoder's number of states, then each layer's."""

    states: tuple[int, ...]
    features: int
    blocks: int  # own state, then a block of counts per relation
    classes: int
    direct: bool  # the first states are the distinct feature rows, not learnt
    log_counts: bool

    @property
    def depth(self) -> int:
        return len(self.states) - 1


class Output(NamedTuple):
    logits: Tensor  # instances x classes
    states: list[Tensor]  # per layer: colours x states, one-hot


class Update(nn.Module):
    """Linear, batch norm, ReLU, Linear. A row's weight in the batch norm is its number of training nodes."""

    mean: Tensor
    variance: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, WIDTH, bias=False)  # batch norm would cancel a bias
        self.scale = nn.Parameter(torch.ones(WIDTH))
        self.shift = nn.Parameter(torch.zeros(WIDTH))
        self.second = nn.Linear(WIDTH, outputs)
        self.register_buffer("mean", torch.zeros(WIDTH))
        self.register_buffer("variance", torch.ones(WIDTH))

    def forward(self, rows: Tensor, weights: Tensor) -> Tensor:
        """Training mode measures the statistics and keeps them; evaluation uses the last ones kept."""
        hidden = self.first.weight @ rows.T
        if self.training:
            shares = weights / weights.sum().clamp(min=1)
            active, self.mean, self.variance = normalise(hidden, shares, self.scale, self.shift)
        else:
            active = activate(hidden - self.mean[:, None], self.variance, self.scale, self.shift)
        return torch.addmm(self.second.bias[:, None], self.second.weight, active)


class Nearest(nn.Module):
    """An encoder with nothing to learn: each state is one feature row, and a node takes the nearest."""

    rows: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("rows", torch.zeros(outputs, inputs))

    def forward(self, features: Tensor, weights: Tensor) -> Tensor:
        return -torch.cdist(self.rows, features, p=1)


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.encoder = (Nearest if shape.direct else Update)(shape.features, shape.states[0])
        self.layers = nn.ModuleList(
            Update(shape.blocks * before, after)
            for before, after in zip(shape.states, shape.states[1:], strict=False)
        )
        self.decoder = Update(sum(shape.states), shape.classes)

    def forward(self, inputs: Inputs, trains: Tensor, noise: float = 0.0) -> Output:
        """`trains` is 1 for each training instance and 0 for the others."""
        logits = self.encoder(inputs.features, inputs.covers[0])
        states = [choose(logits, 0.0 if self.shape.direct else noise)]
        for layer, sees, cover in zip(self.layers, inputs.sees, inputs.covers[1:], strict=False):
            counts = sees(states[-1]).view(len(cover), self.shape.blocks * states[-1].shape[1])
            states.append(choose(layer(self._scaled(counts), cover), noise))
        pooled = torch.cat([pool(each) for pool, each in zip(inputs.pools, states, strict=False)], dim=1)
        return Output(self.decoder(self._scaled(pooled), trains).T, states)

    def _scaled(self, counts: Tensor) -> Tensor:
        return (counts + 1).log() if self.shape.log_counts else counts
