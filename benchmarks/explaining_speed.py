"""The time and memory of explaining, as in docs/speed.md.

    python benchmarks/explaining_speed.py

It uses the first fold's recipes of accuracy.py, and cooks them if they are not in benchmarks/results/ yet.
"""

from __future__ import annotations

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import torch
from torch_geometric.explain import Explainer, GNNExplainer

import folds
import graphchef
from common import print_table, timed
from graphchef.attribution.many import all_scores, importances_csv
from graphchef.settings import Settings
from graphchef_baselines.fold import Fold
from graphchef_baselines.gin import train_gin

RIVAL_GRAPHS = 20


def seconds(work: Callable[[], Any]) -> float:
    return timed(work)[0]


def against_gnn_explainer() -> None:
    (graphs, splits), recipe = folds.folded("Mutagenicity"), folds.Fold("Mutagenicity", 0).recipe("refined")
    # How long GNNExplainer takes depends on the network's shape and not on its weights, so a few graphs do.
    few = graphchef.Split(splits[0].train[:100], splits[0].validation[:50], splits[0].test)
    gin = train_gin(Fold.of(graphs, few, Settings()))
    config = {"mode": "multiclass_classification", "task_level": "graph", "return_type": "raw"}
    rival = Explainer(
        gin.network, GNNExplainer(), "model", config, node_mask_type="object", edge_mask_type="object"
    )
    inputs = [gin.inputs(graphs[index]) for index in range(RIVAL_GRAPHS)]
    rival(*inputs[0][:2], batch=inputs[0][2])
    print(f"Importing shap: {seconds(lambda: __import__('shap')):.1f} s")
    print(f"All {len(graphs):,} graphs: {seconds(lambda: list(all_scores(recipe, graphs))):.2f} s")
    print(f"The same as CSV: {seconds(lambda: list(importances_csv(recipe, graphs))):.2f} s")
    taken = seconds(lambda: [rival(x, edges, batch=batch) for x, edges, batch in inputs])
    print(f"GNNExplainer on a GIN, {RIVAL_GRAPHS} graphs: {taken:.2f} s\n")


def memory() -> Iterator[list[str]]:
    recipe = folds.Fold("ba-shapes", 0).recipe("refined")
    for make, size in [
        (each, n) for each in (nx.cycle_graph, nx.star_graph) for n in (3_000, 30_000, 300_000)
    ]:
        graphs = graphchef.load(make(size), task="node")
        with tempfile.TemporaryDirectory() as folder:

            def work(graphs: graphchef.Graphs = graphs) -> graphchef.Explanation:
                return graphchef.explain(recipe, graphs, 0)

            work().draw(Path(folder) / "warm.png")
            taken = seconds(lambda: work().draw(Path(folder) / "why.png"))
        tracemalloc.start()
        field, peak = len(work().importance), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield [make.__name__, f"{graphs.n_nodes:,}", f"{field:,}", f"{peak / 1e6:.1f}", f"{taken:.2f}"]


if __name__ == "__main__":
    torch.set_num_threads(1)
    against_gnn_explainer()
    print_table(["graph", "nodes", "receptive field", "peak MB", "seconds, with a picture"], memory())
