"""SubgraphX beside DIG's, with the same model, settings and graphs.

    pip install --no-deps --target PEER dive-into-graphs==1.1.0
    python benchmarks/subgraphx_speed.py PEER [--graphs 3]

Both answers are judged afterwards by one Shapley value, from fresh samples, since each search flatters its
own.
"""

from __future__ import annotations

import argparse
import importlib
import sys
import time
import types
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch_geometric.explain import Explainer

import graphchef
from common import RESULTS, print_table
from graphchef_baselines import compare
from graphchef_baselines.comparison.models import input_of
from graphchef_baselines.explainers import SubgraphX
from graphchef_baselines.explainers.instance import Whole
from graphchef_baselines.explainers.shapley import SetShapley

ROLLOUTS, WIDTH, SAMPLES, NODES, JUDGING_SAMPLES = 20, 14, 100, 5, 5000
# A dataset, how an absent node is removed in our words and in DIG's, and which degrees go first.
CASES = (("MUTAG", "features", "zero_filling", "low"), ("ba-2motifs", "edges", "split", "high"))


class TakingData(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Any = None, edge_index: Any = None, data: Any = None) -> torch.Tensor:
        return self.model(x, edge_index) if data is None else self.model(data.x, data.edge_index, data.batch)


def peer_in(folder: Path) -> Any:
    """DIG's own package no longer imports, but these files do."""
    package = sys.modules["peer"] = types.ModuleType("peer")
    package.__path__ = [str(folder / "dig" / "xgraph" / "method")]
    return importlib.import_module("peer.subgraphx").SubgraphX


def measure(peer: Any, n_graphs: int, name: str, removal: Any, building: str, first: Any) -> list[object]:
    graphs = graphchef.load(name)
    arena = compare(
        graphs, methods=[], instances=n_graphs, repeats=1, folder=RESULTS / "subgraphx" / name
    ).arena
    model, seconds, scores = arena.model, np.zeros(2), np.zeros(2)
    algorithm = SubgraphX(
        max_nodes=NODES,
        rollouts=ROLLOUTS,
        width=WIDTH,
        samples=SAMPLES,
        first=first,
        removal=removal,
        budget=None,
        verbose=False,
    )
    ours = Explainer(model.module, algorithm, "model", model.config, node_mask_type="object")
    theirs = peer(
        TakingData(model.module),
        len(graphs.classes),
        "cpu",
        rollout=ROLLOUTS,
        min_atoms=NODES,
        expand_atoms=WIDTH,
        high2low=first == "high",
        local_radius=4,
        sample_num=SAMPLES,
        subgraph_building_method=building,
        vis=False,
    )
    cases = [case.data for case in arena.cases(model)]
    ours(cases[0].x, cases[0].edge_index)  # compiles
    for data in cases:
        instance = Whole(model.probe(), input_of(data)).instance(0)
        start = time.perf_counter()
        mine = ours(data.x, data.edge_index).members.tolist()
        middle = time.perf_counter()
        found, _ = theirs.explain(data.x, data.edge_index, label=instance.label, max_nodes=NODES)
        seconds += (middle - start, time.perf_counter() - middle)
        best = max((each for each in found if len(each["coalition"]) <= NODES), key=lambda each: each["P"])
        sets = np.array([np.isin(np.arange(data.num_nodes), each) for each in (mine, best["coalition"])])
        scores += SetShapley(instance, JUDGING_SAMPLES, 3, removal, np.random.default_rng(1)).values(sets)
    times, values = (
        (f"{each:.2f}" for each in seconds / n_graphs),
        (f"{each:.3f}" for each in scores / n_graphs),
    )
    return [f"{name}, removing {removal}", *times, f"{seconds[1] / seconds[0]:.1f}", *values]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", type=Path)
    parser.add_argument("--graphs", type=int, default=3)
    options = parser.parse_args()
    torch.set_num_threads(1)
    np.random.seed(0)  # noqa: NPY002 (DIG samples from it)
    rows = [measure(peer_in(options.peer), options.graphs, *case) for case in CASES]
    print_table(["graphs", "our seconds", "DIG's", "ratio", "our Shapley value", "DIG's"], rows)


if __name__ == "__main__":
    main()
