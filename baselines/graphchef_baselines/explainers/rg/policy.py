"""The policy that grows a subgraph, and decides when to stop."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter, softmax

from graphchef.arrays import Array, Sparse
from graphchef_baselines.explainers.rg.states import NONE, States, states_of

WIDTH = 64
BARRED = -1e9  # the logit of an action that is not on offer
AT_ONCE = 512  # states in one pass


class Choices(NamedTuple):
    """For the rows of some `States`. STOP takes the place of each seed, and other members are barred."""

    logits: Tensor
    owner: Tensor
    actions: Array


class Policy(nn.Module):
    """APPNP and an MLP give each node a state, and STOP their mean by attention. One vector scores all."""

    def __init__(self, attributes: int) -> None:
        super().__init__()
        self.of_attributes, self.of_signals = nn.Linear(attributes, WIDTH), nn.Linear(2, WIDTH, bias=False)
        self.network = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 2))

    def forward(self, fixed: Tensor, states: States) -> Choices:
        """`fixed` is `of_attributes` of every node. APPNP is linear, so it may precede the first layer."""
        nodes, starts, owner = (
            torch.as_tensor(each, device=fixed.device)
            for each in (
                states.nodes,
                states.starts[:-1],
                np.repeat(np.arange(len(states.starts) - 1), np.diff(states.starts)),
            )
        )
        signals = torch.as_tensor(states.signals).to(fixed)
        scores, attention = self.network(
            torch.addmm(fixed.index_select(0, nodes), signals, self.of_signals.weight.T)
        ).T
        stop = scatter(softmax(attention, owner, num_nodes=len(starts)) * scores, owner, dim_size=len(starts))
        logits = scores.masked_fill(torch.as_tensor(states.is_member, device=fixed.device), BARRED).index_put(
            (starts,), stop
        )
        return Choices(logits, owner, np.where(states.is_member, NONE, states.nodes))

    def grow(
        self,
        links: Sparse,
        fixed: Tensor,
        trails: Array,
        rng: np.random.Generator | None,
        within: Array | None = None,
    ) -> Array:
        """Carry each trail on until STOP: by sampling or, without `rng`, by the best action.

        With `within`, a trail takes only the nodes of its row there, and all of them; sampling is then
        uniform.
        """
        trails = trails.copy()
        active = np.flatnonzero(trails[:, -1] == NONE)
        while len(active):
            chunks = np.array_split(active, -(-len(active) // AT_ONCE))
            actions = np.concatenate(
                [
                    self._act(links, fixed, trails[each], rng, None if within is None else within[each])
                    for each in chunks
                ]
            )
            trails[active, (trails[active] != NONE).sum(axis=1)] = actions
            active = active[(actions != NONE) & (trails[active, -1] == NONE)]
        return trails

    def log_likelihoods(
        self, links: Sparse, fixed: Tensor, trails: Array, actions: Array
    ) -> tuple[Tensor, Tensor]:
        """Of taking each action after its trail, and the mean over all the actions that were on offer."""
        states = states_of(links, trails)
        logits, owner, offered = self(fixed, states)
        shifted = logits - scatter(logits.detach(), owner, reduce="max")[owner]
        logs = shifted - scatter(shifted.exp(), owner).log()[owner]
        is_taken = offered == actions[owner.cpu().numpy()]
        rows = np.minimum.reduceat(
            np.where(is_taken, np.arange(len(offered)), len(offered)), states.starts[:-1]
        )
        return logs[torch.as_tensor(rows)], scatter(
            logs[logits > BARRED], owner[logits > BARRED], reduce="mean"
        )

    def _act(
        self,
        links: Sparse,
        fixed: Tensor,
        trails: Array,
        rng: np.random.Generator | None,
        within: Array | None,
    ) -> Array:
        states = states_of(links, trails)
        with torch.no_grad():
            logits, owners, offered = self(fixed, states)
        values, owner = logits.cpu().numpy().astype(float), owners.cpu().numpy()
        if within is not None:
            is_wanted = (within[owner] == offered[:, None]).any(axis=1)
            values = np.where(offered == NONE, -1e6, np.where(is_wanted, values * (rng is None), -np.inf))
        if rng is not None:
            values += rng.gumbel(size=len(values))
        best = np.maximum.reduceat(values, states.starts[:-1])
        rows = np.where(values == best[owner], np.arange(len(values)), len(values))
        return np.asarray(offered[np.minimum.reduceat(rows, states.starts[:-1])])


def started(seeds: Array, most: int) -> Array:
    """Trails that hold only their seeds."""
    return np.column_stack([seeds, np.full((len(seeds), most - 1), NONE)])


def decisions_in(trails: Array) -> tuple[Array, Array, Array]:
    """For every choice that was made, STOP included: its trail's row, the trail before it, and the action."""
    rows, sizes = np.nonzero(trails[:, :-1] != NONE)
    before = np.where(np.arange(trails.shape[1]) <= sizes[:, None], trails[rows], NONE)
    return rows, before, trails[rows, sizes + 1]
