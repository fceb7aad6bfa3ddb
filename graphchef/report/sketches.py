"""Where a graph's nodes go in a picture, and small pictures with some of them coloured."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from graphchef.arrays import Array, Sparse
from graphchef.report.drawing import Drawing, boxes
from graphchef.report.fonts import FAMILY

EDGE, RADIUS = 30.0, 8.5  # points
FRAME = (118, 76)  # points, of a small picture
SMALLEST = 0.5  # a molecule that would have to shrink further is cropped
SMALLEST_CODED = 0.55  # in a smaller picture, the states' codes cannot be read


@dataclass(frozen=True, eq=False)
class Sketch:
    nodes: Array  # their positions in the data
    points: Array  # nodes x 2
    radius: float
    edges: Array = field(default_factory=lambda: np.zeros((2, 0), int))  # positions in `nodes`
    directed: bool = False
    ink: Drawing | None = None  # a molecule's bonds and labels, which go over the nodes and replace `edges`


def nearby(links: Sparse, centre: int, rooms: Sequence[int], priority: Callable[[Array], Array]) -> Array:
    """`centre`, then for each step away from it at most so many nodes: those of the lowest `priority`."""
    chosen = ring = np.array([centre])
    for room in rooms:
        ring = np.setdiff1d(links[ring].indices, chosen)
        ring = ring[np.argsort(priority(ring), kind="stable")[:room]]
        chosen = np.concatenate([chosen, ring])
    return chosen


def sketch_graph(arrows: Sparse, nodes: Array, directed: bool) -> Sketch:
    """The `nodes` with all edges between them. `arrows` has each edge of the data once."""
    edges = np.array(arrows[nodes][:, nodes].nonzero())
    lines = [
        'graph { graph [start=1, pack=true, mode=sgd, splines=false]; node [shape=point, label=""];',
        *(f"{node};" for node in range(len(nodes))),
        *(f"{start} -- {end};" for start, end in edges.T.tolist()),
    ]
    placed = boxes("\n".join([*lines, "}"]), "neato")
    points = np.array([placed[str(node)][:2] for node in range(len(nodes))])
    points -= points.mean(axis=0)
    if len(nodes) > 2:  # the long axis goes across the page
        points = points @ np.linalg.svd(points, full_matrices=False)[2].T
    if edges.size:
        points *= EDGE / (np.median(np.hypot(*(points[edges[0]] - points[edges[1]]).T)) or 1)
    return Sketch(nodes, points * _roomy(points), RADIUS, edges, directed)


def _roomy(points: Array) -> float:
    """The factor that keeps most nodes clear of their nearest."""
    if len(points) < 2:
        return 1.0
    gaps = np.sort(np.linalg.norm(points[:, None] - points, axis=2), axis=1)[:, 1]
    return float(np.clip(2.1 * RADIUS / max(np.quantile(gaps, 0.2), 1e-6), 1, 4))


def _bounds(sketch: Sketch) -> tuple[Array, Array]:
    margin = 1.4 * sketch.radius
    return sketch.points.min(axis=0) - margin, sketch.points.max(axis=0) + margin


def scale_of(sketch: Sketch, frame: tuple[int, int] = FRAME) -> float:
    """At which all of it fits the frame."""
    low, high = _bounds(sketch)
    return float(min(1.0, *(frame / (high - low))))


def thumbnail(
    sketch: Sketch,
    marks: Mapping[int, tuple[str, str]],
    centre: int,
    frame: tuple[int, int] = FRAME,
    smallest: float = SMALLEST,
) -> Drawing:
    """`marks` has a fill and a code for some nodes. `centre` stays in view; with a code it gets a ring."""
    (low, high), scale = _bounds(sketch), scale_of(sketch, frame)
    scale = np.clip(scale, smallest, 0.75) if sketch.ink else scale
    half, focus = np.array(frame) / scale / 2, sketch.points[sketch.nodes.tolist().index(centre)]
    middle = np.where(high - low <= 2 * half, (low + high) / 2, np.clip(focus, low + half, high - half))
    shapes = [_edge(sketch, *ends) for ends in sketch.edges.T]
    for node, (x, y) in zip(sketch.nodes.tolist(), sketch.points, strict=True):
        fill, code = marks.get(node, ("none" if sketch.ink else "white", ""))
        outline = 'stroke="none"' if sketch.ink else 'stroke="#777777" stroke-width="0.7"'
        if node == centre and code:
            outline = f'stroke="black" stroke-width="{0.9 if sketch.ink else 2.2}"'
        shapes.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{sketch.radius}" fill="{fill}" {outline}/>')
        if code and not sketch.ink and scale > SMALLEST_CODED:
            shapes.append(f'<text x="{x:.1f}" y="{y + 3.2:.1f}">{code}</text>')
    if sketch.ink:
        shapes.append(sketch.ink.shapes)
    box = " ".join(f"{each:.1f}" for each in (*(middle - half), *(2 * half)))
    return Drawing(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{frame[0]}pt" height="{frame[1]}pt" viewBox="{box}" '
        f'font-family="{FAMILY}, sans-serif" font-size="9" text-anchor="middle">{"".join(shapes)}</svg>',
        *frame,
    )


def _edge(sketch: Sketch, start: int, end: int) -> str:
    a, b = sketch.points[start], sketch.points[end]
    path = f"M{a[0]:.1f} {a[1]:.1f}L{b[0]:.1f} {b[1]:.1f}"
    if sketch.directed:
        along = (b - a) / (np.hypot(*(b - a)) or 1)
        tip, across = b - along * sketch.radius, np.array([-along[1], along[0]])
        corners = (tip - 5 * along + 2 * across, tip, tip - 5 * along - 2 * across)
        path += "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in corners) + "Z"
    return f'<path d="{path}" stroke="#888888" fill="#888888" stroke-width="0.9"/>'
