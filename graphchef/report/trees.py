"""Trees as DOT, with every state in its colour."""

from __future__ import annotations

import html
import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from typing import Literal

from graphchef.recipe.outline import Point, Section
from graphchef.report.drawing import dot_label
from graphchef.report.fonts import FAMILY, width_of
from graphchef.report.palette import class_colour
from graphchef.report.wording import plain, spans

Direction = Literal["TB", "LR"]
FONT_SIZE, DETAIL_SIZE = 9, 8
LINE_LENGTH, HEADING_LENGTH = 22, 90  # characters
PAD = 3  # points around a drawing
STYLE = f"""\
graph [fontname="{FAMILY}", fontsize=11, ordering=out, nodesep=0.1, ranksep=0.12, pad={PAD / 72:.4f}];
node [fontname="{FAMILY}", fontsize={FONT_SIZE}, shape=box, height=0.3, width=0.4, margin="0.05,0.04", \
color="#777777", penwidth=0.7];
edge [fontname="{FAMILY}", fontsize={DETAIL_SIZE}, arrowsize=0.5, color="#777777", penwidth=0.7];"""
TABLE = '<table border="0" cellspacing="{}" cellpadding="0">'
Cell = tuple[str, str]  # text and its fill, or ""


def tree_dot(root: Point, direction: Direction) -> str:
    """Its nodes are n0, n1, ... in the order of `points_of`."""
    lines = ["digraph recipe {", STYLE, f"graph [rankdir={direction}];", *_statements(root, 0, count(1))]
    return "\n".join([*lines, "}\n"])


def points_of(root: Point) -> Iterator[Point]:
    yield root
    for branch in root.branches:
        yield from points_of(branch)


def recipe_dot(heading: Sequence[str], sections: Sequence[Section]) -> str:
    """All trees in one graph, each hanging from its title."""
    numbers = count()
    wrapped = (
        line for text in heading for line in textwrap.wrap(text, HEADING_LENGTH, break_on_hyphens=False)
    )
    whole = f"graph [rankdir=LR, label={dot_label([*wrapped, ' '])}, labelloc=t, labeljust=l, pad=0.2];"
    lines = ["digraph recipe {", STYLE, whole]
    for section in reversed(sections):  # Graphviz stacks them from the bottom up
        root, title = next(numbers), dot_label([section.title, section.purpose])
        lines += [f"title{root} [label={title}, shape=plaintext, fontsize=11];"]
        lines += [*_statements(section.root, root, numbers), f"title{root} -> n{root} [style=dotted];"]
    return "\n".join([*lines, "}\n"])


def _statements(point: Point, number: int, numbers: Iterator[int]) -> Iterator[str]:
    yield f"n{number} [label={_label(point)}{_look(point)}];"
    for answer, branch in zip(("yes", "no"), point.branches, strict=False):
        child = next(numbers)
        yield from _statements(branch, child, numbers)
        yield f'n{number} -> n{child} [label="{answer}"];'


def _look(point: Point) -> str:
    if point.label is not None:
        return f', style=rounded, penwidth=2, color="{class_colour(point.label)}"'
    if point.leaf is not None:
        return f', style="rounded,filled", fillcolor="{spans(point.text)[0]["fill"]}"'
    return "" if point.branches else ", style=dashed"


def _label(point: Point) -> str:
    """A table with a row per line, since only a cell can have a colour of its own."""
    ink = "black" if point.label is None else class_colour(point.label)
    rows = [(line, FONT_SIZE, ink) for line in _lines(point.text if point.branches else plain(point.text))]
    rows.append(([(point.detail, "")], DETAIL_SIZE, "#666666" if point.leaf is None else "black"))
    # Graphviz measures with whatever font the system offers, which may be narrower than the one shown.
    widths = [[math.ceil(width_of(text) * size) + 4 for text, _ in cells] for cells, size, _ in rows]
    whole, made = max(map(sum, widths)) + 2, []
    for (cells, size, colour), row in zip(rows, widths, strict=True):
        margin = f'<td width="{(whole - sum(row)) // 2}"></td>'
        inner = "".join(
            f'<td width="{width}" bgcolor="{fill or "transparent"}">'
            f'<font point-size="{size}" color="{colour}">{_escaped(text) or " "}</font></td>'
            for (text, fill), width in zip(cells, row, strict=True)
        )
        made.append(f"<tr><td>{TABLE.format(0)}<tr>{margin}{inner}{margin}</tr></table></td></tr>")
    return f"<{TABLE.format(1)}{''.join(made)}</table>>"


def _escaped(text: str) -> str:
    """Graphviz expands backslash escapes even in a table, and drops a lone bracket."""
    return html.escape(text).replace("\\", "\\\\").replace("]", "&#93;")


def _lines(text: str) -> list[list[Cell]]:
    """They grow with a very long text, so that it makes a block and not a tower."""
    length = max(LINE_LENGTH, math.isqrt(4 * len(plain(text))))
    pieces = spans(text)
    owners = [number for number, span in enumerate(pieces) for _ in span["text"]]
    whole, lines, at = plain(text), [], 0
    for line in textwrap.wrap(whole, length, break_on_hyphens=False):
        at = whole.index(line, at)
        runs = groupby(range(at, at + len(line)), key=owners.__getitem__)
        cells = [("".join(whole[each] for each in run).strip(), pieces[owner]["fill"]) for owner, run in runs]
        lines.append([cell for cell in cells if cell[0]])
        at += len(line)
    return lines
