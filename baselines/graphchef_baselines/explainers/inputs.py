"""A model's input, and cutting and joining it with every per-node and per-edge argument kept in step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from graphchef.arrays import Array, Sparse
from graphchef.errors import GraphChefError


@dataclass(frozen=True, eq=False)
class Input:
    """One graph, or several side by side. What is structure stays in NumPy, whatever the model's device."""

    x: Tensor
    edges: Array  # 2 x columns
    per_node: Mapping[str, Tensor] = field(default_factory=dict)  # further arguments of the model
    per_edge: Mapping[str, Tensor] = field(default_factory=dict)
    others: Mapping[str, Any] = field(default_factory=dict)
    batch: Array | None = None  # per node, its graph

    @classmethod
    def of(cls, x: Any, edge_index: Any, arguments: Mapping[str, Any]) -> Input:
        if not (isinstance(x, Tensor) and x.dim() == 2 and x.is_floating_point()):
            raise GraphChefError("The explainers need x as one matrix of floats, with a row for each node.")
        if not (
            isinstance(edge_index, Tensor) and edge_index.layout == torch.strided and len(edge_index) == 2
        ):
            raise GraphChefError("The explainers need edge_index as one dense tensor of two rows.")
        rest = {name: each for name, each in arguments.items() if each is not None}
        per_node, per_edge = {}, {}
        batch = rest.pop("batch").cpu().numpy() if "batch" in rest else None
        for name, value in list(rest.items()):
            rows = len(value) if isinstance(value, Tensor) and value.dim() else None
            if rows == edge_index.shape[1] and (name.startswith("edge") or rows != len(x)):
                per_edge[name] = rest.pop(name)
            elif rows == len(x):
                per_node[name] = rest.pop(name)
        return cls(x.detach(), edge_index.cpu().numpy(), per_node, per_edge, rest, batch)

    @property
    def n_nodes(self) -> int:
        return len(self.x)

    @property
    def n_edges(self) -> int:
        return int(self.edges.shape[1])

    @property
    def arguments(self) -> dict[str, Any]:
        return {**self.per_node, **self.per_edge, **self.others}

    @cached_property
    def edge_index(self) -> Tensor:
        return self.tensor(self.edges)

    @cached_property
    def links(self) -> Sparse:
        """Nodes x nodes, true where an edge joins two different nodes in either direction."""
        ends = self.edges[:, self.edges[0] != self.edges[1]]
        one_way = sparse.csr_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(self.n_nodes,) * 2)
        return (one_way + one_way.T).tocsr()

    @cached_property
    def pair_of(self) -> Array:
        """Per column, a number that all columns between the same two nodes share."""
        keys = self.edges.min(axis=0).astype(np.int64) * self.n_nodes + self.edges.max(axis=0)
        return np.unique(keys, return_inverse=True)[1]

    def tensor(self, positions: Array) -> Tensor:
        return torch.as_tensor(positions, dtype=torch.int64, device=self.x.device)

    def to(self, like: Tensor) -> Input:
        """On the device of `like`, and with its type of float."""

        def moved(values: Mapping[str, Any]) -> dict[str, Any]:
            tensors = {name: each for name, each in values.items() if isinstance(each, Tensor)}
            return dict(values) | {
                n: t.to(like if t.is_floating_point() else like.device) for n, t in tensors.items()
            }

        return Input(
            self.x.to(like),
            self.edges,
            moved(self.per_node),
            moved(self.per_edge),
            moved(self.others),
            self.batch,
        )

    def within(self, is_start: Array, steps: int) -> Array:
        """Which nodes are at most so many steps from one of the marked nodes."""
        for _ in range(steps):
            is_start = is_start | (self.links @ is_start)
        return is_start

    def part(self, nodes: Array, columns: Array) -> Input:
        """The `nodes`, which are sorted, with the `columns` of the edges between them."""
        return self.taken(nodes, columns, np.searchsorted(nodes, self.edges[:, columns]), None)

    def loops_last(self) -> tuple[Input, Array]:
        """And the new order of the columns. Layers that add self-loops move those that are there to the end.

        If every node has one, PyG does not notice, and would give each edge another's mask.
        """
        source, sink = self.edges
        if not (is_loop := source == sink).any():
            return self, np.arange(self.n_edges)
        order = np.argsort(np.where(is_loop, source, -1), kind="stable")
        return self.taken(np.arange(self.n_nodes), order, self.edges[:, order], self.batch), order

    def copies(self, has_node: Array, has_edge: Array, has_features: Array | None = None) -> Input:
        """A copy of the graph for each row of the masks. An edge needs both its ends."""
        copy_of, nodes = np.nonzero(has_node)
        if len(nodes) < has_node.size:
            has_edge = has_edge & has_node[:, self.edges[0]] & has_node[:, self.edges[1]]
        owner, columns = np.nonzero(has_edge)
        edges = self.edges[:, columns] + owner * self.n_nodes
        if len(nodes) < has_node.size:
            edges = (np.cumsum(has_node) - 1)[edges]
        made = self.taken(nodes, columns, edges, copy_of)
        if has_features is None:
            return made
        return replace(made, x=made.x * torch.as_tensor(has_features[has_node][:, None]).to(made.x))

    def taken(self, nodes: Array, columns: Array, edges: Array, batch: Array | None) -> Input:
        rows = self.tensor(nodes)
        per_node = {name: each[rows] for name, each in self.per_node.items()}
        per_edge = {name: each[self.tensor(columns)] for name, each in self.per_edge.items()}
        return Input(self.x.index_select(0, rows), edges, per_node, per_edge, self.others, batch)


def side_by_side(parts: Sequence[Input]) -> Input:
    sizes, first = [each.n_nodes for each in parts], parts[0]
    return Input(
        torch.cat([each.x for each in parts]),
        np.hstack([each.edges + start for each, start in zip(parts, np.cumsum([0, *sizes]), strict=False)]),
        {name: torch.cat([each.per_node[name] for each in parts]) for name in first.per_node},
        {name: torch.cat([each.per_edge[name] for each in parts]) for name in first.per_edge},
        first.others,
        np.repeat(np.arange(len(parts)), sizes),
    )
