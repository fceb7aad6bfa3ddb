"""GNNExplainer (Ying, Bourgeois, You, Zitnik and Leskovec, NeurIPS 2019)."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric import explain

from graphchef import progress
from graphchef_baselines.explainers.base import Algorithm, Scores, require
from graphchef_baselines.explainers.inputs import Input
from graphchef_baselines.explainers.instance import Instance


class GNNExplainer(Algorithm):
    """PyG's, as it is, but seeded and on a copy of the model. It learns a soft mask over the edges."""

    needs_gradients = is_soft = True

    def __init__(
        self,
        *,
        epochs: int = 100,
        learning_rate: float = 0.01,
        hops: int | None = None,
        seed: int = 0,
        verbose: bool = True,
    ) -> None:
        super().__init__(hops=hops, seed=seed, verbose=verbose)
        require(1, epochs=epochs)
        require(0.0, learning_rate=learning_rate)
        self.epochs, self.learning_rate = epochs, learning_rate

    def score(self, instance: Instance, rng: np.random.Generator) -> Scores:
        graph, order = instance.graph.loops_last()
        algorithm = explain.GNNExplainer(self.epochs, self.learning_rate)
        if not graph.n_edges:
            return Scores(edges=np.zeros(0))
        algorithm.connect(
            {"explanation_type": "phenomenon", "edge_mask_type": "object"},
            {"mode": "multiclass_classification", "task_level": "graph", "return_type": "log_probs"},
        )
        gpus = [] if graph.x.is_cpu else [graph.x.device]
        with (
            torch.random.fork_rng(gpus),
            torch.enable_grad(),
            progress.bar("GNNExplainer", self.epochs) as advance,
        ):
            torch.manual_seed(int(rng.integers(2**32)))
            model = _OneRow(instance, graph)
            model.register_forward_hook(lambda *_: advance(1))
            found = algorithm(
                model, graph.x, graph.edge_index, target=graph.tensor(np.array([instance.label]))
            )
        return Scores(edges=found.edge_mask.double().cpu().numpy()[np.argsort(order)])


class _OneRow(nn.Module):
    """The instance's own log-probabilities, from a model whose layers PyG can find and mask."""

    def __init__(self, instance: Instance, graph: Input) -> None:
        super().__init__()
        self.model, self.instance, self.graph = instance.probe.model, instance, graph

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.instance.probe.log_probabilities(self.graph)[[self.instance.target or 0]]
