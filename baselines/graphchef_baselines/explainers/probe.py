"""A private copy of the model to explain, behind one interface whatever it takes and returns."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.explain import ModelConfig
from torch_geometric.explain.algorithm.utils import clear_masks, set_masks
from torch_geometric.nn import MessagePassing

from graphchef.arrays import Array
from graphchef.data.readers.failures import one_line
from graphchef.errors import GraphChefError
from graphchef_baselines.explainers.inputs import Input, side_by_side

Embed = Callable[..., Tensor]  # called like the model, but with the model first; gives a row per node
FLOOR = 1e-12


def private_copy(model: nn.Module) -> nn.Module:
    """In evaluation mode, frozen, and without the masks and cached graphs that its layers may have kept."""
    layers = [each for each in model.modules() if isinstance(each, MessagePassing)]
    left_over = (
        value
        for each in layers
        for name, value in vars(each).items()
        if name.startswith(("_cached", "_edge_mask"))
    )
    # A model may keep what it last computed, such as its embeddings, and torch does not copy those.
    kept = (value for each in model.modules() for value in vars(each).values() if isinstance(value, Tensor))
    instead: dict[int, Any] = {id(each): each.detach().clone() for each in kept if not each.is_leaf}
    instead |= {id(each): None for each in left_over if isinstance(each, Tensor | tuple)}
    try:
        made = copy.deepcopy(model, instead)
    except (RuntimeError, TypeError) as error:
        raise GraphChefError(
            f"The explainers work on a copy of the model, but it cannot be copied ({one_line(error)})."
        ) from error
    for layer in made.modules():
        if isinstance(layer, MessagePassing):
            # PyG's GNNExplainer leaves its mask registered, which would cut later masks off from gradients.
            layer._parameters.pop("_edge_mask", None)
            layer._edge_mask = None
            if getattr(layer, "cached", False):
                layer.cached = False
    clear_masks(made)
    return made.eval().requires_grad_(False)


class Probe:
    def __init__(self, model: nn.Module, config: ModelConfig, embed: Embed | None = None) -> None:
        self.model, self.config, self._embed = private_copy(model), config, embed
        self.is_graph_task: bool = config.task_level.value == "graph"
        self.layers = [each for each in self.model.modules() if isinstance(each, MessagePassing)]
        self.takes = inspect.signature(self.model.forward).parameters
        self.takes_batch = "batch" in self.takes
        self._may_take_batch = self.is_graph_task and any(
            each.kind is each.VAR_KEYWORD for each in self.takes.values()
        )
        self._can_batch: bool | None = None
        self._heeds_weights: bool | None = None if "edge_weight" in self.takes else False

    @property
    def depth(self) -> int:
        """How many steps the model seems to look."""
        steps = sum(getattr(layer, "K", 1) for layer in self.layers)
        return int(getattr(getattr(self.model, "recipe", None), "depth", steps))

    def adopt(self, given: Input) -> Input:
        """On the model's device. The first input shows whether a `batch` may go into its `**kwargs`."""
        floats = (
            each for each in chain(self.model.parameters(), self.model.buffers()) if each.is_floating_point()
        )
        given = given.to(next(floats, given.x))
        if self._may_take_batch:
            self._may_take_batch, self.takes_batch = False, True
            try:
                self.output(given)
            except GraphChefError:
                self.takes_batch = "batch" in self.takes
        return given

    def output(self, given: Input) -> Tensor:
        """As the model gives it."""
        try:
            output = self._call(self.model, given)
        except (TypeError, RuntimeError, LookupError, AttributeError, ValueError, AssertionError) as error:
            raise GraphChefError(
                f"The model cannot be called as model(x, edge_index, ...) on this data: {one_line(error)}"
            ) from error
        if not isinstance(output, Tensor):
            raise GraphChefError(
                f"The model returns a {type(output).__name__}. Wrap it to return one tensor."
            )
        return output

    def log_probabilities(self, given: Input, mask: Tensor | None = None) -> Tensor:
        """Graphs or nodes x classes. A `mask` scales the edges."""
        if mask is None:
            return self._as_log_probabilities(self.output(given))
        if self.heeds_weights(given):  # unlike a message's mask, a weight changes degrees
            return self.log_probabilities(_weighted(given, mask))
        given, order = given.loops_last()
        set_masks(self.model, mask[given.tensor(order)], given.edge_index, apply_sigmoid=False)
        try:
            return self.log_probabilities(given)
        finally:
            clear_masks(self.model)

    def heeds_weights(self, given: Input) -> bool:
        """Whether an `edge_weight` of 0 deletes an edge, as found on the first graph that has one.

        PyG's own GAT, GIN and GraphSAGE take that argument and ignore it, and others use it in some layers.
        """
        if self._heeds_weights is None and not (is_loop := given.edges[0] == given.edges[1]).all():
            nodes, loops = np.arange(given.n_nodes), np.flatnonzero(is_loop)
            bare = self.output(given.taken(nodes, loops, given.edges[:, loops], given.batch))
            with torch.enable_grad():
                zeroed = self.output(_weighted(given, torch.as_tensor(is_loop).to(given.x).requires_grad_()))
            self._heeds_weights = zeroed.requires_grad and torch.allclose(zeroed, bare, rtol=1e-3, atol=1e-4)
        return self._heeds_weights is not False

    def embeddings(self, given: Input) -> Tensor:
        """Per node: the last message-passing layer's output, unless there is a function for them."""
        with torch.no_grad():
            if embed := self._embed:
                found = self._call(lambda *inputs, **more: embed(self.model, *inputs, **more), given)
            else:
                outputs: list[Any] = []
                hooks = [
                    each.register_forward_hook(lambda *call: outputs.append(call[2])) for each in self.layers
                ]
                self._call(self.model, given)
                for hook in hooks:
                    hook.remove()
                found = outputs[-1] if outputs else None
        if not isinstance(found, Tensor) or found.dim() != 2 or len(found) != given.n_nodes:
            raise GraphChefError(
                "This method needs an embedding of each node, and the model has no message-passing layer "
                "that gives one. Supply a function as `embed`."
            )
        return found.detach()

    def can_batch(self, given: Input) -> bool:
        """Whether graphs side by side get what each gets alone, as found on the first one given."""
        if self._can_batch is None:
            self._can_batch = False
            other = replace(given, x=given.x * 0).part(np.arange(given.n_nodes), np.zeros(0, int))
            with torch.no_grad(), suppress(GraphChefError):
                alone = self.log_probabilities(given).exp()
                both = self.log_probabilities(side_by_side([given, other])).exp()
                self._can_batch = len(both) == 2 * len(alone) and torch.allclose(
                    alone, both[: len(alone)], atol=1e-4
                )
        return self._can_batch

    def each(self, given: Input, targets: Array | None, mask: Tensor | None = None) -> Tensor:
        """Log-probabilities for graphs side by side: of each graph, or of its node among `targets`."""
        assert given.batch is not None
        if self._can_batch:
            found = self.log_probabilities(given, mask)
            return found if targets is None else found[given.tensor(targets)]
        rows = []
        for graph in range(given.batch[-1] + 1):
            nodes, columns = (
                np.flatnonzero(given.batch == graph),
                np.flatnonzero(given.batch[given.edges[0]] == graph),
            )
            found = self.log_probabilities(
                given.part(nodes, columns), None if mask is None else mask[given.tensor(columns)]
            )
            rows.append(found[0 if targets is None else targets[graph] - nodes[0]])
        return torch.stack(rows)

    def _call(self, function: Callable[..., Any], given: Input) -> Any:
        arguments = given.arguments
        if self.takes_batch:
            arguments["batch"] = given.tensor(
                np.zeros(given.n_nodes, int) if given.batch is None else given.batch
            )
        return function(given.x, given.edge_index, **arguments)

    def _as_log_probabilities(self, output: Tensor) -> Tensor:
        are_probabilities = self.config.return_type.value == "probs"
        if self.config.mode.value == "binary_classification":
            column = output.reshape(-1, 1)
            output = torch.cat([1 - column if are_probabilities else column * 0, column], dim=1)
        output = output.reshape(-1, output.shape[-1])
        return output.clamp(min=FLOOR).log() if are_probabilities else output.log_softmax(dim=1)


def _weighted(given: Input, mask: Tensor) -> Input:
    weights = mask * given.per_edge.get("edge_weight", 1)
    return replace(given, per_edge={**given.per_edge, "edge_weight": weights})
