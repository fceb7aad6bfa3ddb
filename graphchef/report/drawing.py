"""Trees as DOT, and DOT as SVG through the Graphviz that the pygraphviz wheel carries."""

from __future__ import annotations

import math
import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import pygraphviz

from graphchef.recipe.outline import Point, Section
from graphchef.report.fonts import FAMILY, width_of

FONT_SIZE = 9
LINE_LENGTH, HEADING_LENGTH = 24, 90  # characters
POINTS_PER_INCH = 72
STDERR = 2
FILLS = (
    *("#cfe6f7", "#fde3b8", "#c6ebdc", "#f1d6e6", "#f8f3b6"),
    *("#f6cdb8", "#d5d5f2", "#dfe8bf", "#dcdcdc", "#bfeaee"),
)
STYLE = f"""\
graph [fontname="{FAMILY}", fontsize=11, rankdir=LR, ordering=out, nodesep=0.1, ranksep=0.12, pad=0.04];
node [fontname="{FAMILY}", fontsize={FONT_SIZE}, shape=box, height=0.3, margin="0.06,0.04", color="#555555", \
penwidth=0.7];
edge [fontname="{FAMILY}", fontsize={FONT_SIZE - 1}, arrowsize=0.5, color="#555555", penwidth=0.7];"""


@dataclass(frozen=True)
class Drawing:
    svg: str
    width: float  # in points
    height: float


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


def draw(dot: str, layout: str = "dot") -> Drawing:
    _load_fonts_quietly()
    svg = pygraphviz.AGraph(string=dot).draw(format="svg", prog=layout).decode()
    size = re.search(r'<svg width="([0-9.]+)pt" height="([0-9.]+)pt"', svg)
    assert size is not None
    return Drawing(svg, float(size[1]), float(size[2]))


def tree_dot(root: Point) -> str:
    return "\n".join(["digraph recipe {", STYLE, *_statements(root, 0, count(1)), "}\n"])


def recipe_dot(heading: Sequence[str], sections: Sequence[Section]) -> str:
    """All trees in one graph, each hanging from its title."""
    numbers = count()
    label = dot_label([*(line for text in heading for line in _wrapped(text, HEADING_LENGTH)), " "])
    lines = ["digraph recipe {", STYLE, f"graph [label={label}, labelloc=t, labeljust=l, pad=0.2];"]
    for section in reversed(sections):  # Graphviz stacks them from the bottom up
        root, title = next(numbers), dot_label([section.title, section.purpose])
        lines += [f"title{root} [label={title}, shape=plaintext, fontsize=11];"]
        lines += [*_statements(section.root, root, numbers), f"title{root} -> n{root} [style=dotted];"]
    return "\n".join([*lines, "}\n"])


def _statements(point: Point, number: int, numbers: Iterator[int]) -> Iterator[str]:
    lines = [*_wrapped(point.text, LINE_LENGTH), point.detail]
    # Graphviz measures with whatever font the system offers, which may be narrower than the one shown.
    width = (max(map(width_of, lines)) + 1.2) * FONT_SIZE / POINTS_PER_INCH
    yield f"n{number} [label={dot_label(lines)}, width={width:.2f}{_look(point)}];"
    for answer, branch in zip(("yes", "no"), point.branches, strict=False):
        child = next(numbers)
        yield from _statements(branch, child, numbers)
        yield f'n{number} -> n{child} [label="{answer}"];'


def _look(point: Point) -> str:
    if point.outcome is not None:
        return f', style="rounded,filled", fillcolor="{FILLS[point.outcome % len(FILLS)]}"'
    return "" if point.branches else ", style=dashed"


def _wrapped(text: str, length: int) -> list[str]:
    """Lines that grow with a very long text, so that it makes a block and not a tower."""
    length = max(length, math.isqrt(3 * len(text)))
    return textwrap.wrap(text, length, break_on_hyphens=False)


def dot_label(lines: Sequence[str]) -> str:
    """A DOT label. Graphviz reads both backslash escapes and HTML entities in one."""
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'
