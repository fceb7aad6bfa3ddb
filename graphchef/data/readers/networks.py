"""networkx graphs, with their attributes as columns."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.data.build import build_graphs
from graphchef.data.columns import categorical, class_labels, labels_or_fault
from graphchef.data.graphs import Column, Graphs, Task
from graphchef.data.options import Options
from graphchef.data.remembering import GUESSED_TARGET, NO_TARGET, SPARSE_COLUMNS, features_in
from graphchef.errors import GraphChefError, listing

USUAL_TARGETS = ("y", "label")
Attributes = dict[str, list[Any]]  # a value per node, edge or graph; None where it has none
Places = dict[Task, Attributes]


def read_networkx(networks: Sequence[Any], options: Options) -> Graphs:
    name = str(networks[0].name) if len(networks) == 1 and networks[0].name else "networkx data"
    notes: list[str] = []
    of_nodes = _attributes([data for network in networks for _, data in network.nodes(data=True)])
    places: Places = {"graph": _attributes([network.graph for network in networks]), "node": of_nodes}
    targets = _possible_targets(places, len(networks), options)
    task = targets[0][0] if targets else options.task or ("node" if len(networks) == 1 else "graph")
    labels, classes, fault = labels_or_fault(lambda: _take_labels(places, targets))
    reading = {SPARSE_COLUMNS: "yes", **(fault or _about_target(name, targets, options, notes))}
    directed = _direction(networks, options, notes)
    edges, of_edges = _edges(networks, directed)
    sizes = [len(network) for network in networks]
    return build_graphs(
        name=name,
        n_nodes=sum(sizes),
        edges=edges,
        directed=directed,
        labels=labels,
        classes=classes,
        node_graph=np.repeat(np.arange(len(networks)), sizes),
        n_graphs=len(networks),
        task=task,
        columns=_columns(of_nodes, "node", notes),
        edge_columns=_columns(of_edges, "edge", notes),
        node_ids=_node_ids(networks, task),
        notes=notes,
        reading=reading,
    )


def _attributes(owners: Sequence[Mapping[Hashable, Any]]) -> Attributes:
    keys = dict.fromkeys(key for owner in owners for key in owner)
    if len({str(key) for key in keys}) < len(keys):
        raise GraphChefError(f"Two of the attributes {listing(keys)} read the same. Give each its own name.")
    return {str(key): [_plain(owner.get(key)) for owner in owners] for key in keys}


def _plain(value: Any) -> Any:
    """Arrays, tensors and tuples as lists, their scalars as Python's, and anything missing as None."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    is_nan = isinstance(value, float) and np.isnan(value)
    return None if is_nan or type(value).__name__ in ("NAType", "NaTType") else value


def _possible_targets(places: Places, n_graphs: int, options: Options) -> list[tuple[Task, str]]:
    places = {options.task: places[options.task]} if options.task else places
    named = options.target or options.remembered.get("target")
    wanted = USUAL_TARGETS if named is None else (named,)
    found = [(place, key) for place, attributes in places.items() for key in wanted if key in attributes]
    if named is None:
        features = {("node", key) for key in features_in(options.remembered)}
        found = [(place, key) for place, key in found if not _is_coordinate(key, places[place])]
        found = [pair for pair in found if pair not in features]
    if n_graphs > 1:  # in a set of labelled graphs, the nodes' labels are features such as elements
        found = [pair for pair in found if pair[0] == "graph"] or found
    if options.target is not None and not found:
        present = listing((key for attributes in places.values() for key in attributes), most=12)
        raise GraphChefError(
            f"There is no {' or '.join(places)} attribute {named!r}; there are {present}. Name one of them."
        )
    return found


def _take_labels(places: Places, targets: list[tuple[Task, str]]) -> tuple[Array | None, tuple[str, ...]]:
    """Whatever may be the class leaves `places`, so that it never becomes a feature."""
    values = [places[place].pop(key) for place, key in targets]
    if len(targets) > 1:
        choices = " or ".join(f"the {place} attribute {key!r}" for place, key in targets)
        raise GraphChefError(f"The class could be {choices}. Choose with target= and task=.")
    return _labels(f"The attribute {targets[0][1]!r}", values[0]) if targets else (None, ())


def _about_target(
    name: str, targets: list[tuple[Task, str]], options: Options, notes: list[str]
) -> dict[str, str]:
    """For `Graphs.reading`."""
    named = options.target or options.remembered.get("target")
    if not targets and named:
        return {NO_TARGET: f"{name} has no attribute {named!r}, the recipe's target. Add it."}
    if not targets:
        notes.append("No attribute was named as target, so the data is unlabelled.")
        return {}
    place, key = targets[0]
    if named:
        return {"target": key}
    notes.append(f"The {place} attribute {key!r} is taken as the class.")
    return {"target": key, GUESSED_TARGET: key}


def _is_coordinate(key: str, attributes: Attributes) -> bool:
    return (
        key == "y"
        and any(isinstance(value, Real) for value in attributes.get("x", ()))
        and any(isinstance(value, float) and not value.is_integer() for value in attributes["y"])
    )


def _labels(where: str, values: list[Any]) -> tuple[Array, tuple[str, ...]]:
    y = np.empty(len(values), object)
    for index, value in enumerate(values):
        while isinstance(value, list) and len(value) == 1:
            value = value[0]
        if isinstance(value, list | set | frozenset | dict):
            raise GraphChefError(f"{where} holds several values at once. Give one class for each instance.")
        y[index] = value
    return class_labels(where, y)


def _direction(networks: Sequence[Any], options: Options, notes: list[str]) -> bool:
    kinds = {bool(network.is_directed()) for network in networks}
    # Graphs that are all undirected stay so, for a directed recipe to warn of.
    directed = (options.with_direction_of_recipe() if True in kinds else options).directed
    if directed is None and len(kinds) > 1:
        raise GraphChefError("Some of the graphs are directed and some are not. Choose with directed=.")
    if directed is False and True in kinds:
        notes.append("The edges' directions are ignored.")
    return kinds.pop() if directed is None else directed


def _edges(networks: Sequence[Any], directed: bool) -> tuple[Array, Attributes]:
    pairs, data, start = [], [], 0
    for network in networks:
        index = {node: start + position for position, node in enumerate(network)}
        both_ways = directed and not network.is_directed()
        for source, target, attributes in network.edges(data=True):
            pair = (index[source], index[target])
            for listed in (pair, pair[::-1]) if both_ways and source != target else (pair,):
                pairs.append(listed)
                data.append(attributes)
        start += len(index)
    return np.array(pairs, dtype=np.int64).reshape(-1, 2).T, _attributes(data)


def _node_ids(networks: Sequence[Any], task: Task) -> Array:
    nodes = [node for network in networks for node in network]
    if task == "node" and len(set(nodes)) < len(nodes):
        return np.array([f"{index}:{node}" for index, network in enumerate(networks) for node in network])
    if all(isinstance(node, int | np.integer) and abs(int(node)) < 2**63 for node in nodes):
        return np.array(nodes, dtype=np.int64)
    return np.array([str(node) for node in nodes])


def _columns(attributes: Attributes, owner: str, notes: list[str]) -> list[Column]:
    return [column for key, values in attributes.items() for column in _typed(key, values, owner, notes)]


def _typed(name: str, values: list[Any], owner: str, notes: list[str]) -> list[Column]:
    """An attribute's columns, by the types of its values. On edges, integers are codes of edge types."""
    kinds = {type(value) for value in values if value is not None}
    if kinds == {list}:
        return _columns(_by_position(name, values, owner), owner, notes)
    if not all(issubclass(kind, Real | str) for kind in kinds):
        notes.append(f"The {owner} attribute {name!r} is left out: it is not numbers or text.")
        return []
    text = [issubclass(kind, str) for kind in kinds]
    if any(text) and not all(text):
        notes.append(f"The {owner} attribute {name!r} mixes numbers and text, so it is read as categories.")
    if any(text) or (owner == "edge" and all(issubclass(kind, Integral) for kind in kinds)):
        return [categorical(name, values)]
    return [Column(name, np.array([np.nan if value is None else float(value) for value in values]))]


def _by_position(name: str, values: list[Any], owner: str) -> Attributes:
    lengths = sorted({len(value) for value in values if value is not None})
    if len(lengths) > 1:
        raise GraphChefError(
            f"The {owner} attribute {name!r} holds lists of {lengths[0]} to {lengths[-1]} values. "
            "Give them one length, or remove the attribute."
        )
    return {
        f"x{index}" if name == "x" else f"{name}[{index}]": [value and value[index] for value in values]
        for index in range(lengths[0])
    }
