"""The edges of a GraphML or GML document: their direction, their ends and their type."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphchef.data.graphs import Column, Listed
from graphchef.data.names import key_of
from graphchef.data.options import Options
from graphchef.data.readers.documents import Edge, Network, table_of
from graphchef.data.tables.cells import as_written, categories_of
from graphchef.errors import GraphChefError, listing

_MOST_TYPES = 100


def edge_kinds(networks: Sequence[Network]) -> set[bool]:
    """True if some edge is directed, and False if some edge is not."""
    return {edge.directed for network in networks for edge in network.edges}


def direction_of(networks: Sequence[Network], options: Options, notes: list[str]) -> bool:
    kinds = edge_kinds(networks)
    stated = any(kinds or (network.directed for network in networks))
    if options.directed is None and stated:
        notes.append("The file's edges are directed, so in and out are separate relations; see --undirected.")
    if options.directed is False and stated:
        notes.append("The edges' directions are ignored.")
    directed = stated if options.directed is None else options.directed
    if directed and False in kinds:
        notes.append("The file's undirected edges count in both directions.")
    return directed


def listed_edges(name: str, networks: Sequence[Network], directed: bool, options: Options) -> Listed:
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
    table = table_of(name, edges, options)
    columns = tuple(as_written(each, table.cells(each)) for each in table.names)
    return Listed(np.array(pairs, np.int32).reshape(-1, 2).T, columns, may_direct=directed)


def _positions(name: str, network: Network, start: int) -> dict[str, int]:
    position: dict[str, int] = {}
    for number, node in enumerate(network.nodes, start):
        if not node.id or position.setdefault(node.id, number) != number:
            fault = f"repeats the id {node.id[:60]!r}" if node.id else "has no id"
            raise GraphChefError(f"The node on line {node.line:,} of {name} {fault}. Give each its own.")
    return position


def edge_type_of(name: str, listed: Listed, options: Options, notes: list[str]) -> Column | None:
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
