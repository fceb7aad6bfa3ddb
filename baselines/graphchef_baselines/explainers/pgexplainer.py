"""PGExplainer (Luo, Cheng, Xu, Yu, Zong, Chen and Zhang, NeurIPS 2020)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from graphchef import progress
from graphchef.arrays import Array
from graphchef_baselines.explainers.base import Learnt, Scores, require
from graphchef_baselines.explainers.inputs import Input, side_by_side
from graphchef_baselines.explainers.instance import Instance
from graphchef_baselines.explainers.probe import Embed

HIDDEN = 64
MOST_EDGES = 30_000  # in one pass; the passes' gradients add up to one step


class _Batch(NamedTuple):
    graph: Input
    embeddings: Tensor
    targets: Array | None
    labels: Tensor


class PGExplainer(Learnt):
    """A network scores each edge from the embeddings of its ends and, in a node task, of the target.

    In training an edge's mask is `sigmoid((score + logistic noise) / temperature)`, averaged over its two
    directions, where the temperature falls geometrically between the two values given. An instance's loss is

        cross-entropy + size * sum of the mask + entropy * mean entropy of the mask

    and each epoch is one step of Adam.
    """

    needs_gradients = is_soft = True

    def __init__(
        self,
        *,
        epochs: int = 30,
        learning_rate: float = 0.003,
        size: float = 0.01,
        entropy: float = 0.01,
        temperature: tuple[float, float] = (5.0, 1.0),
        noise: bool = True,
        embed: Embed | None = None,
        hops: int | None = None,
        seed: int = 0,
        verbose: bool = True,
    ) -> None:
        super().__init__(embed=embed, hops=hops, seed=seed, verbose=verbose)
        require(1, epochs=epochs)
        require(0.0, learning_rate=learning_rate, size=size, entropy=entropy)
        require(1e-6, temperature=min(temperature))
        self.epochs, self.learning_rate, self.size, self.entropy = epochs, learning_rate, size, entropy
        self.temperature, self.noise = temperature, noise

    def learn(self, instances: Sequence[Instance], rng: np.random.Generator) -> None:
        batches, probe = list(_batches([each.narrowed() for each in instances])), instances[0].probe
        inputs = batches[0].embeddings.shape[1] * (2 if probe.is_graph_task else 3)
        self.network = nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1)).to(
            batches[0].embeddings
        )
        optimiser = torch.optim.Adam(self.network.parameters(), self.learning_rate)
        with progress.bar("Training PGExplainer", self.epochs) as advance:
            for temperature in np.geomspace(*self.temperature, self.epochs):
                optimiser.zero_grad()
                for batch in batches:
                    logits = self._logits(batch)
                    noise = torch.as_tensor(rng.logistic(size=len(logits)) * self.noise).to(logits)
                    mask = _symmetric(batch.graph, ((logits + noise) / temperature).sigmoid())
                    fit = nn.functional.nll_loss(
                        probe.each(batch.graph, batch.targets, mask), batch.labels, reduction="sum"
                    )
                    torch.autograd.backward((fit + self._penalty(batch.graph, mask)) / len(instances))
                optimiser.step()
                advance(1)

    def score(self, instance: Instance, rng: np.random.Generator) -> Scores:
        (batch,) = _batches([instance])
        self.network.to(batch.embeddings)
        with torch.no_grad():
            return Scores(edges=_symmetric(batch.graph, self._logits(batch).cpu().double().sigmoid()).numpy())

    def _logits(self, batch: _Batch) -> Tensor:
        graph, ends = batch.graph, list(batch.graph.edges)
        if batch.targets is not None:
            ends.append(batch.targets[np.asarray(graph.batch)[ends[0]]])
        logits: Tensor = self.network(
            torch.cat([batch.embeddings[graph.tensor(each)] for each in ends], dim=1)
        )
        return logits[:, 0]

    def _penalty(self, graph: Input, mask: Tensor) -> Tensor:
        owner = np.asarray(graph.batch)[graph.edges[0]]
        shares, kept = torch.as_tensor(1 / np.bincount(owner)[owner]).to(mask), mask.clamp(1e-6, 1 - 1e-6)
        entropy = -(kept * kept.log() + (1 - kept) * (1 - kept).log())
        return self.size * mask.sum() + self.entropy * (entropy @ shares)


def _symmetric(graph: Input, mask: Tensor) -> Tensor:
    pair_of = torch.as_tensor(graph.pair_of, device=mask.device)
    sums = mask.new_zeros(len(mask)).index_add(0, pair_of, mask)
    return sums[pair_of] / torch.as_tensor(np.bincount(graph.pair_of)[graph.pair_of]).to(mask)


def _batches(instances: Sequence[Instance]) -> Iterator[_Batch]:
    batch_of = np.cumsum([each.graph.n_edges for each in instances]) // MOST_EDGES
    for batch in np.unique(batch_of):
        chosen = [instances[each] for each in np.flatnonzero(batch_of == batch).tolist()]
        graph = side_by_side([each.graph for each in chosen])
        starts = np.searchsorted(np.asarray(graph.batch), np.arange(len(chosen)))
        targets = None if chosen[0].target is None else starts + [each.target or 0 for each in chosen]
        labels = graph.tensor(np.array([each.label for each in chosen]))
        yield _Batch(graph, torch.cat([each.embeddings for each in chosen]), targets, labels)
