"""DOT as SVG or as positions, through the Graphviz that the pygraphviz wheel carries."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pygraphviz

from graphchef.arrays import Array

POINTS_PER_INCH = 72
STDERR = 2


@dataclass(frozen=True)
class Drawing:
    svg: str
    width: float  # in points
    height: float

    @property
    def url(self) -> str:
        """For an `img`, within which a browser runs and fetches nothing."""
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg.encode()).decode()

    @property
    def shapes(self) -> str:
        """What the `svg` element holds, to set within another. The element must open the text."""
        return self.svg.partition(">")[2].removesuffix("</svg>\n")


@cache
def _load_fonts_quietly() -> None:
    """The wheel's fontconfig, when first used, complains of system settings that are newer than it is."""
    with Path(os.devnull).open("wb") as nowhere:
        saved = os.dup(STDERR)
        try:
            os.dup2(nowhere.fileno(), STDERR)
            pygraphviz.AGraph(string="graph { node0 }").draw(format="svg", prog="dot")
        finally:
            os.dup2(saved, STDERR)
            os.close(saved)


def _run(dot: str, layout: str, kind: str) -> str:
    _load_fonts_quietly()
    return str(pygraphviz.AGraph(string=dot).draw(format=kind, prog=layout).decode())


def draw(dot: str, layout: str = "dot") -> Drawing:
    svg = _run(dot, layout, "svg")
    size = re.search(r'<svg width="([0-9.]+)pt" height="([0-9.]+)pt"', svg)
    assert size is not None
    return Drawing(svg, float(size[1]), float(size[2]))


def boxes(dot: str, layout: str = "dot") -> dict[str, Array]:
    """By name, each node's centre from the top left, width and height, in points and without the padding."""
    lines = _run(dot, layout, "plain").splitlines()
    top = float(lines[0].split()[3])
    found = {
        words[1]: np.array(words[2:6], float) for words in map(str.split, lines) if words[:1] == ["node"]
    }
    return {name: (box * (1, -1, 1, 1) + (0, top, 0, 0)) * POINTS_PER_INCH for name, box in found.items()}


def dot_label(lines: Sequence[str]) -> str:
    """A DOT label. Graphviz reads both backslash escapes and HTML entities in one."""
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'
