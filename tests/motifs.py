"""Graphs with a planted path red - green - blue, and a model that looks for exactly that."""

import numpy as np
import torch
from torch import nn
from torch_geometric.data import Data
from torch_geometric.nn import GINConv, global_add_pool

SIZE, OWN = 14, 3.0


class PathFinder(nn.Module):
    """Class 1 is a green node with a red and a blue neighbour, or a graph that has one."""

    def __init__(self, task="graph", returns="logits"):
        super().__init__()
        self.conv, self.task, self.returns = GINConv(nn.Identity(), eps=OWN - 1), task, returns
        self.gain = nn.Parameter(torch.tensor(6.0))

    def forward(self, x, edge_index, batch=None):
        around = self.conv(x, edge_index) - OWN * x
        found = (x[:, 1] * around[:, 0] * around[:, 2])[:, None]
        logit = self.gain * ((global_add_pool(found, batch) if self.task == "graph" else found) - 0.5)
        logits = torch.cat([-logit / 2, logit / 2], dim=1)
        forms = {"log_probs": logits.log_softmax(1), "probs": logits.softmax(1), "logit": logit[:, 0]}
        return (forms | {"probability": logit.sigmoid()}).get(self.returns, logits)


def planted(seed, has_motif=True):
    """A random grey tree with a lone node of each colour. The motif is nodes 0, 1 and 2, with 0 green."""
    rng = np.random.default_rng(seed)
    edges = [
        (0, 1),
        (0, 2),
        (0, 3),
        (0, 4),
        *((int(rng.integers(1, node)), node) for node in range(5, SIZE - 3)),
    ]
    edges += [(int(rng.integers(3, SIZE - 3)), node) for node in range(SIZE - 3, SIZE)]
    colours = [*([1, 0, 2] if has_motif else [3, 3, 3]), *[3] * (SIZE - 6), 0, 1, 2]
    one_way = torch.tensor(edges).T
    return Data(
        x=torch.eye(4)[colours],
        edge_index=torch.cat([one_way, one_way.flip(0)], 1),
        y=torch.tensor([int(has_motif)]),
    )


def dataset(n=24):
    return [planted(seed, has_motif=seed % 2 == 0) for seed in range(n)]
