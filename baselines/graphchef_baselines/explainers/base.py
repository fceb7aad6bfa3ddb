"""What all explainers share: PyG's interface, a private copy of the model, a seed, progress and checks."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.explain import ExplainerAlgorithm, ExplainerConfig, Explanation, ModelConfig
from torch_geometric.nn import RGCNConv

from graphchef import progress
from graphchef.arrays import Array
from graphchef.errors import GraphChefError, listing, warn
from graphchef_baselines.explainers.inputs import Input
from graphchef_baselines.explainers.instance import Instance, Whole
from graphchef_baselines.explainers.probe import Embed, Probe

NOT_ARGUMENTS = ("x", "edge_index", "batch")


class Scores(NamedTuple):
    """For the nodes and columns of `Instance.graph`; higher is more important. One of the two may be None."""

    nodes: Array | None = None
    edges: Array | None = None
    more: Mapping[str, Any] = {}  # further attributes of the explanation


class Algorithm(ExplainerAlgorithm):  # type: ignore[misc]
    """In a node task, only nodes within `hops` of the target are scored: by default, the model's depth.

    The result has both masks, unless the `Explainer` asks for one only. Where the method scores only nodes,
    an edge gets the mean of its ends; where it scores only edges, a node gets its best edge.
    """

    needs_gradients: ClassVar[bool] = False
    needs_embeddings: ClassVar[bool] = False
    is_soft: ClassVar[bool] = False  # its mask is a probability, which can saturate
    embed: Embed | None = None

    def __init__(self, *, hops: int | None = None, seed: int = 0, verbose: bool = True) -> None:
        super().__init__()
        require(0, seed=seed, hops=hops or 0)
        self.hops, self.seed, self.verbose = hops, seed, verbose

    def score(self, instance: Instance, rng: np.random.Generator) -> Scores:
        raise NotImplementedError

    def forward(
        self,
        model: nn.Module,
        x: Tensor,
        edge_index: Tensor,
        *,
        target: Tensor,
        index: int | Tensor | None = None,
        **kwargs: Any,
    ) -> Explanation:
        given = Input.of(x, edge_index, kwargs)
        whole = Whole(Probe(model, self.model_config, self.embed), given)
        rows, targets = len(whole.log_probabilities), target.reshape(-1)
        chosen = range(rows) if index is None else torch.as_tensor(index).reshape(-1).tolist()
        if len(chosen) != 1:
            raise GraphChefError(f"{self.name} explains one prediction at a time. Give a single index.")
        is_listed = len(targets) == rows and 0 <= chosen[0] < rows
        instance = whole.instance(chosen[0], self.hops, int(targets[chosen[0] if is_listed else 0]))
        self.check_model(instance)
        # Seeded by the instance too, so that its explanation does not depend on what was explained before.
        rng = np.random.default_rng([self.seed, instance.index, zlib.crc32(instance.graph.edges.tobytes())])
        with progress.shown(self.verbose):
            scores = self.score(instance, rng)
        self._warn_if_collapsed(instance, scores)
        return Explanation(**self._masks(instance, scores, x), **scores.more)

    @property
    def name(self) -> str:
        return type(self).__name__

    def refusal(self, task: str) -> str | None:
        """Why it cannot explain a "node" or "graph" task, if it cannot."""
        return None

    def connect(self, explainer_config: ExplainerConfig, model_config: ModelConfig) -> None:
        self._explainer_config, self._model_config = (
            ExplainerConfig.cast(explainer_config),
            ModelConfig.cast(model_config),
        )
        if reason := self._objection():
            raise GraphChefError(reason)

    def supports(self) -> bool:
        return self._objection() is None

    def _objection(self) -> str | None:
        config, model = self.explainer_config, self.model_config
        if model.mode.value == "regression" or model.task_level.value == "edge":
            return f"{self.name} explains the classification of nodes and graphs, not regression or edges."
        if config.node_mask_type is not None and config.node_mask_type.value != "object":
            return f'{self.name} scores whole nodes, not their features. Set node_mask_type to "object".'
        return self.refusal(model.task_level.value)

    def check_model(self, instance: Instance) -> None:
        """Refuse a model that lacks what the method needs."""
        if self.needs_embeddings:
            _ = instance.whole.embeddings
        if self.needs_gradients and instance.graph.n_edges:
            mask = instance.graph.x.new_ones(instance.graph.n_edges, requires_grad=True)
            with torch.enable_grad(), suppress(GraphChefError):
                if instance.masked(mask).requires_grad:
                    return
            is_relational = any(type(layer) is RGCNConv for layer in instance.probe.layers)
            raise GraphChefError(
                f"{self.name} needs gradients for the edges, and the model gives none. It must use "
                "edge_weight, or PyG's message-passing layers on the edges as given."
                + " Replace RGCNConv by FastRGCNConv."
                * is_relational
            )

    def _warn_if_collapsed(self, instance: Instance, scores: Scores) -> None:
        own = (
            scores.nodes[instance.is_near]
            if scores.nodes is not None
            else np.asarray(scores.edges)[instance.is_inner]
        )
        if len(own) < 3:
            return
        if np.ptp(own) <= 1e-7 * np.abs(own).max() or (
            self.is_soft and (own.max() < 0.01 or own.min() > 0.99)
        ):
            warn(
                f"{self.name}'s mask has collapsed: its scores are all nearly the same, so it selects little."
            )

    def _masks(self, instance: Instance, scores: Scores, like: Tensor) -> dict[str, Tensor]:
        given, ends = instance.whole.input, instance.graph.edges
        nodes, edges = np.zeros(given.n_nodes), np.zeros(given.n_edges)
        own_nodes, own_edges = completed(
            scores.nodes, scores.edges, ends, instance.graph.n_nodes, instance.is_inner
        )
        nodes[instance.nodes], edges[instance.columns] = (
            own_nodes * instance.is_near,
            own_edges * instance.is_inner,
        )
        asked = {"node": self.explainer_config.node_mask_type, "edge": self.explainer_config.edge_mask_type}
        masks = {"node": nodes[:, None], "edge": edges}
        return {f"{kind}_mask": torch.as_tensor(masks[kind]).to(like) for kind in masks if asked[kind]}


class Learnt(Algorithm):
    """An explainer that is fitted to a model before it explains."""

    needs_embeddings = True

    def __init__(
        self, *, embed: Embed | None = None, hops: int | None = None, seed: int = 0, verbose: bool = True
    ) -> None:
        super().__init__(hops=hops, seed=seed, verbose=verbose)
        self.embed, self._is_fitted = embed, False

    def learn(self, instances: Sequence[Instance], rng: np.random.Generator) -> None:
        raise NotImplementedError

    def fit(self, model: nn.Module, data: Data | Iterable[Data], index: Iterable[int] | None = None) -> Self:
        """Learn from the model's predictions: on some graphs, or on the nodes `index` of one (default: all).

        Connect it to an `Explainer` first. The model gets each attribute of `data` that its `forward` names.
        """
        if not hasattr(self, "_model_config"):
            raise GraphChefError(
                f"Give {self.name} to an Explainer before fitting it, to say what the model returns."
            )
        probe, instances = Probe(model, self.model_config, self.embed), []
        chosen = None if index is None else [int(each) for each in index]
        with progress.shown(self.verbose):
            for each in [data] if isinstance(data, Data) else data:
                arguments = {
                    name: each[name] for name in probe.takes if name in each and name not in NOT_ARGUMENTS
                }
                whole = Whole(probe, Input.of(each.x, each.edge_index, arguments | {"batch": each.batch}))
                rows = range(len(whole.log_probabilities)) if chosen is None else chosen
                instances += [whole.instance(row, self.hops) for row in rows]
            if not instances:
                raise GraphChefError(f"{self.name} has nothing to learn from. Give it some instances.")
            self.check_model(instances[0])
            with torch.random.fork_rng([]), torch.enable_grad():  # its first weights are drawn on the CPU
                torch.default_generator.manual_seed(self.seed)
                self.learn(instances, np.random.default_rng(self.seed))
        self._is_fitted = True
        return self

    def forward(self, *inputs: Any, **more: Any) -> Explanation:
        if not self._is_fitted:
            raise GraphChefError(f"{self.name} has to learn first. Call its fit(model, data).")
        return super().forward(*inputs, **more)


def completed(
    nodes: Array | None, edges: Array | None, ends: Array, n_nodes: int, is_inner: Array
) -> tuple[Array, Array]:
    """Both kinds of score from one: an edge gets the mean of its ends, and a node its best inner edge."""
    if nodes is None:
        assert edges is not None
        nodes = np.full(n_nodes, edges[is_inner].min(initial=0.0))
        np.maximum.at(nodes, ends[:, is_inner].ravel(), np.tile(edges[is_inner], 2))
    return nodes, nodes[ends].mean(axis=0) if edges is None else edges


def require(least: float, **settings: Any) -> None:
    """Each is a number of at least `least`, and a whole one if that is."""
    for name, value in settings.items():
        if (
            not isinstance(value, Real)
            or not float(value) >= least
            or (isinstance(least, int) and float(value) % 1)
        ):
            kind = "whole number" if isinstance(least, int) else "number"
            raise GraphChefError(f"{name} must be a {kind} of at least {least:g}, not {value!r}.")


def require_one_of(name: str, value: object, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise GraphChefError(f"Unknown {name} {value!r}. Choose from {listing(allowed, len(allowed))}.")
