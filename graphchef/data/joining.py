"""Several `Graphs` as one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from graphchef.arrays import Array
from graphchef.data.graphs import Column, Graphs, Listed, Truth, natural_order
from graphchef.errors import GraphChefError


def join(parts: Sequence[Graphs]) -> Graphs:
    """The instances of each part in turn. Selections of one graph's nodes go on sharing that graph."""
    first = parts[0]
    if len(parts) == 1:
        return first
    _check_alike(parts)
    labels, classes = _recode([(part.labels, part.classes) for part in parts])
    joined = replace(
        first,
        labels=labels,
        classes=classes,
        ids=np.concatenate([part.ids for part in parts]),
        given_split=_in_turn([part.given_split for part in parts]),
        smiles=_in_turn([part.smiles for part in parts]),
        groups=_groups(parts),
        rows=None,
        left_out=(),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )
    if first.task == "node" and all(_same_graph(first, part) for part in parts):
        return replace(joined, targets=_targets(parts, [0] * len(parts)), truth=_truth(parts, shared=True))
    return _side_by_side(joined, parts)


def _in_turn(arrays: list[Array | None]) -> Array | None:
    present = [array for array in arrays if array is not None]
    return np.concatenate(present) if len(present) == len(arrays) else None


def _groups(parts: Sequence[Graphs]) -> Array | None:
    """Selections of one dataset share their groups. Two datasets number theirs apart, so they share none."""
    offsets: dict[int, int] = {}
    top = max((int(part.groups.max(initial=0)) + 1 for part in parts if part.groups is not None), default=0)
    groups = []
    for part in parts:  # selecting keeps the very same `reading`
        offset = offsets.setdefault(id(part.reading), top * len(offsets))
        groups.append(None if part.groups is None else part.groups.astype(np.int64) + offset)
    return _in_turn(groups)


def _check_alike(parts: Sequence[Graphs]) -> None:
    def traits(part: Graphs) -> dict[str, object]:
        return {
            "task": part.task,
            "direction": part.directed,
            "edge type": part.edge_type,
            "node columns": {(column.name, column.categories is None) for column in part.columns},
            "edge columns": {(column.name, column.categories is None) for column in part.edge_columns},
        }

    expected = traits(parts[0])
    for index, part in enumerate(parts):
        if differing := [trait for trait, value in traits(part).items() if value != expected[trait]]:
            raise GraphChefError(
                f"Items 0 and {index} of the list differ in their {' and '.join(differing)}. "
                "Give Graphs that were read the same way."
            )


def _same_graph(one: Graphs, other: Graphs) -> bool:
    return (
        one.edges is other.edges and one.columns is other.columns and one.edge_columns is other.edge_columns
    )


def _side_by_side(joined: Graphs, parts: Sequence[Graphs]) -> Graphs:
    first_node = np.cumsum([0, *(part.n_nodes for part in parts)]).tolist()
    first_graph = np.cumsum([0, *(part.n_graphs for part in parts)]).tolist()
    return replace(
        joined,
        n_graphs=first_graph[-1],
        node_graph=np.concatenate([part.node_graph + first_graph[i] for i, part in enumerate(parts)]),
        edges=np.concatenate([part.edges + first_node[i] for i, part in enumerate(parts)], axis=1),
        targets=_targets(parts, first_node),
        node_ids=np.concatenate([part.node_ids for part in parts]),
        columns=_columns([part.columns for part in parts]),
        edge_columns=_columns([part.edge_columns for part in parts]),
        truth=_truth(parts, shared=False),
        spare=_common_columns([part.spare for part in parts]),
        listed=_listed(parts, first_node),
    )


def _listed(parts: Sequence[Graphs], first_node: list[int]) -> Listed | None:
    lists = [part.listed for part in parts if part.listed]
    if len(lists) < len(parts):
        return None
    # With their ends in another order, the parts' edges would no longer have one direction.
    ends = {(part.reading.get("from_column"), part.reading.get("to_column")) for part in parts}
    return Listed(
        np.concatenate([each.edges + first_node[i] for i, each in enumerate(lists)], axis=1),
        _common_columns([each.columns for each in lists]),
        may_direct=len(ends) == 1 and all(each.may_direct for each in lists),
        passed_over=lists[0].passed_over,
    )


def _common_columns(per_part: list[tuple[Column, ...]]) -> tuple[Column, ...]:
    common = set.intersection(*({column.name for column in columns} for columns in per_part))
    return _columns([tuple(column for column in columns if column.name in common) for columns in per_part])


def _targets(parts: Sequence[Graphs], first_node: list[int]) -> Array | None:
    targets = [part.targets + first_node[i] for i, part in enumerate(parts) if part.targets is not None]
    return np.concatenate(targets) if targets else None


def _truth(parts: Sequence[Graphs], *, shared: bool) -> Truth | None:
    truths = [part.truth for part in parts if part.truth]
    if len(truths) < len(parts):
        return None
    stack = sparse.vstack if shared else sparse.block_diag
    return Truth(
        stack([t.nodes for t in truths], format="csr"), stack([t.edges for t in truths], format="csr")
    )


def _columns(per_part: list[tuple[Column, ...]]) -> tuple[Column, ...]:
    by_name: dict[str, list[Column]] = {}
    for columns in per_part:
        for column in columns:
            by_name.setdefault(column.name, []).append(column)
    return tuple(
        Column(name, np.concatenate([piece.values for piece in pieces]))
        if pieces[0].categories is None
        else Column(name, *_recode([(piece.values, piece.categories or ()) for piece in pieces]))
        for name, pieces in by_name.items()
    )


def _recode(coded: list[tuple[Array, tuple[str, ...]]]) -> tuple[Array, tuple[str, ...]]:
    """Codes into one list of names, from codes into several; -1 stays -1."""
    names = coded[0][1]
    if any(own != names for _, own in coded):
        names = tuple(sorted({name for _, own in coded for name in own}, key=natural_order))
    position = {name: index for index, name in enumerate(names)}
    recoded = [np.array([*(position[name] for name in own), -1], np.int32)[codes] for codes, own in coded]
    return np.concatenate(recoded), names
