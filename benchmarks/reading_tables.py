"""The time to read a node table and an edge table of growing size, as the table in docs/speed.md.

    python benchmarks/reading_tables.py [EDGES ...]

There is a node for every ten edges, with a text id and five more columns. The time is the process's own, so
other work on the machine changes it little.
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import graphchef
from graphchef import progress


def write_tables(folder: Path, n_edges: int) -> None:
    rng, n = np.random.default_rng(0), n_edges // 10
    ids = np.array([f"user {number}" for number in range(n)])
    nodes = {
        "id": ids,
        "age": rng.integers(18, 90, n),
        "income": rng.lognormal(10, 1, n).round(2),
        "region": rng.choice(["north", "south", "east", "west"], n),
        "member": rng.choice(["yes", "no", ""], n),
        "party": rng.choice(["blue", "green"], n),
    }
    edges = {
        "source": rng.choice(ids, n_edges),
        "target": rng.choice(ids, n_edges),
        "weight": rng.random(n_edges).round(4),
    }
    pd.DataFrame(nodes).to_csv(folder / "nodes.csv", index=False)
    pd.DataFrame(edges).to_csv(folder / "edges.csv", index=False)


def seconds_to_read(n_edges: int) -> float:
    with TemporaryDirectory() as name, progress.shown():
        folder = Path(name)
        write_tables(folder, n_edges)
        start = time.process_time()
        graphs = graphchef.load(folder / "nodes.csv", edges=folder / "edges.csv", target="party")
        seconds = time.process_time() - start
    if graphs.n_nodes != n_edges // 10 or graphs.n_edges < 0.8 * n_edges:
        raise SystemExit(f"Misread: {graphs!r}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sizes", metavar="EDGES", nargs="*", type=int, default=[250_000, 500_000, 1_000_000])
    sizes = parser.parse_args().sizes
    seconds_to_read(2_000)  # so that imports are not timed
    print("| Edges | Nodes | Seconds | Microseconds an edge |\n|---|---|---|---|")
    for n_edges in sizes:
        seconds = seconds_to_read(n_edges)
        print(f"| {n_edges:,} | {n_edges // 10:,} | {seconds:.1f} | {1e6 * seconds / n_edges:.1f} |")


if __name__ == "__main__":
    main()
