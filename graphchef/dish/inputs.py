"""Colours as the tensors that the network runs on."""

from __future__ import annotations

import warnings
from typing import Any

import torch
from torch import Tensor

from graphchef.arrays import Sparse
from graphchef.colours import Colours
from graphchef.scaling import Scaling


class Counter:
    """A constant sparse matrix that sums rows. It keeps its transpose, which torch would redo every step."""

    def __init__(self, matrix: Sparse, like: Tensor) -> None:
        self.matrix, self.transpose = _tensor(matrix, like), _tensor(matrix.T.tocsr(), like)

    def __call__(self, states: Tensor) -> Tensor:
        counts: Tensor = _Count.apply(states, self)  # type: ignore[no-untyped-call]
        return counts


class _Count(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, counter: Counter) -> Tensor:
        ctx.counter = counter
        return counter.matrix @ states

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return ctx.counter.transpose @ gradients[0].contiguous(), None


class Inputs:
    """Rounds 0 to `depth`, with the type and device of `like`."""

    def __init__(self, colours: Colours, depth: int, scaling: Scaling, like: Tensor) -> None:
        rounds = [colours[number] for number in range(depth + 1)]
        self.features = torch.as_tensor(scaling.apply(colours)).to(like)
        self.covers = [torch.as_tensor(each.cover).to(like) for each in rounds]
        self.sees = [Counter(each.sees, like) for each in rounds[1:]]
        self.pools = [Counter(each.pool, like) for each in rounds]


def _tensor(matrix: Sparse, like: Tensor) -> Tensor:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        return torch.sparse_csr_tensor(
            torch.as_tensor(matrix.indptr, dtype=torch.int32),
            torch.as_tensor(matrix.indices, dtype=torch.int32),
            torch.as_tensor(matrix.data, dtype=like.dtype),
            size=matrix.shape,
            device=like.device,
            check_invariants=False,
        )
