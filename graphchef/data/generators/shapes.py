"""Random and fixed graphs to build datasets from. Each is an array of rows x 2 nodes."""

from __future__ import annotations

import heapq
from itertools import combinations

import numpy as np

from graphchef.arrays import Array
from graphchef.errors import GraphChefError

# Nodes 0 and 1 are the middle of the house, 2 and 3 its bottom, 4 its top.
HOUSE = np.array([(0, 1), (1, 2), (2, 3), (3, 0), (0, 4), (1, 4)])
GRID = np.array([(n, n + 1) for n in range(9) if n % 3 < 2] + [(n, n + 3) for n in range(6)])


def check_at_least(lowest: int, **sizes: object) -> None:
    for name, size in sizes.items():
        if not isinstance(size, int | np.integer) or size < lowest:
            raise GraphChefError(f"{name} is {size!r}. Give a whole number of at least {lowest}.")


def check_share(**shares: object) -> None:
    for name, share in shares.items():
        if not isinstance(share, int | float) or not 0 <= share <= 1:
            raise GraphChefError(f"{name} is {share!r}. Give a number from 0 to 1.")


def seeded(seed: int) -> np.random.Generator:
    check_at_least(0, seed=seed)
    return np.random.default_rng(seed)


def cycle(n: int) -> Array:
    return np.column_stack([np.arange(n), (np.arange(n) + 1) % n])


def clique(n: int) -> Array:
    return np.array(list(combinations(range(n), 2)))


def binary_tree(n: int) -> Array:
    children = np.arange(1, n)
    return np.column_stack([(children - 1) // 2, children])


def barabasi_albert(rng: np.random.Generator, n: int, m: int) -> Array:
    """From a star of m edges, each new node joins m earlier ones, chosen in proportion to degree."""
    ends = [end for leaf in range(m) for end in (leaf, m)]
    for node in range(m + 1, n):
        chosen: set[int] = set()
        while len(chosen) < m:
            chosen.add(ends[rng.integers(len(ends))])
        ends += [end for other in sorted(chosen) for end in (other, node)]
    return np.array(ends).reshape(-1, 2)


def random_tree(rng: np.random.Generator, n: int) -> Array:
    """Uniform over the trees on n numbered nodes, by decoding a random Prüfer sequence."""
    sequence = rng.integers(n, size=n - 2)
    to_come = np.bincount(sequence, minlength=n)
    leaves = np.flatnonzero(to_come == 0).tolist()
    edges = []
    for node in sequence.tolist():
        edges.append([heapq.heappop(leaves), node])
        to_come[node] -= 1
        if to_come[node] == 0:
            heapq.heappush(leaves, node)
    return np.array([*edges, leaves])


def erdos_renyi(rng: np.random.Generator, n: int, probability: float, *, directed: bool) -> Array:
    """Each pair of nodes is an edge with `probability`."""
    n_pairs = n * (n - 1)
    chosen = rng.choice(n_pairs, rng.binomial(n_pairs, probability), replace=False)
    source, other = np.divmod(chosen, max(n - 1, 1))
    pairs = np.column_stack([source, other + (other >= source)])
    return pairs if directed else pairs[pairs[:, 0] < pairs[:, 1]]


def with_random_edges(rng: np.random.Generator, edges: Array, n: int, share: float) -> Array:
    """`edges`, and `share` as many again between nodes that were not joined."""
    pairs = {(min(pair), max(pair)) for pair in edges.tolist()}
    wanted = min(len(pairs) + int(len(pairs) * share), n * (n - 1) // 2)
    while len(pairs) < wanted:
        low, high = sorted(rng.integers(n, size=2).tolist())
        if low != high:
            pairs.add((low, high))
    return np.array(sorted(pairs))
