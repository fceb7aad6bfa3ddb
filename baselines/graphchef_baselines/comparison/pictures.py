"""One instance, as every method explains it."""

from __future__ import annotations

from collections.abc import Collection
from html import escape
from typing import Any, Literal

import numpy as np
from scipy import sparse

from graphchef.arrays import Array
from graphchef.data.graphs import Graphs
from graphchef.recipe.text import counted, printable, term
from graphchef.report.chemistry import molecules_of
from graphchef.report.fonts import FAMILY, width_of
from graphchef.report.labels import short_labels
from graphchef.report.molecules import MOST_ATOMS, sketch_molecule
from graphchef.report.sketches import nearby, sketch_graph
from graphchef.report.typesetting import PIXELS_PER_POINT, compile_template
from graphchef_baselines.comparison.tables import Trials
from graphchef_baselines.comparison.trial import Arena

CHOSEN, TRUE = "#f5a623", "#56b4e9"
MOST_NODES, MOST_CHOSEN, MOST_WORDS, MOST_NAMES = 70, 16, 60, 30
HANDY = 20  # edges in an instance that makes a good picture


def instance_picture(arena: Arena, trials: Trials, kind: Literal["pdf", "png"]) -> bytes:
    """The one shown is of a handy size and rightly classified, whatever the methods make of it."""
    graphs = arena.graphs
    done = {name: each[0] for name, each in trials.items() if each[0]["status"] == "done"}
    records = next(each for each in reversed(done.values()))["instances"] if done else []
    labels = [(*graphs.classes, None)[graphs.labels[each["position"]]] for each in records]
    at = min(
        range(len(records)),
        key=lambda n: (records[n]["prediction"] != labels[n], abs(len(records[n]["edges"]) - HANDY)),
        default=None,
    )
    data = {"title": "No method gave an explanation", "note": "", "columns": 1, "panels": []}
    if at is not None:
        data = _panels(
            arena,
            {name: (each["explains"], each["instances"][at]) for name, each in done.items()},
            labels[at],
        )
    return compile_template("panels.typ", data, kind, PIXELS_PER_POINT)


def _panels(
    arena: Arena, records: dict[str, tuple[str, dict[str, Any]]], label: str | None
) -> dict[str, Any]:
    graphs, (_, first) = arena.graphs, next(iter(records.values()))
    position, edges = first["position"], np.array(first["edges"])
    truth = arena.marks and arena.marks.of(position)
    true_edges = np.intersect1d(truth[1], edges) if truth else edges[:0]
    many = len(true_edges) or int(np.clip(round((1 - arena.protocol.sparsity) * len(edges)), 1, MOST_CHOSEN))
    best = {name: edges[_best(np.array(each["edge_scores"]), many)] for name, (_, each) in records.items()}
    canvas = _Canvas(graphs, position, np.array(first["nodes"]), np.concatenate([true_edges, *best.values()]))
    panels = (
        [{"title": "ground truth", "detail": "from the data", "svg": canvas.svg(true_edges, TRUE)}]
        if len(true_edges)
        else []
    )
    for name, (model, record) in records.items():
        detail = f"the {printable(model)} says {term(record['prediction'])}"
        panels.append({"title": printable(name), "detail": detail, "svg": canvas.svg(best[name], CHOSEN)})
        for key, which in (("nearest_same", "the same class"), ("nearest_other", "another class")):
            if key in record:
                other = _Canvas(
                    graphs, record[key], np.flatnonzero(graphs.node_graph == record[key]), edges[:0]
                )
                title = f"{printable(name)}'s nearest"
                panels.append(
                    {
                        "title": title,
                        "detail": f"of {which}: {term(str(graphs.ids[record[key]]))}",
                        "svg": other.svg((), ""),
                    }
                )
    note = f"Each method's best {counted(many, 'edge')} of {len(edges):,}, unless they score its lowest."
    note += " The explained node has a heavy ring." * (graphs.task == "node")
    if len(canvas.nodes) < len(first["nodes"]):
        note += f" Shown: {len(canvas.nodes):,} of the {len(first['nodes']):,} nodes."
    title = f"{graphs.task.capitalize()} {term(str(graphs.ids[position]))} of {printable(graphs.name)}"
    return {
        "title": title + (f", labelled {term(label)}" if label else ""),
        "note": note,
        "columns": 1 if canvas.is_sentence else 4,
        "panels": panels,
    }


def _best(scores: Array, many: int) -> Array:
    """Lots among the lowest would show a choice that the method never made, and the same one for all."""
    order = np.lexsort((np.random.default_rng(0).random(len(scores)), -scores))[:many]
    return np.asarray(order[scores[order] > scores.min()])


class _Canvas:
    """An instance laid out once: as a sentence, a molecule or a graph. `wanted` edges stay in view."""

    def __init__(self, graphs: Graphs, position: int, nodes: Array, wanted: Array) -> None:
        self.graphs, self.target = graphs, None if graphs.targets is None else int(graphs.targets[position])
        inner = np.flatnonzero(np.isin(graphs.edges, nodes).all(axis=0))
        is_named = graphs.node_ids.dtype.kind in "OU"
        molecules = (
            molecules_of(graphs[position]) if self.target is None and len(nodes) <= MOST_ATOMS else None
        )
        self.is_sentence = (
            is_named and self.target is None and not molecules and len(inner) < len(nodes) <= MOST_WORDS
        )
        self.ink, self.nodes = None, nodes if molecules else self._shown(nodes, inner, wanted)
        has_names = self.is_sentence or (is_named and not molecules and len(self.nodes) <= MOST_NAMES)
        self.names = short_labels(graphs.node_ids[self.nodes].tolist()) if has_names else []
        self.edges = inner[np.isin(graphs.edges[:, inner], self.nodes).all(axis=0)]
        self.ends = np.searchsorted(self.nodes, graphs.edges[:, self.edges])
        if self.is_sentence:
            widths = np.array([10 * width_of(name) + 9 for name in self.names])
            self.points = np.column_stack([np.cumsum(widths) - widths / 2, np.zeros(len(nodes))])
        else:
            arrows = sparse.csr_array(
                (np.ones(len(self.edges), bool), tuple(self.ends)), shape=(len(self.nodes),) * 2
            )
            local = np.arange(len(self.nodes))
            sketch = sketch_molecule(molecules[0], local) if molecules else sketch_graph(arrows, local, False)
            self.points, self.ink = sketch.points, sketch.ink

    def _shown(self, nodes: Array, inner: Array, wanted: Array) -> Array:
        if len(nodes) <= MOST_NODES:
            return nodes
        ends, n = self.graphs.edges[:, inner], self.graphs.n_nodes
        links = sparse.csr_array(
            (np.ones(2 * len(inner), bool), tuple(np.hstack([ends, ends[::-1]]))), shape=(n, n)
        )
        votes = np.bincount(self.graphs.edges[:, wanted].ravel(), minlength=n)
        centre = nodes[np.argmax(votes[nodes])] if self.target is None else self.target
        near = nearby(links, centre, [MOST_NODES // 6] * 3, lambda ring: -votes[ring])
        return np.union1d(near, np.flatnonzero(votes))

    def svg(self, chosen: Collection[int], colour: str) -> str:
        is_chosen = np.isin(self.edges, list(chosen))
        is_touched = np.isin(np.arange(len(self.nodes)), self.ends[:, is_chosen])
        shapes = [
            self._edge(
                self.ends[:, edge],
                colour if is_chosen[edge] else "#bbbbbb",
                7 if self.ink else 3.5 if is_chosen[edge] else 0.8,
            )
            for edge in np.argsort(is_chosen, kind="stable")
            if is_chosen[edge] or not self.ink
        ]
        shapes += [
            self._node(row, colour if touched else "white")
            for row, touched in enumerate(is_touched)
            if touched or not self.ink
        ]
        if self.ink:
            shapes.append(self.ink.shapes)
        low, size = self.points.min(axis=0) - 18, np.ptp(self.points, axis=0) + 36
        if self.is_sentence:
            low, size = np.array([0, -34]), np.array([max(self.points[-1, 0] + 40, 620), 44])
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{low[0]:.0f} {low[1]:.0f} {size[0]:.0f} '
            f'{size[1]:.0f}" '
            f'font-family="{FAMILY}" font-size="10" text-anchor="middle">{"".join(shapes)}</svg>'
        )

    def _edge(self, ends: Array, colour: str, width: float) -> str:
        (ax, ay), (bx, by) = self.points[ends].round(1).tolist()
        path = f"M{ax} {ay}L{bx} {by}"
        if self.is_sentence:
            top = -10 - min(30, 2 * abs(bx - ax) ** 0.5)
            path, width = f"M{ax} -9C{ax} {top:.1f} {bx} {top:.1f} {bx} -9", min(width, 2)
        return (
            f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-linecap="round"/>'
        )

    def _node(self, row: int, fill: str) -> str:
        x, y = self.points[row].round(1).tolist()
        name = f'<text x="{x}" y="{y + 3.5}">{escape(self.names[row])}</text>' if self.names else ""
        if self.is_sentence:
            half = 5 * width_of(self.names[row]) + 3
            return (
                f'<rect x="{x - half:.1f}" y="-8" width="{2 * half:.1f}" height="16" rx="3" '
                f'fill="{fill}"/>{name}'
            )
        ring = (
            'stroke="black" stroke-width="3"'
            if self.nodes[row] == self.target
            else f'stroke="{"none" if self.ink else "#777777"}"'
        )
        return f'<circle cx="{x}" cy="{y}" r="7" fill="{fill}" {ring}/>{name}'
