"""The explainers under their papers' protocols, as the tables in docs/results.md.

    python benchmarks/explainers.py [--jobs 2] [auc] [inductive] [coge] [bbbp] [sentiment]

It needs the published instances under GRAPHCHEF_DATA. Finished jobs are kept in benchmarks/results/, so an
interrupted run resumes.
"""

from __future__ import annotations

import argparse
import os
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import pandas as pd

import graphchef
from common import RESULTS, at_hand, print_table
from graphchef_baselines import Comparison, compare
from graphchef_baselines.comparison.models import input_of
from graphchef_baselines.explainers.instance import Whole

INSTANCES = {
    "BA-Shapes": range(400, 700, 5),
    "BA-Community": range(400, 700, 5),
    "Tree-Cycles": range(511, 871, 6),
    "Tree-Grid": range(511, 800),
    "BA-2Motifs": [*range(100), *range(500, 600)],
    "Mutagenicity": None,  # the mutagens with NO2 or NH2
}
PUBLISHED = {  # by Shan et al. (2021), in the order above
    "gnnexplainer": (0.742, 0.708, 0.540, 0.714, 0.499, 0.606),
    "pgexplainer": (0.999, 0.825, 0.760, 0.679, 0.133, 0.847),
    "rgexplainer": (0.985, 0.919, 0.787, 0.927, 0.657, 0.873),
}
LEARNT = ["pgexplainer", "rgexplainer"]
IN_FULL = {"rgexplainer": {"batch_size": 128}}
SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)
ABLATIONS = {
    "all three terms": {},
    **{
        " + ".join(terms): {"terms": terms}
        for terms in (["other"], ["same"], ["other", "same"], ["other", "self"], ["same", "self"])
    },
    "all three, between means": {"distance": "mean"},
}


def read(name: str) -> graphchef.Graphs:
    """By path where the name alone would generate new graphs."""
    graphs = graphchef.load(Path(os.environ.get("GRAPHCHEF_DATA", ""), name) if INSTANCES.get(name) else name)
    if name in INSTANCES and graphs.truth is None:
        raise graphchef.GraphChefError("It has no ground truth.")
    return graphs


def published(name: str, options: argparse.Namespace, **choices: Any) -> Comparison:
    """On the published instances, where any motif's edge counts as true."""
    graphs, instances, truth = read(name), INSTANCES[name], None
    if instances is None:
        instances = np.flatnonzero((graphs.y == "mutagen") & (graphs.truth.edges.sum(axis=1) > 0)).tolist()
    elif graphs.task == "node":
        ends = graphs.node_ids[graphs.edges[:, graphs.truth.edges.sum(axis=0) > 0]]
        truth = pd.DataFrame({"from": ends[0], "to": ends[1]})
    split = None if graphs.given_split is None else graphchef.Split.given(graphs)
    return run(graphs, options, instances=instances, truth=truth, split=split, stability=0, **choices)


def run(graphs: graphchef.Graphs, options: argparse.Namespace, **choices: Any) -> Comparison:
    return compare(graphs, folder=RESULTS / "explainers" / graphs.name, jobs=options.jobs, **choices)


def spread(figures: dict[str, Any], key: str) -> str:
    return f"{figures[key]:.3f}" + (f" ± {figures[f'{key}_std']:.3f}" if figures[f"{key}_std"] else "")


def auc(options: argparse.Namespace) -> None:
    names = list(at_hand(INSTANCES, read))
    for model in ("gcn", "gcn-sum"):
        rows: dict[str, list[str]] = {}
        for name in names:
            column = list(INSTANCES).index(name)
            found = published(name, options, model=model, methods=LEARNT, settings=IN_FULL, repeats=3)
            summary = found.to_dict()
            if model == "gcn":
                others = published(
                    name, options, methods=["gnnexplainer", "gradient", "occlusion"], repeats=1
                )
                summary["methods"] |= others.to_dict()["methods"]
            cells = {"test accuracy": f"{summary['model']['accuracy']:.3f}"}
            cells["same class from the motif alone"], cells["from no edges"] = surviving(found)
            for method, figures in summary["methods"].items():
                quoted = f" ({PUBLISHED[method][column]:.3f})" if method in PUBLISHED else ""
                cells[method] = spread(figures, "auc") + quoted
            records = [record for trial in found.trials["rgexplainer"] for record in trial["instances"]]
            hits = (each["members"][0] in found.arena.marks.of(each["position"])[0] for each in records)
            cells["locator's hit rate"] = f"{mean(hits):.2f}" if summary["task"] == "graph" else ""
            for title, cell in cells.items():
                rows.setdefault(title, []).append(cell)
        print_table([model, *names], ([title, *cells] for title, cells in rows.items()))


def surviving(found: Comparison) -> list[str]:
    """How often the model's prediction survives with only the ground truth's edges, and with no edges."""
    probe, kept = found.arena.model.probe(), []
    for case in found.arena.cases(found.arena.model):
        instance = Whole(probe, input_of(case.data)).instance(case.row)
        is_true = np.isin(instance.columns % case.n_edges, case.truth[1])
        kept.append(
            instance.predict(edges=np.array([is_true, is_true & False])).argmax(axis=1) == instance.label
        )
    return [f"{each:.2f}" for each in np.mean(kept, axis=0)]


def inductive(options: argparse.Namespace) -> None:
    rows = []
    for name in at_hand(["BA-Community", "Tree-Grid", "Mutagenicity"], read):
        found = [
            published(name, options, methods=LEARNT, inductive=share, repeats=1).to_dict() for share in SHARES
        ]
        rows += [
            [name, method, *(spread(each["methods"][method], "auc") for each in found)] for method in LEARNT
        ]
    print_table(["dataset", "method", *(f"{share:.0%}" for share in SHARES)], rows)


def coge(options: argparse.Namespace) -> None:
    graphs = graphchef.load("cycliq")
    split = graphchef.Split.random(graphs, test=0.2)
    methods = dict.fromkeys(ABLATIONS, "coge") | {
        name: name for name in ("gnnexplainer", "gradient", "occlusion")
    }
    instances = np.random.default_rng(0).permutation(split.test)[:100].tolist()
    common = {"split": split, "instances": instances, "repeats": 1, "stability": 0}
    found = run(graphs, options, methods=methods, settings=ABLATIONS, model="gcn-sum", **common)
    other = run(graphs, options, methods=["coge"], **common)
    trials = {**found.trials, "all three terms, on gcn": other.trials["coge"]}

    def precision(method: str, name: str) -> str:
        records = trials[method][0]["instances"]
        values = (each["precision"] for each in records if graphs.y[each["position"]] == name)
        return f"{mean(values):.3f}"

    print(
        *(
            f"{each.models['model']['name']}: {each.models['model']['accuracy']:.3f}"
            for each in (found, other)
        )
    )
    print_table(
        ["precision", *graphs.classes],
        ([method, *(precision(method, name) for name in graphs.classes)] for method in trials),
    )


def bbbp(options: argparse.Namespace) -> None:
    methods = ["graphchef", "subgraphx", "pgexplainer", "gnnexplainer", "occlusion"]
    for name in at_hand(["BBBP"], read):
        print(run(read(name), options, methods=methods, instances=40).to_markdown())


def sentiment(options: argparse.Namespace) -> None:
    methods = ["graphchef", "subgraphx", "pgexplainer", "gnnexplainer", "occlusion"]
    for name in at_hand(["Twitter"], read):
        found = run(read(name), options, methods=methods, model="gin", instances=30, removal="features")
        print(found.to_markdown())


def main() -> None:
    tables = {each.__name__: each for each in (auc, inductive, coge, bbbp, sentiment)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", default=list(tables))
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    for name in options.tables:
        tables[name](options)


if __name__ == "__main__":
    main()
