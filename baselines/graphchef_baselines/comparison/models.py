"""The models whose predictions are explained: a network that is trained here, a user's own, or a recipe."""

from __future__ import annotations

import hashlib
import inspect
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.explain import ModelConfig

from graphchef.data.graphs import Graphs
from graphchef.data.splits import Split
from graphchef.errors import GraphChefError
from graphchef.pyg import RecipeModule, to_pyg
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.writing import to_json
from graphchef.settings import Settings
from graphchef.workflow.metrics import measure
from graphchef.workflow.pipeline import Pipeline
from graphchef_baselines.explainers.inputs import Input
from graphchef_baselines.explainers.instance import Whole
from graphchef_baselines.explainers.probe import Embed, Probe, private_copy
from graphchef_baselines.fold import Fold
from graphchef_baselines.gcn import GCN, SumGCN, train_gcn
from graphchef_baselines.gin import GIN, train_gin
from graphchef_baselines.training import Trained, untrained

NETWORKS: dict[str, tuple[type[GCN | GIN], Callable[[Fold], Trained]]] = {
    "gcn": (GCN, train_gcn),
    "gcn-sum": (SumGCN, partial(train_gcn, kind=SumGCN)),
    "gin": (GIN, train_gin),
}
RECIPE = "recipe"


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    module: nn.Module
    config: ModelConfig
    classes: tuple[str, ...]
    features: Callable[[Graphs], Tensor] | None = None  # its `x`, if not that of `to_pyg`
    embed: Embed | None = None
    seconds: float | None = None  # that it took to make, if it was made here

    def data(self, graphs: Graphs) -> list[Data]:
        """What the model takes: one for each graph, or one for all the nodes."""
        items = to_pyg(
            replace(graphs, classes=(), given_split=None, columns=() if self.features else graphs.columns)
        )
        items = items if isinstance(items, list) else [items]
        sizes = [each.num_nodes for each in items]
        given = torch.split(self.features(graphs), sizes) if self.features else [each.x for each in items]
        takes = inspect.signature(self.module.forward).parameters
        needs_weights = "edge_weight" in takes and takes["edge_weight"].default is inspect.Parameter.empty
        return [
            Data(
                x=torch.ones(size, 1) if x is None else x,
                edge_index=each.edge_index,
                edge_type=each.get("edge_type") if "edge_type" in takes else None,
                edge_weight=torch.ones(each.num_edges) if needs_weights else None,
            )
            for each, x, size in zip(items, given, sizes, strict=True)
        ]

    def probe(self) -> Probe:
        return Probe(self.module, self.config, self.embed)

    def figures(self, graphs: Graphs) -> dict[str, Any]:
        """On the instances of `graphs`, through the same calls as the explainers make."""
        if graphs.task == "graph":
            graphs = graphs[np.flatnonzero(np.bincount(graphs.node_graph, minlength=len(graphs)))]
        probe = self.probe()
        found = (
            torch.cat([Whole(probe, input_of(each)).log_probabilities for each in self.data(graphs)])
            .exp()
            .cpu()
            .numpy()
        )
        if found.shape[1] != len(self.classes):
            raise GraphChefError(
                f"The model gives {found.shape[1]} classes, but {graphs.name} has {len(self.classes)}."
            )
        found = found if graphs.targets is None else found[graphs.targets]
        metrics = measure(graphs, self.classes, found.argmax(axis=1), found)
        return {
            "name": self.name,
            "accuracy": metrics.accuracy,
            "majority_rate": metrics.majority_rate,
            "instances": metrics.instances,
            "seconds": self.seconds,
        }


def input_of(data: Data) -> Input:
    return Input.of(data.x, data.edge_index, {name: data.get(name) for name in ("edge_type", "edge_weight")})


def train_network(shared: tuple[Graphs, Split, Settings], name: str) -> dict[str, Any]:
    start, network = time.perf_counter(), NETWORKS[name][1](Fold.of(*shared)).network
    weights = {key: value.tolist() for key, value in network.state_dict().items()}
    return {"weights": weights, "seconds": time.perf_counter() - start}


def cook_recipe(shared: tuple[Graphs, Split, Settings]) -> dict[str, Any]:
    start, pipeline = time.perf_counter(), Pipeline(*shared)
    recipe = pipeline.prune(pipeline.distill(pipeline.train()))
    recipe = pipeline.refine(recipe, keep_best=False) if pipeline.settings.refine else recipe
    return {"recipe": to_json(recipe), "seconds": time.perf_counter() - start}


def network_model(name: str, fold: Fold, trained: dict[str, Any]) -> Model:
    """From the result of `train_network`."""
    made = untrained(NETWORKS[name][0], fold, 0)
    made.network.load_state_dict({key: torch.tensor(value) for key, value in trained["weights"].items()})
    config = ModelConfig("multiclass_classification", fold.graphs.task, "raw")
    embed = GCN.embeddings if isinstance(made.network, GCN) else None
    return Model(
        type(made.network).__name__,
        made.network,
        config,
        made.classes,
        made.features,
        embed,
        trained["seconds"],
    )


def recipe_model(recipe: Recipe, graphs: Graphs, seconds: float | None) -> Model:
    config = ModelConfig("multiclass_classification", recipe.task, "probs")
    return Model(RECIPE, RecipeModule(recipe, like=graphs), config, recipe.classes, seconds=seconds)


def own_model(module: nn.Module, graphs: Graphs, embed: Embed | None) -> Model:
    """What it returns is told from its output on some of the data."""
    config = ModelConfig("multiclass_classification", graphs.task, "raw")
    model = Model(type(module).__name__, private_copy(module), config, graphs.classes, embed=embed)
    probe, inputs = _sample(model, graphs)

    def outputs() -> Tensor:
        return torch.cat([probe.output(each).flatten() for each in inputs])

    output, rows = outputs(), len(inputs) if graphs.task == "graph" else graphs.n_nodes
    if len(output) % rows:
        raise GraphChefError(
            f"The model does not give a row for each {graphs.task}. Give one for a {graphs.task} task."
        )
    if not torch.allclose(output, outputs(), rtol=1e-3, atol=1e-4, equal_nan=True):
        raise GraphChefError(
            "The model's output changes from call to call, even in evaluation mode, so no drop in it can be "
            "measured. If it uses dropout, give that training=self.training."
        )
    is_single = len(output) == rows
    if is_single:  # a logit may happen to lie between 0 and 1, but it leaves them as the weights grow
        for each in probe.model.parameters():
            each.mul_(10)
        output = torch.cat([output, outputs()])
    are_shares = not ((output < 0) | (output > 1)).any() and (
        is_single or bool(((output.reshape(rows, -1).sum(dim=1) - 1).abs() < 1e-4).all())
    )
    mode = "binary_classification" if is_single else "multiclass_classification"
    return replace(model, config=ModelConfig(mode, graphs.task, "probs" if are_shares else "raw"))


def behaviour_of(model: Model, graphs: Graphs) -> str:
    """A digest of its outputs and embeddings, which show a change in its code, as its weights do not."""
    (probe, inputs), digest = _sample(model, graphs), hashlib.sha256()
    for each in inputs:
        digest.update(_bytes(probe.output(each)))
        with suppress(GraphChefError):
            digest.update(_bytes(probe.embeddings(each)))
    return digest.hexdigest()


def _sample(model: Model, graphs: Graphs) -> tuple[Probe, list[Input]]:
    some = graphs if graphs.task == "node" else graphs[np.unique(graphs.node_graph[graphs.edges[0]])[:20]]
    probe = model.probe()
    return probe, [probe.adopt(input_of(each)) for each in model.data(some)]


def fingerprint_of(module: nn.Module) -> str:
    digest = hashlib.sha256(repr(module).encode())
    for value in module.state_dict().values():
        digest.update(_bytes(value) if isinstance(value, Tensor) else b"")
    return digest.hexdigest()


def _bytes(values: Tensor) -> bytes:
    return values.detach().cpu().double().numpy().tobytes()
