"""Finding the instance that a user means, and cutting out all that its prediction can depend on."""

from __future__ import annotations

from collections import Counter
from difflib import get_close_matches
from numbers import Integral
from typing import NamedTuple

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import Graphs, name_of
from graphchef.errors import GraphChefError, listing

MOST_COMPARED = 200_000  # ids, when looking for the nearest


class Field(NamedTuple):
    """One instance's graph, or its node with all within the recipe's depth."""

    graphs: Graphs  # with that one instance
    nodes: Array  # their positions in the whole data
    edges: Array  # likewise


def position_of(graphs: Graphs, index: object, name: object) -> int:
    """Of the instance in the input's row `index`, or with the id `name`."""
    if (index is None) == (name is None):
        raise GraphChefError("Say which instance to explain, by either its index or its id.")
    rows = graphs.input_rows
    if name is not None:
        ids = graphs.ids.astype(str)
        found, lost = (
            np.flatnonzero(ids == name_of(name)),
            [each for each in graphs.left_out if each.id == name_of(name)],
        )
    elif isinstance(index, Integral) and not isinstance(index, bool):
        found, lost = np.flatnonzero(rows == index), [each for each in graphs.left_out if each.row == index]
    else:
        raise GraphChefError(f"An index is a whole number, not {index!r}. A name goes in the id.")
    if len(found) == 1:
        return int(found[0])
    if len(found):
        raise GraphChefError(
            f"The id {name_of(name)!r} is in the rows {listing(rows[found])}. Choose one by its index."
        )
    if lost:
        raise GraphChefError(
            f"Row {lost[0].row} of {graphs.name} was left out, so it has no prediction: {lost[0].reason}."
        )
    if name is None:
        last = len(graphs) + graphs.skipped - 1
        raise GraphChefError(f"{graphs.name} has no index {index}. Choose one from 0 to {last}.")
    raise GraphChefError(
        f"{graphs.name} has no id {name_of(name)!r}. The nearest are {listing(_nearest(name_of(name), ids))}."
    )


def field_of(graphs: Graphs, position: int, depth: int) -> Field:
    source, target = graphs.edges
    if graphs.targets is None:
        is_kept = graphs.node_graph == position
    else:
        is_kept = np.arange(graphs.n_nodes) == graphs.targets[position]
        for _ in range(depth):
            is_kept[graphs.edges[:, is_kept[source] | is_kept[target]]] = True
    nodes, edges = np.flatnonzero(is_kept), np.flatnonzero(is_kept[source] & is_kept[target])
    one = slice(position, position + 1)
    part = Graphs(
        name=graphs.name,
        n_graphs=1,
        node_graph=np.zeros(len(nodes), np.int32),
        edges=np.searchsorted(nodes, graphs.edges[:, edges]),
        directed=graphs.directed,
        targets=None if graphs.targets is None else np.searchsorted(nodes, graphs.targets[one]),
        labels=graphs.labels[one],
        classes=graphs.classes,
        ids=graphs.ids[one],
        node_ids=distinct_ids(graphs.node_ids[nodes]),
        columns=tuple(column.take(nodes) for column in graphs.columns),
        edge_columns=tuple(column.take(edges) for column in graphs.edge_columns),
        edge_type=graphs.edge_type,
        smiles=None if graphs.smiles is None else graphs.smiles[one],
    )
    return Field(part, nodes, edges)


def distinct_ids(ids: Array) -> Array:
    """A repeated id, such as a word of a sentence, becomes "the", "the #2" and so on."""
    if len(set(ids.tolist())) == len(ids):
        return ids
    names, taken, seen = [], set(map(str, ids.tolist())), Counter[str]()
    for given in map(str, ids.tolist()):
        seen[given] += 1
        while seen[given] > 1 and f"{given} #{seen[given]}" in taken:
            seen[given] += 1
        names.append(given if seen[given] == 1 else f"{given} #{seen[given]}")
    return np.array(names, object)


def _nearest(name: str, ids: Array) -> list[str]:
    distinct = list(dict.fromkeys(ids[:MOST_COMPARED].tolist()))
    if name.isdecimal() and len(name) < 19 and all(each.isdecimal() and len(each) < 19 for each in distinct):
        return sorted(distinct, key=lambda each: abs(int(each) - int(name)))[:3]
    by_folded = {each.casefold(): each for each in distinct}
    near = get_close_matches(name.casefold(), by_folded, 3) or get_close_matches(
        name, list(by_folded)[:5000], 3, 0
    )
    return [by_folded[each] for each in near]
