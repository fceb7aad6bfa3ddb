"""Training steps on the CPU, with the gradients written out.

They compute what `Network` and autograd do, several times faster: a state is an integer rather than a one-hot
row, and no step builds a graph of operations.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse

from graphchef.arrays import Array, Sparse
from graphchef.colours import Colours
from graphchef.dish import kernels
from graphchef.dish.network import Nearest, Network, Update
from graphchef.scaling import Scaling

NOISE = -np.log(-np.log((np.arange(2**16) + 0.5) / 2**16))  # quantiles of Gumbel's distribution
SPARSE = 0.1  # features with at most this share of values other than 0 are multiplied as a sparse matrix
Links = tuple[Array, Array, Array]  # a CSR matrix


class Rows(NamedTuple):
    """A batch. Everything per round goes from the encoder's to the last layer's."""

    features: Array | Sparse
    first_states: Array  # if the encoder has nothing to learn; otherwise empty
    shares: list[Array]  # per round and then for the decoder: each row's weight in the batch norm
    sees: list[Links]
    pools: list[Links]
    labels: Array
    weights: Array  # per instance: its share of the training loss


class _Unit:
    """An `Update`, on views of its weights and of their gradients."""

    def __init__(self, update: Update, gradients: dict[torch.Tensor, Array]) -> None:
        parameters = (
            update.first.weight,
            update.scale,
            update.shift,
            update.second.weight,
            update.second.bias,
        )
        self.first, self.scale, self.shift, self.second, self.bias = (
            each.detach().numpy() for each in parameters
        )
        self.gradients = [gradients[each] for each in parameters]
        self.mean, self.variance = update.mean.numpy(), update.variance.numpy()

    def forward(self, rows: Array | Sparse, shares: Array, noise: Array, draws: Array) -> Array:
        """Each row's best output."""
        self.rows, self.shares = rows, shares
        self.standard = np.ascontiguousarray(self.first @ rows.T)
        self.active = kernels.normalise(
            self.standard, shares, self.scale, self.shift, self.mean, self.variance
        )
        self.logits = self.second @ self.active
        return kernels.choose(self.logits, self.bias, noise, draws)

    def backward(self, of_logits: Array) -> Array:
        """Fills in the gradients of the weights, and returns that of the hidden values."""
        of_first, of_scale, of_shift, of_second, of_bias = self.gradients
        of_second[:], of_bias[:], passed = (
            of_logits @ self.active.T,
            of_logits.sum(axis=1),
            self.second.T @ of_logits,
        )
        gains = self.scale / np.sqrt(self.variance + kernels.EPSILON)
        kernels.normalise_back(passed, self.standard, self.active, self.shares, gains, of_scale, of_shift)
        of_first[:] = passed @ self.rows
        return np.asarray(passed)


class Fused:
    """Trains `network` in place, by Adam."""

    def __init__(
        self, network: Network, learning_rate: float, noise: float, rng: np.random.Generator
    ) -> None:
        self._network, self._shape, self._rate, self._rng = network, network.shape, learning_rate, rng
        parameters = list(network.parameters())
        self._weights = np.concatenate([each.detach().numpy().ravel() for each in parameters])
        self.gradient, self._moments = np.zeros_like(self._weights), np.zeros((2, len(self._weights)))
        self._type, self._steps, self._is_noisy = self._weights.dtype, 0, noise > 0
        self._noise, start = (noise * NOISE).astype(self._type), 0
        gradients: dict[torch.Tensor, Array] = {}
        for each in parameters:
            span, start = slice(start, start + each.numel()), start + each.numel()
            each.data = torch.from_numpy(self._weights[span].reshape(each.shape))
            gradients[each] = self.gradient[span].reshape(each.shape)
        updates = (network.encoder, *network.layers, network.decoder)
        self._units = {
            n: _Unit(each, gradients) for n, each in enumerate(updates) if isinstance(each, Update)
        }
        self._ends = np.cumsum([0, *self._shape.states]).tolist()
        self._counts: dict[int, Array] = {}

    def batch(self, colours: Colours, scaling: Scaling, weights: Array) -> Rows:
        rounds = [colours[number] for number in range(self._shape.depth + 1)]
        covers = [*(each.cover for each in rounds), weights > 0]
        return Rows(
            *self._inputs(colours, scaling),
            [(each / max(each.sum(), 1)).astype(self._type) for each in covers],
            [self._links(each.sees) for each in rounds],
            [self._links(each.pool) for each in rounds],
            colours.graphs.labels,
            weights.astype(self._type),
        )

    def losses(self, batch: Rows) -> Array:
        """Per instance, without noise. The batch norms keep the statistics that this measures."""
        logits = self._forward(batch, False)
        return np.asarray(
            np.log(np.exp(logits).sum(axis=0)) - logits[batch.labels, np.arange(len(batch.labels))]
        )

    def step(self, batch: Rows) -> None:
        of_logits = np.exp(self._forward(batch, self._is_noisy))
        of_logits *= batch.weights / of_logits.sum(axis=0)
        of_logits[batch.labels, np.arange(len(batch.labels))] -= batch.weights
        self._backward(batch, of_logits)
        self._steps += 1
        kernels.adam(self._weights, self.gradient, self._moments, self._steps, self._rate)

    def _forward(self, batch: Rows, is_noisy: bool) -> Array:
        """Classes x instances of logits."""
        shape, states = self._shape, batch.first_states
        pooled = np.zeros((len(batch.labels), self._ends[-1]), self._type)
        for number, (n_states, shares) in enumerate(zip(shape.states, batch.shares, strict=False)):
            if number in self._units:
                rows = batch.features
                if number:
                    counts = np.zeros((len(shares) * shape.blocks, shape.states[number - 1]), self._type)
                    self._count(batch, number, states, counts)
                    rows = self._scaled(number, counts.reshape(len(shares), shape.blocks * counts.shape[1]))
                draws = self._draws(n_states * len(shares) * is_noisy)
                states = self._units[number].forward(rows, shares, self._noise, draws)
            kernels.count(*batch.pools[number], np.int32(self._ends[number]) + states, pooled)
        decoder = self._units[shape.depth + 1]
        decoder.forward(self._scaled(shape.depth + 1, pooled), batch.shares[-1], self._noise, self._draws(0))
        return np.asarray(decoder.logits)

    def _backward(self, batch: Rows, of_logits: Array) -> None:
        shape, of_seen = self._shape, None
        of_pooled = self._of_counts(shape.depth + 1, self._units[shape.depth + 1].backward(of_logits))
        for number in (each for each in reversed(range(shape.depth + 1)) if each in self._units):
            unit, own = self._units[number], of_pooled[:, self._ends[number] : self._ends[number + 1]]
            of_states = np.zeros((len(unit.shares), shape.states[number]), self._type)
            kernels.pass_back(*batch.pools[number], np.ascontiguousarray(own), of_states)
            if of_seen is not None:
                kernels.pass_back(*batch.sees[number + 1], of_seen.reshape(-1, of_states.shape[1]), of_states)
            kernels.softmax_back(np.exp(unit.logits, out=unit.logits), of_states)
            of_hidden = unit.backward(unit.logits)
            of_seen = self._of_counts(number, of_hidden) if number - 1 in self._units else None

    def _count(self, batch: Rows, number: int, states: Array, counts: Array) -> None:
        """Fill in what layer `number` sees of the `states` before it."""
        kernels.count(*batch.sees[number], states, counts)

    def _inputs(self, colours: Colours, scaling: Scaling) -> tuple[Array | Sparse, Array]:
        """The `features` and `first_states` of `Rows`."""
        features = np.ascontiguousarray(scaling.apply(colours), self._type)
        if isinstance(encoder := self._network.encoder, Nearest):
            return features, encoder(torch.from_numpy(features), None).argmax(dim=0).int().numpy()
        is_sparse = np.count_nonzero(features) <= SPARSE * features.size
        return sparse.csr_array(features) if is_sparse else features, np.zeros(0, np.int32)

    def _links(self, matrix: Sparse) -> Links:
        return matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32), matrix.data.astype(self._type)

    def _scaled(self, number: int, counts: Array) -> Array:
        if not self._shape.log_counts:
            return counts
        self._counts[number] = np.add(counts, 1, out=counts)
        return np.asarray(np.log(counts))

    def _of_counts(self, number: int, of_hidden: Array) -> Array:
        of_rows: Array = of_hidden.T @ self._units[number].first
        return np.divide(of_rows, self._counts[number], out=of_rows) if self._shape.log_counts else of_rows

    def _draws(self, n: int) -> Array:
        """At least `n` random positions in the table of noise."""
        return np.asarray(self._rng.bit_generator.random_raw(-(-n // 4))).view(np.uint16)
