"""What GraphML and GML both hold: graphs, nodes and edges with attributes, and how it becomes `Graphs`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from graphchef.arrays import Array
from graphchef.data.build import build_graphs
from graphchef.data.graphs import Column, Graphs, Listed, Task
from graphchef.data.names import key_of
from graphchef.data.options import Options
from graphchef.data.readers.archives import plain_name
from graphchef.data.readers.drawing import drawing_attributes
from graphchef.data.readers.texts import with_reading
from graphchef.data.tables import limits
from graphchef.data.tables.cells import as_written, categories_of
from graphchef.data.tables.features import read_features
from graphchef.data.tables.labels import read_labels
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, listing

_NAMES = ("name", "label")
_SERIAL = re.compile(r"(n[0-9]+::)*[ng]?-?[0-9]*", re.IGNORECASE)  # an id that a program made up
_MOST_CODES = 20
_MOST_TYPES = 100


@dataclass(slots=True)
class Item:
    """A graph, a node or an edge."""

    line: int
    id: str = ""
    attributes: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Edge(Item):
    source: str = ""
    target: str = ""
    directed: bool = False


@dataclass(slots=True)
class Network(Item):
    directed: bool = False
    nodes: list[Item] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    boxes: set[str] = field(default_factory=set)  # the ids of nodes that are drawn around other nodes


@dataclass
class Document:
    networks: list[Network] = field(default_factory=list)
    texts: set[str] = field(default_factory=set)  # the node attributes that the file calls text
    notes: list[str] = field(default_factory=list)


def graphs_of(name: str, document: Document, options: Options) -> Graphs:
    networks, notes = _without_boxes(document)
    nodes = [node for network in networks for node in network.nodes]
    if not nodes:
        raise GraphChefError(f"{name} holds no graph with nodes. Give a file that does.")
    node_graph = np.repeat(np.arange(len(networks)), [len(network.nodes) for network in networks])
    of_nodes, of_graphs = _table(name, nodes, options), _table(name, networks, options)
    for each in options.ignore:
        if of_graphs.get(each) is None:
            of_nodes.find(each, "--ignore")
    task = _task(of_nodes, of_graphs, options)
    node_ids, node_name = _ids(
        of_nodes, nodes, options if task == "node" else replace(options, id_column=None)
    )
    ids, own_name = (node_ids, node_name) if task == "node" else _ids(of_graphs, networks, options)
    table = of_nodes if task == "node" else of_graphs
    drawn = drawing_attributes(
        of_nodes, keep=[options.target or options.remembered.get("target"), options.group]
    )
    reserved = [each for each in (own_name, *(drawn if task == "node" else ())) if each]
    labelling = read_labels(
        table, replace(options, ignore=tuple(filter(table.get, options.ignore))), reserved=reserved
    )
    taken = {node_name, *drawn, *(labelling.used if task == "node" else ())}
    features = read_features(of_nodes, [each for each in of_nodes.names if each not in taken], options)
    columns = features.columns if options.remembered else _as_declared(features.columns, of_nodes, document)
    notes += [f"Took the attribute {own_name!r} as the ids."] * bool(own_name and options.id_column is None)
    notes += [f"Attributes left out (drawing): {listing(drawn, most=12)}."] * bool(drawn)
    directed = _direction(networks, options, notes)
    listed = _listed(name, networks, directed, options)
    edge_type = _edge_type(name, listed, options, notes)
    graphs = build_graphs(
        name=plain_name(Path(name)),
        n_nodes=len(nodes),
        edges=listed.edges,
        directed=directed,
        labels=labelling.labels,
        classes=labelling.classes,
        node_graph=node_graph,
        n_graphs=len(networks),
        task=task,
        columns=columns,
        edge_columns=[edge_type] if edge_type else [],
        edge_type=edge_type.name if edge_type else None,
        ids=_told_apart(ids, node_graph) if task == "node" else ids,
        node_ids=node_ids,
        given_split=labelling.given_split,
        notes=[*notes, *labelling.notes, *features.notes],
        groups=labelling.groups,
        positive=labelling.positive,
        reading={**labelling.reading, **({"id_column": own_name} if own_name else {})},
        spare=features.spare,
    )
    return replace(graphs, listed=listed)


def _without_boxes(document: Document) -> tuple[list[Network], list[str]]:
    """The networks, and the notes so far. A box stays as a node only if an edge reaches it."""
    networks, dropped = [], 0
    for network in document.networks:
        bare = network.boxes and network.boxes - {end for e in network.edges for end in (e.source, e.target)}
        networks.append(replace(network, nodes=[node for node in network.nodes if node.id not in bare]))
        dropped += len(bare)
    note = f"Nested nodes are read as part of the graph around them. Their boxes, left out: {dropped:,}."
    return networks, [*document.notes, *[note] * any(network.boxes for network in networks)]


def _table(name: str, items: Sequence[Item], options: Options) -> Table:
    keys = dict.fromkeys(key for item in items for key in item.attributes)
    limits.check_shape(name, len(items), len(keys))
    table = Table.of(name, {key: [item.attributes.get(key, "") for item in items] for key in keys})
    lines = np.array([item.line for item in items], np.int64)
    return with_reading(replace(table, lines=lines), replace(options, decimal=options.decimal or "."))


def _task(of_nodes: Table, of_graphs: Table, options: Options) -> Task:
    if options.task:
        return options.task
    on_nodes, on_graphs = of_nodes.get(options.target), of_graphs.get(options.target)
    if len(of_graphs) == 1:
        return "graph" if on_graphs and not on_nodes else "node"
    return "node" if on_nodes and not on_graphs else "graph"


def _ids(table: Table, items: Sequence[Item], options: Options) -> tuple[Array, str | None]:
    """The ids, and the attribute that they come from: a name stands in for ids that a program made up."""
    own = [item.id or str(position) for position, item in enumerate(items)]
    if options.id_column is not None:
        name: str | None = table.find(options.id_column, "--id-column")
    else:
        jobs = (options.target or options.remembered.get("target"), options.group, *options.ignore)
        wanted = (options.remembered.get("id_column"), *_NAMES) if all(map(_SERIAL.fullmatch, own)) else ()
        found = (each for each in map(table.get, wanted) if each and each not in map(table.get, jobs))
        name = next((each for each in found if len(set(table.cells(each)) - {""}) == len(table)), None)
    named = table.cells(name) if name else own
    return np.array([each or fallback for each, fallback in zip(named, own, strict=True)], object), name


def _told_apart(ids: Array, node_graph: Array) -> Array:
    if node_graph[-1] == 0 or len(set(ids)) == len(ids):
        return ids
    return np.array([f"{graph}:{each}" for graph, each in zip(node_graph, ids, strict=True)], object)


def _as_declared(columns: Sequence[Column], table: Table, document: Document) -> list[Column]:
    """A few whole numbers that the file calls text are codes. Many are quantities, imported carelessly."""

    def is_codes(column: Column) -> bool:
        cells = set(table.cells(column.name)) - {""}
        return len(cells) <= _MOST_CODES and all(map(str.isdecimal, cells)) and not cells <= {"0", "1"}

    return [
        categories_of(as_written(each.name, table.cells(each.name)))[0]
        if each.name in document.texts and each.categories is None and is_codes(each)
        else each
        for each in columns
    ]


def _direction(networks: Sequence[Network], options: Options, notes: list[str]) -> bool:
    kinds = {edge.directed for network in networks for edge in network.edges}
    stated = any(kinds or (network.directed for network in networks))
    if options.directed is None and stated:
        notes.append("The file's edges are directed, so in and out are separate relations; see --undirected.")
    if options.directed is False and stated:
        notes.append("The edges' directions are ignored.")
    directed = stated if options.directed is None else options.directed
    if directed and False in kinds:
        notes.append("The file's undirected edges count in both directions.")
    return directed


def _listed(name: str, networks: Sequence[Network], directed: bool, options: Options) -> Listed:
    pairs: list[tuple[int, int]] = []
    edges: list[Edge] = []
    start = 0
    for network in networks:
        position = _positions(name, network, start)
        for edge in network.edges:
            if unknown := [end for end in (edge.source, edge.target) if end not in position]:
                raise GraphChefError(
                    f"The edge on line {edge.line:,} of {name} reaches {unknown[0][:60]!r}, which is no node "
                    "of its graph. Add the node, or remove the edge."
                )
            pair = position[edge.source], position[edge.target]
            for each in dict.fromkeys((pair, pair[::-1])) if directed and not edge.directed else (pair,):
                pairs.append(each)
                edges.append(edge)
        start += len(position)
    table = _table(name, edges, options)
    columns = tuple(as_written(each, table.cells(each)) for each in table.names)
    return Listed(np.array(pairs, np.int32).reshape(-1, 2).T, columns, may_direct=directed)


def _positions(name: str, network: Network, start: int) -> dict[str, int]:
    position: dict[str, int] = {}
    for number, node in enumerate(network.nodes, start):
        if not node.id or position.setdefault(node.id, number) != number:
            fault = f"repeats the id {node.id[:60]!r}" if node.id else "has no id"
            raise GraphChefError(f"The node on line {node.line:,} of {name} {fault}. Give each its own.")
    return position


def _edge_type(name: str, listed: Listed, options: Options, notes: list[str]) -> Column | None:
    """Other attributes are dropped, or an edge's id would keep its repeats from merging."""
    wanted = options.edge_type or options.remembered.get("edge_type")
    chosen = next((each for each in listed.columns if wanted and key_of(each.name) == key_of(wanted)), None)
    others = [each.name for each in listed.columns if each is not chosen]
    if chosen is None and options.edge_type and listed.edges.size:
        raise GraphChefError(
            f"{name} has no edge attribute {wanted!r} for --edge-type. Choose from {listing(others)}."
        )
    if others:
        notes.append(
            f"Weights and other edge attributes are ignored: {listing(others)}. "
            "--edge-type makes relations of one that holds categories."
        )
    if chosen is None or wanted is None:
        return None
    if len(chosen.categories or ()) > _MOST_TYPES:
        raise GraphChefError(
            f"The edge attribute {wanted!r} has over {_MOST_TYPES} values. Give --edge-type one of a few."
        )
    return categories_of(chosen if options.edge_type else replace(chosen, name=wanted))[0]
