"""The seed locator: where in a graph to start growing."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter, softmax

from graphchef.arrays import Array
from graphchef_baselines.explainers.rg.policy import WIDTH
from graphchef_baselines.explainers.rg.world import World

MOST_SEEDS = 24  # of one graph, whose rewards are compared


class Locator(nn.Module):
    """Three layers on the embeddings of the graph and of the node."""

    def __init__(self, embedding: int) -> None:
        super().__init__()
        self.network = nn.Sequential(
            nn.Linear(3 * embedding, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, 1),
        )

    def forward(self, world: World, nodes: Array) -> Tensor:
        owner, chosen = world.graph.tensor(world.owner), world.graph.tensor(nodes)
        pooled = [scatter(world.embeddings, owner, reduce=way)[owner[chosen]] for way in ("max", "mean")]
        scores: Tensor = self.network(torch.cat([*pooled, world.embeddings[chosen]], dim=1))
        return scores[:, 0]

    def seeds(self, world: World) -> Array:
        """Each graph's best node. One with no neighbours is a last resort, since nothing can grow from it."""
        with torch.no_grad():
            scores = self(world, np.arange(world.graph.n_nodes)).cpu().numpy()
        return np.lexsort((-scores, np.diff(world.links.indptr) == 0, world.owner))[world.starts[:-1]]

    def learn(
        self, world: World, nodes: Array, rewards: Array, steps: int, optimiser: torch.optim.Optimizer
    ) -> None:
        """Within each graph, bring the softmax of the scores near that of the rewards, by KL divergence."""
        owner = world.graph.tensor(world.owner[nodes])
        values = torch.as_tensor(rewards).to(world.embeddings)
        # In units of their spread, so that the target does not depend on the weights of the penalties.
        spread = (values - scatter(values, owner, reduce="mean")[owner]).std(correction=0).clamp(min=1e-6)
        wanted = softmax(values / spread, owner)
        for _ in range(steps):
            optimiser.zero_grad()
            logs = softmax(self(world, nodes), owner).clamp(min=1e-20).log()
            torch.autograd.backward(nn.functional.kl_div(logs, wanted, reduction="sum") / wanted.sum())
            optimiser.step()


def sampled_nodes(world: World, graphs: Array, rng: np.random.Generator) -> Array:
    """Up to `MOST_SEEDS` of each of these graphs."""
    return np.concatenate(
        [rng.permutation(np.arange(*world.starts[each : each + 2]))[:MOST_SEEDS] for each in graphs]
    )
