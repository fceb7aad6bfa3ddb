"""What GraphML and GML both hold: graphs, nodes and edges, each with attributes as text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from graphchef.data.options import Options
from graphchef.data.readers.texts import with_reading
from graphchef.data.tables import limits
from graphchef.data.tables.table import Table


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


def without_boxes(document: Document) -> tuple[list[Network], list[str]]:
    """The networks, and the notes so far. A box stays as a node only if an edge reaches it."""
    networks, dropped = [], 0
    for network in document.networks:
        bare = network.boxes and network.boxes - {end for e in network.edges for end in (e.source, e.target)}
        networks.append(replace(network, nodes=[node for node in network.nodes if node.id not in bare]))
        dropped += len(bare)
    note = f"Nested nodes are read as part of the graph around them. Their boxes, left out: {dropped:,}."
    return networks, [*document.notes, *[note] * any(network.boxes for network in networks)]


def table_of(name: str, items: Sequence[Item], options: Options) -> Table:
    keys = dict.fromkeys(key for item in items for key in item.attributes)
    limits.check_shape(name, len(items), len(keys))
    table = Table.of(name, {key: [item.attributes.get(key, "") for item in items] for key in keys})
    lines = np.array([item.line for item in items], np.int64)
    return with_reading(replace(table, lines=lines), replace(options, decimal=options.decimal or "."))
