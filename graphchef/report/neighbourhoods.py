"""A graph drawn by Graphviz with its nodes coloured. A large one is cut down to its most important part."""

from __future__ import annotations

from collections import Counter

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from graphchef.arrays import Array
from graphchef.data.encoding import Encoding
from graphchef.data.graphs import Graphs
from graphchef.recipe.text import counted, percentage
from graphchef.report.drawing import Drawing, dot_label, draw
from graphchef.report.fonts import FAMILY, width_of
from graphchef.report.heat import colour_of
from graphchef.report.labels import short_labels

MOST_NODES, MOST_AROUND_ONE, MOST_EDGES = 40, 10, 110
MOST_TYPED = 30  # edges, for their types to be written on them
MOST_PIECES = 4
FAINT = 0.02  # of the strongest score; weaker nodes only fill up a sparse picture
LEAST_BOXED = 0.005  # the share of the importance for which hidden nodes get a box
STYLE = f"""\
graph [overlap=vpsc, sep="+3", pack=true, outputorder=edgesfirst, start=1, pad=0.1, splines=false];
node [fontname="{FAMILY}", fontsize=9, style=filled, color="#555555", penwidth=0.7, fixedsize=true];
edge [arrowsize=0.5, fontname="{FAMILY}", fontsize=7];"""


def draw_neighbourhood(
    graphs: Graphs, scores: Array, edge_scores: Array, encoding: Encoding
) -> tuple[Drawing, list[str]]:
    """One instance's graph or receptive field, and notes on how to read it."""
    sizes, n = np.abs(scores), graphs.n_nodes
    order, parent = _spanning_tree(graphs, sizes)
    top, widest = sizes.max(initial=0) or 1.0, np.abs(edge_scores).max(initial=0) or 1.0
    strengths = sizes / top  # the ends of a strong edge are worth showing too
    np.maximum.at(strengths, graphs.edges.ravel(), np.tile(np.abs(edge_scores), 2) / widest / 2)
    is_shown = _chosen(strengths, order, parent, None if graphs.targets is None else int(graphs.targets[0]))
    anchor = np.arange(n + 1)  # the nearest node towards the centre that is shown, or n
    for node in order[~is_shown[order]].tolist():
        anchor[node] = anchor[parent[node]]

    lines = ["digraph explanation {", STYLE]
    kinds = next(
        (each for each in graphs.columns if each.categories and each.name in encoding.positions), None
    )
    shown = np.flatnonzero(is_shown)
    texts = [graphs.node_ids[shown].tolist(), *([kinds.take(shown).names("?")] if kinds else [])]
    labels = [list(each) for each in zip(*map(short_labels, texts), strict=True)]
    stretch = max([1.0, *(width_of(text) / 3 for label in labels for text in label)])
    for node, label in zip(shown.tolist(), labels, strict=True):
        ring = (
            ', penwidth=2.4, color="black"'
            if graphs.targets is not None and node == graphs.targets[0]
            else ""
        )
        lines.append(f'n{node} [{_shape(label)}, fillcolor="{colour_of(scores[node] / top)}"{ring}];')
    hidden, boxed = anchor[:n][~is_shown], 0
    for node, many in Counter(hidden.tolist()).items():
        share = sizes[~is_shown][hidden == node].sum()
        if share < LEAST_BOXED:
            continue
        colour = colour_of(scores[~is_shown][hidden == node].sum() / top)
        label, boxed = [f"+{many:,}", percentage(min(share, 1))], boxed + many
        lines.append(f'm{node} [{_shape(label)}, shape=box, style="filled,dashed", fillcolor="{colour}"];')
        lines += [
            f'n{node} -> m{node} [style=dashed, dir=none, color="#999999", len={1.3 * stretch:.2f}];'
        ] * (node < n)

    source, target = graphs.edges
    between = np.flatnonzero(is_shown[source] & is_shown[target])
    is_branch = (parent[source] == target) | (parent[target] == source)
    drawn = between[np.lexsort((-np.abs(edge_scores[between]), ~is_branch[between]))][:MOST_EDGES]
    column = next(
        (
            each
            for each in graphs.edge_columns
            if encoding.edge_types and each.name == encoding.edge_types.name
        ),
        None,
    )
    types = (
        short_labels(column.take(drawn).names("?"))
        if column and len(drawn) <= MOST_TYPED
        else [""] * len(drawn)
    )
    typed = {
        row: f", label={dot_label([name])}" * bool(name)
        for row, name in zip(drawn.tolist(), types, strict=True)
    }
    for row in drawn.tolist():
        weight = abs(edge_scores[row]) / widest
        look = f'penwidth={0.6 + 2.6 * weight:.2f}, color="{"#333333" if weight > 0.05 else "#aaaaaa"}"'
        arrow = "forward" if graphs.directed else "none"
        lines.append(
            f"n{source[row]} -> n{target[row]} [{look}, len={0.8 * stretch:.2f}, dir={arrow}{typed[row]}];"
        )

    notes = [
        *["The explained node has a heavy ring."] * (graphs.targets is not None),
        *["Thicker edges carry more importance."] * bool(edge_scores.any()),
        *["A dashed box stands for further nodes, with their share of the importance."] * bool(boxed),
        *[f"Left out: {counted(len(hidden) - boxed, 'weaker node')}."] * (len(hidden) > boxed),
        *[f"Left out: {counted(len(between) - len(drawn), 'weaker edge')}."] * (len(drawn) < len(between)),
    ]
    return draw("\n".join([*lines, "}\n"]), "neato"), notes


def _spanning_tree(graphs: Graphs, sizes: Array) -> tuple[Array, Array]:
    """Nodes in breadth-first order and their parents, from the explained node or each piece's strongest.

    Those have the parent `n_nodes`.
    """
    n, roots = graphs.n_nodes, graphs.targets
    if roots is None:
        links = sparse.csr_array((np.ones(graphs.edges.shape[1]), tuple(graphs.edges)), shape=(n, n))
        strongest = np.argsort(-sizes, kind="stable")
        pieces = csgraph.connected_components(links, directed=False)[1]
        roots = strongest[np.unique(pieces[strongest], return_index=True)[1]]
    edges = np.hstack([graphs.edges, [np.full(len(roots), n), roots]])
    links = sparse.csr_array((np.ones(edges.shape[1]), tuple(edges)), shape=(n + 1, n + 1))
    order, parent = csgraph.breadth_first_order(links, n, directed=False)
    return order[1:], parent


def _chosen(sizes: Array, order: Array, parent: Array, centre: int | None) -> Array:
    """The strongest nodes, each with its path to the centre. Among equals, the nearest."""
    n = len(sizes)
    is_shown, around = np.arange(n + 1) == n, Counter[int]()
    is_shown[n if centre is None else centre] = True
    if n <= MOST_NODES and centre is None:
        return np.ones(n, bool)
    room = MOST_NODES
    for node in order[np.argsort(-sizes[order].round(12), kind="stable")][: 50 * MOST_NODES].tolist():
        if sizes[node] < FAINT and MOST_NODES - room >= MOST_NODES // 3:
            break
        path: list[int] = []
        while not is_shown[node] and len(path) <= room:
            path.append(node)
            node = int(parent[node])
        most = MOST_PIECES if node == n else MOST_AROUND_ONE + 5 * (len(path) > 1)
        if path and len(path) <= room and (around[node] < most or n <= MOST_NODES):
            is_shown[path], room = True, room - len(path)
            around.update(parent[path].tolist())
    return np.asarray(is_shown[:n])


def _shape(label: list[str]) -> str:
    width = max(0.34 + 0.12 * (len(label) > 1), (max(map(width_of, label)) * 1.15 + 1.6) * 9 / 72)
    return f"label={dot_label(label)}, width={width:.2f}, height={0.34 + 0.12 * (len(label) > 1):.2f}"
