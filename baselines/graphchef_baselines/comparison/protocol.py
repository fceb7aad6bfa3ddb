"""What a comparison does, and which instances it does it on."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import Graphs, name_of
from graphchef.data.splits import Split
from graphchef.errors import GraphChefError, listing
from graphchef_baselines.comparison.truth import Marks
from graphchef_baselines.explainers.base import require, require_one_of
from graphchef_baselines.explainers.instance import REMOVALS, Removal

CURVE = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
LEAST_HOPS = 3
SCORED, STABILITY = 20, 5  # instances, by default
LEARNT_FROM = 200  # instances, unless more are scored
CONTRASTED = 2000  # training graphs that CoGE may compare with
LARGE = 15_000  # the mean cost of an instance beyond which all these numbers shrink in proportion


@dataclass(frozen=True, kw_only=True)
class Protocol:
    repeats: int
    seed: int
    sparsity: float
    removal: Removal
    stability: int  # instances on which it is measured
    inductive: float | None
    effort: float
    hops: int = LEAST_HOPS  # in a node task, how far from the target an edge is a candidate

    def __post_init__(self) -> None:
        require(1, repeats=self.repeats, hops=self.hops)
        require(0, stability=self.stability)
        require(0.001, effort=self.effort)
        require_one_of("removal", self.removal, REMOVALS)
        for name, share in (
            ("sparsity", self.sparsity),
            ("inductive", 0.5 if self.inductive is None else self.inductive),
        ):
            if not isinstance(share, float) or not 0 < share < 1:
                raise GraphChefError(f"{name} must be a share above 0 and below 1, not {share!r}.")

    @property
    def sparsities(self) -> list[float]:
        return sorted({*CURVE, self.sparsity})

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.repeats)


class Chosen(NamedTuple):
    """Positions of instances."""

    scored: Array
    learnt_from: Array
    contrasted: Array


def choose(
    graphs: Graphs,
    split: Split,
    marks: Marks | None,
    protocol: Protocol,
    instances: int | Iterable[int] | None,
    of_class: object,
    scale: float = 1.0,
) -> Chosen:
    """`instances` is how many to score, or the input's rows to use. `scale` shrinks the default numbers."""
    rng, share = np.random.default_rng(protocol.seed), protocol.inductive
    if isinstance(instances, Iterable):
        pool = _listed(graphs, list(instances))
        most = len(pool)
    else:
        most = max(math.ceil(SCORED * scale), 2) if instances is None else instances
        require(1, instances=most)
        most, size = int(most), math.ceil(max(LEARNT_FROM * scale, most / (1 - (share or 0))))
        pool = _eligible(graphs, split, marks, of_class, rng)[:size]
    contrasted = pool[:0]
    if graphs.task == "graph":
        contrasted = np.sort(rng.permutation(split.train)[: math.ceil(CONTRASTED * scale)])
    contrasted = contrasted[np.bincount(graphs.node_graph, minlength=len(graphs))[contrasted] > 0]
    if share is None:
        return Chosen(pool[:most], pool, np.setdiff1d(contrasted, pool[:most]))
    if len(pool) < 2:
        raise GraphChefError("An inductive comparison needs at least two instances. Leave --inductive out.")
    pool = rng.permutation(pool) if isinstance(instances, Iterable) else pool
    held_out, learnt_from = np.split(pool, [np.clip(round((1 - share) * len(pool)), 1, len(pool) - 1)])
    return Chosen(held_out[:most], learnt_from, np.setdiff1d(contrasted, held_out))


def _eligible(
    graphs: Graphs, split: Split, marks: Marks | None, of_class: object, rng: np.random.Generator
) -> Array:
    """Those with an edge and, if there is any, with ground truth: shuffled, but test instances first."""
    is_eligible = _have_edges(graphs) & (True if marks is None else marks.row_of >= 0)
    if of_class is not None:
        if name_of(of_class) not in graphs.classes:
            raise GraphChefError(
                f"There is no class {name_of(of_class)!r}. Choose from {listing(graphs.classes, 20)}."
            )
        is_eligible &= graphs.labels == graphs.classes.index(name_of(of_class))
    if not is_eligible.any():
        raise GraphChefError(
            f"No {graphs.task} of {graphs.name} that could be explained has an edge, so none can be scored."
        )
    pool = rng.permutation(np.flatnonzero(is_eligible))
    return pool[np.argsort(~np.isin(pool, split.test), kind="stable")]


def _listed(graphs: Graphs, rows: Sequence[int]) -> Array:
    position = {row: at for at, row in enumerate(graphs.input_rows.tolist())}
    has_edges = _have_edges(graphs)
    if wrong := [row for row in rows if row not in position or not has_edges[position[row]]]:
        raise GraphChefError(
            f"{graphs.name} has no {graphs.task} with an edge in the rows {listing(wrong)}. Leave those out."
        )
    if not len(rows):
        raise GraphChefError("The list of instances is empty. Give some rows, or a number.")
    return np.array([position[row] for row in dict.fromkeys(rows)])


def _have_edges(graphs: Graphs) -> Array:
    is_end = np.zeros(graphs.n_nodes, np.int32)
    is_end[graphs.edges[0]] = is_end[graphs.edges[1]] = 1
    return np.asarray(graphs.readout @ is_end > 0)
