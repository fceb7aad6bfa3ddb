"""The precision of the importances on each fold's test instances, as the table in docs/results.md.

    python benchmarks/explanations.py [DATASET ...]

It explains the recipes of accuracy.py, and cooks those that are not in benchmarks/results/ yet.
"""

from __future__ import annotations

from collections.abc import Iterator
from statistics import mean, stdev

import numpy as np

import graphchef
from common import parser_of, print_table
from folds import FOLDS, GENERATED, Fold, folded
from graphchef.attribution.field import field_of
from graphchef.attribution.many import all_scores
from graphchef_baselines.metrics import precision

STAGES = ("pruned", "refined")
NEARBY = 3  # steps within which the random control picks; more if the ground truth reaches further


def precisions(recipe: graphchef.Recipe, graphs: graphchef.Graphs) -> Iterator[float]:
    for batch, scores in all_scores(recipe, graphs):
        for row, truth in enumerate(graphs.truth.nodes[batch].toarray()):
            yield precision(scores.nodes[[row]].toarray(), truth)


def chance(graphs: graphchef.Graphs, position: int) -> float:
    """Of equal scores for the nodes of the graph, or for those near the node."""
    truth = graphs.truth.nodes[[position]].toarray()[0]
    fields = (field_of(graphs, position, depth).nodes for depth in range(NEARBY, 99))
    nodes = next(each for each in fields if truth[each].sum() == truth.sum())
    return precision(np.ones(len(nodes)), truth[nodes])


def row(dataset: str) -> Iterator[str]:
    graphs, splits = folded(dataset)
    is_scored = graphs.truth.nodes.sum(axis=1) > 0
    tests = [graphs[split.test[is_scored[split.test]]] for split in splits]
    yield from (dataset, f"{is_scored.sum():,}")
    for stage in STAGES:
        found = [mean(precisions(Fold(dataset, n).recipe(stage), tests[n])) for n in range(FOLDS)]
        yield f"{mean(found):.3f} ± {stdev(found):.3f}"
    yield f"{mean(chance(graphs, position) for position in np.flatnonzero(is_scored)):.3f}"


def main() -> None:
    datasets = parser_of(__doc__, GENERATED).parse_args().datasets
    print_table(["dataset", "instances", *STAGES, "random"], map(row, datasets))


if __name__ == "__main__":
    main()
