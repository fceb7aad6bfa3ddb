"""Colours as the tensors that the network runs on."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphchef.arrays import Array, Sparse
from graphchef.colours import Colours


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


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardises numeric features. A missing value becomes 0, and sets a flag if training data had gaps."""

    centre: Array
    spread: Array
    gaps: Array

    @classmethod
    def fit(cls, colours: Colours) -> Scaling:
        seen = colours[0].cover > 0
        matrix, cover = _feature_matrix(colours)[seen], colours[0].cover[seen]
        known = ~np.isnan(matrix)
        matrix[~known] = 0
        is_binary = ((matrix == 0) | (matrix == 1)).all(axis=0)
        unit = np.where(
            is_binary, 1, np.abs(matrix).max(axis=0, initial=0)
        )  # so that squares cannot overflow
        matrix /= unit
        total = np.maximum(cover @ known, 1)
        mean = cover @ matrix / total
        deviation = np.sqrt(cover @ ((matrix - mean) ** 2 * known) / total)
        spread = np.where(is_binary | (deviation == 0), 1, deviation)
        return cls(np.where(is_binary, 0, mean * unit), spread * unit, np.asarray(~known.all(axis=0)))

    def apply(self, colours: Colours) -> Array:
        matrix = _feature_matrix(colours)
        scaled = np.nan_to_num((matrix - self.centre) / self.spread).clip(-1e4, 1e4)
        return np.column_stack([scaled, np.isnan(matrix[:, self.gaps])])


def _feature_matrix(colours: Colours) -> Array:
    """A column per number (NaN where missing) and per category; one constant if there are no features."""
    columns = [
        values[:, None] == np.arange(len(feature.categories)) if feature.kind == "categorical" else values
        for feature, values in zip(colours.encoding.features, colours.features, strict=True)
    ]
    return np.column_stack(columns).astype(np.float64) if columns else np.ones((len(colours[0]), 1))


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
