"""The precision of the importances on each fold's test instances, as the table in docs/results.md.

    python benchmarks/explanations.py [DATASET ...]

It explains the recipes of accuracy.py, and cooks those that are not in benchmarks/results/ yet.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from statistics import mean, stdev

import numpy as np

import graphchef
from accuracy import DATASETS, FOLDS, RESULTS, folded, print_row, run_fold
from graphchef.attribution.field import field_of
from graphchef.attribution.many import all_scores
from graphchef_baselines.metrics import precision

RECIPES = {"pruned": "pruned-recipe.json", "refined": "recipe.json"}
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("datasets", nargs="*", default=DATASETS[:6], help="with ground truth")
    options = parser.parse_args(
        namespace=argparse.Namespace(results=RESULTS, preset="default", refine=True, baselines="")
    )
    print_row(["dataset", "instances", *RECIPES, "random"])
    print_row(["---"] * 5)
    for dataset in options.datasets:
        graphs, splits = folded(dataset)
        is_scored = graphs.truth.nodes.sum(axis=1) > 0
        found: dict[str, list[float]] = {stage: [] for stage in RECIPES}
        for fold in range(FOLDS):
            run_fold(dataset, fold, options)
            test = graphs[splits[fold].test[is_scored[splits[fold].test]]]
            for stage, file in RECIPES.items():
                recipe = graphchef.Recipe.load(RESULTS / "default" / dataset / str(fold) / file)
                found[stage].append(mean(precisions(recipe, test)))
        random = mean(chance(graphs, position) for position in np.flatnonzero(is_scored))
        cells = (f"{mean(each):.3f} ± {stdev(each):.3f}" for each in found.values())
        print_row([dataset, f"{is_scored.sum():,}", *cells, f"{random:.3f}"])


if __name__ == "__main__":
    main()
