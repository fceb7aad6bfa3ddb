"""Small datasets whose rule is known."""

import numpy as np

from graphchef.data.build import build_graphs
from graphchef.data.graphs import Column

ELEMENTS = ("C", "N", "O")


def chains(seed=0, n=120, share=0.5, noise=0.0):
    """Chains of six atoms with one N and one O. A chain is "active" if the two are neighbours."""
    rng = np.random.default_rng(seed)
    active = rng.random(n) < share
    atoms = np.zeros((n, 6), int)
    for row, is_active in zip(atoms, active, strict=True):
        while True:
            nitrogen, oxygen = rng.choice(6, 2, replace=False)
            if (abs(nitrogen - oxygen) == 1) == is_active:
                break
        row[[nitrogen, oxygen]] = 1, 2
    starts = np.flatnonzero(np.arange(6 * n) % 6 < 5)
    return build_graphs(
        name="chains",
        n_nodes=6 * n,
        edges=np.array([starts, starts + 1]),
        directed=False,
        labels=(~(active & (rng.random(n) >= noise))).astype(int),
        classes=("active", "inactive"),
        node_graph=np.repeat(np.arange(n), 6),
        task="graph",
        columns=[Column("atom", atoms.ravel(), ELEMENTS)],
    )


def write_tu(graphs, folder, name="chains"):
    folder.mkdir(parents=True, exist_ok=True)
    parts = {
        "A": np.hstack([graphs.edges, graphs.edges[::-1]]).T + 1,
        "graph_indicator": graphs.node_graph + 1,
        "graph_labels": graphs.labels,
        "node_labels": graphs.columns[0].values,
    }
    for part, rows in parts.items():
        np.savetxt(folder / f"{name}_{part}.txt", rows, fmt="%d", delimiter=", ")
    return folder
