"""The sampled Shapley value of a set of nodes, as one player among the nodes around it."""

from __future__ import annotations

import numpy as np

from graphchef.arrays import Array
from graphchef_baselines.explainers.instance import Instance, Removal


class SetShapley:
    """All sets share their random permutations, so a set and its subsets share most of their coalitions.

    A permutation is a random time for each node, and one for the set. Those that come before the set are its
    coalition. Nodes further than `radius` from the set, and the explained node, are always present.
    """

    def __init__(
        self, instance: Instance, samples: int, radius: int, removal: Removal, rng: np.random.Generator
    ) -> None:
        self._instance, self._radius, self._removal = instance, radius, removal
        turns = (np.arange(samples) + rng.random(samples)) / samples  # stratified, which lowers the variance
        self._is_before = rng.random((samples, instance.graph.n_nodes)) < turns[:, None]
        self._known: dict[bytes, float] = {}
        self.spent = 0  # nodes and edges passed through the model

    def values(self, sets: Array) -> Array:
        """`sets` has a row of booleans for each."""
        instance = self._instance
        is_player = instance.graph.within(sets.T, self._radius).T & instance.is_near
        before = (self._is_before | ~is_player[:, None]) & ~sets[:, None]
        coalitions = np.stack([before | sets[:, None], before])
        if instance.target is not None:
            coalitions[..., instance.target] = True
        with_it, without = self._worth(coalitions.reshape(-1, sets.shape[1])).reshape(2, len(sets), -1)
        return np.asarray((with_it - without).mean(axis=1))

    def _worth(self, coalitions: Array) -> Array:
        packed = np.ascontiguousarray(np.packbits(coalitions, axis=1))
        keys: list[bytes] = packed.view(f"V{packed.shape[1]}").ravel().tolist()
        new = {key: row for row, key in enumerate(keys) if key not in self._known}
        found = self._instance.without(coalitions[list(new.values())], self._removal)
        self._known.update(zip(new, found.tolist(), strict=True))
        self.spent += len(new) * self._instance.cost
        return np.array([self._known[key] for key in keys])
