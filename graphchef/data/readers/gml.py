"""GML, the Graph Modelling Language. networkx's parser is passed over, since it refuses repeated edges."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from graphchef import progress
from graphchef.data.graphs import Graphs
from graphchef.data.options import Options
from graphchef.data.readers.attributed import graphs_of
from graphchef.data.readers.documents import Document, Edge, Item, Network
from graphchef.data.readers.texts import read_text
from graphchef.errors import GraphChefError, listing

# Gephi and Cytoscape put a backslash before a quote inside a string; a path may end in one all the same.
_TOKEN = re.compile(r'\n|#[^\n]*|"(?:[^"\\]++|\\"(?![ \t]*(?:[\n\]]|\Z))|\\)*+"|[\[\]"]|[^\s\[\]"]+')
_KEY = re.compile(r"[^\W\d]\S*")
_ENTITY = re.compile(r"&#?\w{1,32};")
_DEEPEST = 200  # lists
_PLUMBING = {"graph": ("multigraph", "hierarchic"), "node": ("isGroup", "gid"), "edge": ("key",)}
_LINES_A_STEP = 10_000


@dataclass(slots=True)
class _List:
    line: int
    key: str
    values: dict[str, str] = field(default_factory=dict)
    network: Network | None = None


def read_gml(path: Path, options: Options) -> Graphs:
    text, notes = read_text(path, options)
    document = parse_gml(path.name, text)
    document.notes[:0] = notes
    return graphs_of(path.name, document, options)


def parse_gml(name: str, text: str) -> Document:
    document, opened = Document(), [_List(0, "")]
    several: dict[str, None] = {}  # the attributes that hold more than one value, in order
    for line, key, value in _pairs(name, text):
        top = opened[-1]
        is_item = (len(opened) == 2 and top.network) or (len(opened) == 3 and top.key in ("node", "edge"))
        if value == "[":
            if len(opened) > _DEEPEST:
                raise _fault(name, line, f"has lists nested over {_DEEPEST} deep")
            if is_item and not (top.network and key in ("node", "edge")):
                several[key] = None
            opened.append(
                _List(line, key, network=Network(line) if (len(opened), key) == (1, "graph") else None)
            )
        elif value == "]":
            if len(opened) == 1:
                raise _fault(name, line, "closes a list that is not open")
            _close(opened.pop(), opened[-1], document)
        elif is_item:
            if key in top.values:
                if key in ("id", "source", "target"):
                    raise _fault(name, line, f"gives a second {key}")
                several[key] = None
            top.values[key] = _plain(value)
            if top.key == "node" and value.startswith('"'):
                document.texts.add(key)
    if len(opened) > 1:
        raise _fault(name, opened[-1].line, "opens a list that never closes")
    return _without(document, list(several))


def _fault(name: str, line: int, what: str) -> GraphChefError:
    return GraphChefError(f"Line {line:,} of {name} {what}. Export it as GML again; it may be cut short.")


def _pairs(name: str, text: str) -> Iterator[tuple[int, str, str]]:
    """Each key with its line and its value, which may be "[". The end of a list has the value "]"."""
    line, key = 1, ""
    with progress.bar(f"Reading {name}", text.count("\n") // _LINES_A_STEP) as advance:
        for match in _TOKEN.finditer(text):
            token = match[0]
            if token == "\n":
                line += 1
                if line % _LINES_A_STEP == 0:
                    advance(1)
            elif token[0] == "#" and not (key and re.fullmatch(r"#[0-9a-fA-F]{6,8}\s*", token)):
                continue
            elif token == '"':
                raise _fault(name, line, "opens a quote that never closes")
            elif token == "]" and key:
                raise _fault(name, line, f"has no value for {key[:40]!r}")
            elif key or token == "]":
                yield line, key, token
                line, key = line + token.count("\n"), ""
            elif _KEY.fullmatch(token):
                key = token
            else:
                raise _fault(name, line, f"has {token[:40]!r} where a key should be")
    if key:
        raise _fault(name, line, f"has no value for {key[:40]!r}")


def _plain(token: str) -> str:
    if not token.startswith('"'):
        return token
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), token[1:-1].replace('\\"', '"'))


def _close(closed: _List, parent: _List, document: Document) -> None:
    values = {key: value for key, value in closed.values.items() if key not in _PLUMBING.get(closed.key, ())}
    own = values.pop("id", "")
    if network := closed.network:
        stated = values.pop("directed", None)
        network.id, network.attributes, network.directed = own, values, _is_true(stated)
        for edge in network.edges:  # the graph may state its direction after its edges
            edge.directed = _is_true(edge.attributes.pop("directed", stated))
        document.networks.append(network)
    elif parent.network and closed.key == "node":
        parent.network.nodes.append(Item(closed.line, own, values))
        if _is_true(closed.values.get("isGroup")):
            parent.network.boxes.add(own)
    elif parent.network and closed.key == "edge":
        source, target = values.pop("source", ""), values.pop("target", "")
        parent.network.edges.append(Edge(closed.line, own, values, source, target))


def _is_true(value: str | None) -> bool:
    return (value or "").lower() in ("1", "true")


def _without(document: Document, keys: list[str]) -> Document:
    for network in document.networks if keys else ():
        for item in (network, *network.nodes, *network.edges):
            item.attributes = {key: value for key, value in item.attributes.items() if key not in keys}
    if keys:
        document.notes.append(f"Attributes left out (drawing, or several values): {listing(keys, most=12)}.")
    return document
