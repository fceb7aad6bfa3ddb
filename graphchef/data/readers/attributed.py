"""A GraphML or GML document as `Graphs`, its attributes read like the columns of a table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from graphchef.arrays import Array
from graphchef.data.build import build_graphs
from graphchef.data.graphs import Column, Graphs, Task
from graphchef.data.options import Options
from graphchef.data.readers.archives import plain_name
from graphchef.data.readers.attributed_edges import direction_of, edge_kinds, edge_type_of, listed_edges
from graphchef.data.readers.documents import Document, Item, Network, table_of, without_boxes
from graphchef.data.readers.drawing import drawing_attributes
from graphchef.data.remembering import GUESSED_DIRECTION
from graphchef.data.tables.cells import as_written, categories_of
from graphchef.data.tables.features import Features, read_features
from graphchef.data.tables.labels import Labelling, read_labels
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, listing

_NAMES = ("name", "label")
_SERIAL = re.compile(r"(n[0-9]+::)*[ng]?-?[0-9]*", re.IGNORECASE)  # an id that a program made up
_MOST_CODES = 20


@dataclass(frozen=True)
class _Described:
    """What the attributes of nodes and graphs say."""

    task: Task
    ids: Array
    node_ids: Array
    labelling: Labelling
    features: Features


def graphs_of(name: str, document: Document, options: Options) -> Graphs:
    networks, notes = without_boxes(document)
    node_graph = np.repeat(np.arange(len(networks)), [len(network.nodes) for network in networks])
    if len(node_graph) == 0:
        raise GraphChefError(f"{name} holds no graph with nodes. Give a file that does.")
    found = _describe(name, networks, document.texts, options, notes)
    directed = direction_of(networks, options, notes)
    is_guessed = options.directed is None and len(edge_kinds(networks)) > 1
    listed = listed_edges(name, networks, directed, options)
    edge_type = edge_type_of(name, listed, options, notes)
    graphs = build_graphs(
        name=plain_name(Path(name)),
        n_nodes=len(node_graph),
        edges=listed.edges,
        directed=directed,
        labels=found.labelling.labels,
        classes=found.labelling.classes,
        node_graph=node_graph,
        n_graphs=len(networks),
        task=found.task,
        columns=found.features.columns,
        edge_columns=[edge_type] if edge_type else [],
        edge_type=edge_type.name if edge_type else None,
        ids=_told_apart(found.ids, node_graph) if found.task == "node" else found.ids,
        node_ids=found.node_ids,
        given_split=found.labelling.given_split,
        notes=[*notes, *found.labelling.notes, *found.features.notes],
        groups=found.labelling.groups,
        positive=found.labelling.positive,
        reading={**found.labelling.reading, **({GUESSED_DIRECTION: "yes"} if is_guessed else {})},
        spare=found.features.spare,
    )
    return replace(graphs, listed=listed)


def _describe(
    name: str, networks: list[Network], texts: set[str], options: Options, notes: list[str]
) -> _Described:
    nodes = [node for network in networks for node in network.nodes]
    of_nodes, of_graphs = table_of(name, nodes, options), table_of(name, networks, options)
    for each in options.ignore:
        (of_graphs if of_graphs.get(each) else of_nodes).find(each, "--ignore")
    task = _task(of_nodes, of_graphs, options)
    drawn = drawing_attributes(of_nodes, [options.target or options.remembered.get("target"), options.group])
    if drawn:
        notes.append(f"Attributes left out (drawing): {listing(drawn, most=12)}.")
    if task == "node":
        ids, labelling = _labelled(of_nodes, nodes, drawn, options)
        node_ids, taken = ids, labelling.used
    else:
        ids, labelling = _labelled(of_graphs, networks, [], options)
        node_ids, node_name = _ids(of_nodes, nodes, replace(options, id_column=None, remembered={}))
        taken = (node_name,) if node_name else ()
    features = read_features(
        of_nodes, [each for each in of_nodes.names if each not in (*taken, *drawn)], options
    )
    if not options.remembered:
        features = replace(features, columns=_as_declared(features.columns, of_nodes, texts))
    return _Described(task, ids, node_ids, labelling, features)


def _labelled(
    table: Table, items: Sequence[Item], drawn: list[str], options: Options
) -> tuple[Array, Labelling]:
    """The instances' ids and labels. An attribute that gives the ids counts among those used."""
    ids, name = _ids(table, items, options)
    own = replace(options, ignore=tuple(filter(table.get, options.ignore)))
    labelling = read_labels(table, own, reserved=[*drawn, name] if name else drawn)
    if name is None:
        return ids, labelling
    notes = [f"Took {name!r} as the ids; --id-column names another."] if options.id_column is None else []
    return ids, replace(
        labelling,
        used=(*labelling.used, name),
        reading={**labelling.reading, "id_column": name},
        notes=(*notes, *labelling.notes),
    )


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


def _as_declared(columns: Sequence[Column], table: Table, texts: set[str]) -> tuple[Column, ...]:
    """A few whole numbers that the file calls text are codes. Many are quantities, imported carelessly."""

    def is_codes(column: Column) -> bool:
        cells = set(table.cells(column.name)) - {""}
        return len(cells) <= _MOST_CODES and all(map(str.isdecimal, cells)) and not cells <= {"0", "1"}

    return tuple(
        categories_of(as_written(each.name, table.cells(each.name)))[0]
        if each.name in texts and each.categories is None and is_codes(each)
        else each
        for each in columns
    )
