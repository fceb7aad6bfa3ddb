"""GraphML. Entities are refused, and nothing outside the file is opened."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler, feature_external_ges

from defusedxml import DefusedXmlException
from defusedxml.expatreader import create_parser

from graphchef import progress
from graphchef.data.graphs import Graphs
from graphchef.data.options import Options
from graphchef.data.readers.archives import open_limited
from graphchef.data.readers.attributed import graphs_of
from graphchef.data.readers.documents import Document, Edge, Item, Network
from graphchef.data.readers.failures import decoding
from graphchef.data.readers.texts import read_text
from graphchef.errors import GraphChefError

_BLOCK = 1 << 20  # characters
_DEEPEST = 200  # elements
_DECLARED = re.compile(rb"\s*<\?xml[^>]*encoding=[\"'](?![Uu][Tt][Ff])([\w-]+)")
_PARENTS = {"node": ("graph",), "edge": ("graph",), "graph": ("graphml", "node"), "key": ("graphml",)}


@dataclass
class _Key:
    name: str | None  # None: a program's own markup, such as yEd's shapes
    owner: str
    is_text: bool
    default: str | None = None


@dataclass
class _Open:
    """An element that has not ended yet."""

    tag: str
    item: Item | None = None
    key: str = ""
    text: list[str] = field(default_factory=list)
    has_children: bool = False


def read_graphml(path: Path, options: Options) -> Graphs:
    with decoding(path), open_limited(path) as file:
        declared = _DECLARED.match(file.read(200))
    encoding = options.text_encoding or (declared[1].decode() if declared else None)
    text, notes = read_text(path, replace(options, text_encoding=encoding))
    document = parse_graphml(path.name, text)
    document.notes[:0] = notes
    return graphs_of(path.name, document, options)


def parse_graphml(name: str, text: str) -> Document:
    # A reference to a DTD is common and harmless: with this feature off, it is never followed.
    parser = create_parser(forbid_entities=True, forbid_external=False)
    parser.setFeature(feature_external_ges, False)
    parser.setContentHandler(handler := _Handler(name, parser))
    text = text.lstrip() or " "
    try:
        with progress.bar(f"Reading {name}", len(text) // _BLOCK + 1) as advance:
            for start in range(0, len(text), _BLOCK):
                parser.feed(text[start : start + _BLOCK])
                advance(1)
        parser.close()
    except DefusedXmlException as error:
        raise GraphChefError(
            f"{name} declares XML entities, which can grow without limit. Export it again without them."
        ) from error
    except SAXParseException as error:
        raise GraphChefError(
            f"{name} is not valid XML on line {error.getLineNumber():,} ({error.getMessage()}). "
            "Export it again, or check that it is not cut short."
        ) from error
    return handler.finished()


class _Handler(ContentHandler):
    """A key may be declared after its use, so until the end a value stands under NUL and its key's id."""

    def __init__(self, name: str, parser: Any) -> None:
        super().__init__()
        self.name, self.parser = name, parser
        self.document = Document()
        self.keys: dict[str, _Key] = {}
        self.open: list[_Open] = []
        self.in_data = 0  # how many open elements are a <data>, a <default> or inside one
        self.directions: list[bool] = []  # of each open graph

    def startElement(self, name: str, attrs: Any) -> None:
        element = _Open(tag := name.rpartition(":")[2])
        parent = self.open[-1] if self.open else None
        if len(self.open) > _DEEPEST or (parent is None and tag != "graphml"):
            raise GraphChefError(f"{self.name} is XML, but not GraphML. Export it as GraphML.")
        if self.in_data or tag in ("data", "default"):
            self.in_data += 1
            element.key = attrs.get("key", "")
        elif tag == "hyperedge" or (parent and parent.tag not in _PARENTS.get(tag, (parent.tag,))):
            raise GraphChefError(
                f"Line {self.parser.getLineNumber():,} of {self.name} has a <{tag}> that graphchef cannot "
                "place. Give graphs of nodes, and edges with two ends."
            )
        elif parent:
            self._begin(element, parent, attrs)
        if parent:
            parent.has_children = True
        self.open.append(element)

    def _begin(self, element: _Open, parent: _Open, attrs: Any) -> None:
        line, own, networks = self.parser.getLineNumber(), attrs.get("id", ""), self.document.networks
        if element.tag == "key":
            title = attrs.get("attr.name") or (None if "yfiles.type" in attrs else own)
            self.keys[own] = _Key(title, attrs.get("for", "all"), attrs.get("attr.type") == "string")
            element.key = own
        elif element.tag == "graph":
            self.directions.append(attrs.get("edgedefault", "").lower() == "directed")
            if parent.item:
                networks[-1].boxes.add(parent.item.id)
            else:
                networks.append(network := Network(line, own, directed=self.directions[-1]))
                element.item = network
        elif element.tag == "node":
            networks[-1].nodes.append(node := Item(line, own))
            element.item = node
        elif element.tag == "edge":
            stated = attrs.get("directed")
            directed = self.directions[-1] if stated is None else stated.lower() in ("true", "1")
            element.item = Edge(line, own, {}, attrs.get("source", ""), attrs.get("target", ""), directed)
            networks[-1].edges.append(element.item)

    def characters(self, content: str) -> None:
        if self.in_data:
            self.open[-1].text.append(content)

    def endElement(self, name: str) -> None:
        element = self.open.pop()
        if not self.in_data:
            if element.tag == "graph":
                self.directions.pop()
            return
        self.in_data -= 1
        text, owner = "".join(element.text).strip(), self.open[-1 - self.in_data]
        if self.in_data:
            if element.tag in ("NodeLabel", "EdgeLabel") and owner.item and text:  # yEd's only names
                owner.item.attributes.setdefault("label", text)
        elif element.has_children:
            return
        elif owner.tag == "key":
            self.keys[owner.key].default = text
        elif owner.item:
            owner.item.attributes[f"\0{element.key}"] = text

    def finished(self) -> Document:
        networks = self.document.networks
        self._name("graph", list(networks))
        self._name("node", [node for network in networks for node in network.nodes])
        self._name("edge", [edge for network in networks for edge in network.edges])
        of_nodes = [key for key in self.keys.values() if key.name and key.owner in ("node", "all")]
        typed = {key.name for key in of_nodes if not key.is_text}
        self.document.texts = {key.name for key in of_nodes if key.name and key.name not in typed}
        return self.document

    def _name(self, owner: str, items: list[Item]) -> None:
        """Put names in place of the keys' ids, and defaults where a value is absent."""
        names = {f"\0{own}": key.name for own, key in self.keys.items()}
        defaults = {
            key.name: key.default
            for key in self.keys.values()
            if key.name and key.default and key.owner in (owner, "all")
        }
        for item in items:
            named = ((names.get(key, key.lstrip("\0")), value) for key, value in item.attributes.items())
            item.attributes = defaults | {title: value for title, value in named if title}
