"""What the paper found on four datasets, checked on the folds of accuracy.py, for recipes/README.md.

    python benchmarks/findings.py

It cooks the recipes that are not in benchmarks/results/ yet.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from statistics import mean

import networkx as nx
import numpy as np
from sklearn.tree import DecisionTreeClassifier

import graphchef
from folds import FOLDS, Fold, folded
from graphchef.arrays import Array
from graphchef.recipe.tests import CountAtLeast
from graphchef.recipe.tree import states_of, tests_of

RECIPES = Path(__file__).parent.parent / "recipes"


def of_each_fold(title: str, dataset: str, measure: Callable[[graphchef.Recipe], object]) -> None:
    for stage in ("pruned", "refined"):
        print(f"  {title}, {stage}:", *(measure(Fold(dataset, n).recipe(stage)) for n in range(FOLDS)))


def one_rule(title: str, dataset: str, counted: Array) -> None:
    """The ten-fold accuracy of a single threshold on how many of a graph's nodes are `counted`."""
    graphs, splits = folded(dataset)
    counts, found = (graphs.readout @ counted.astype(int))[:, None], []
    for split in splits:
        known = np.concatenate([split.train, split.validation])
        rule = DecisionTreeClassifier(max_depth=1).fit(counts[known], graphs.labels[known])
        found.append(rule.score(counts[split.test], graphs.labels[split.test]))
    print(f"  one threshold on the number of {title}: {mean(found):.3f}")


def neighbours(graphs: graphchef.Graphs, counted: Array) -> Array:
    first, second = graphs.edges
    return np.bincount(np.r_[first, second], np.r_[counted[second], counted[first]], graphs.n_nodes)


def reddit() -> None:
    def highest_degree(recipe: graphchef.Recipe) -> int:
        every = set(states_of(recipe.layers[0].tree))
        tests = (each for each in tests_of(recipe.layers[1].tree) if isinstance(each, CountAtLeast))
        return max((each.least for each in tests if each.count.states >= every), default=0)

    graphs, _ = folded("REDDIT-BINARY")
    degrees = neighbours(graphs, np.ones(graphs.n_nodes))
    of_each_fold("the highest degree that layer 1 asks about", "REDDIT-BINARY", highest_degree)
    one_rule("users", "REDDIT-BINARY", degrees >= 0)
    one_rule("users of degree 46 or more", "REDDIT-BINARY", degrees >= 46)
    one_rule("neighbours of those", "REDDIT-BINARY", neighbours(graphs, degrees >= 46) > 0)


def mutag() -> None:
    def tells_nitro_apart(recipe: graphchef.Recipe) -> bool:
        return any({"N", "O"} & test.categories for test in tests_of(recipe.layers[0].tree))

    graphs, _ = folded("MUTAG")
    atoms, degrees = np.array(graphs.columns[0].names("?")), neighbours(graphs, np.ones(graphs.n_nodes))
    is_nitro = (atoms == "N") & (neighbours(graphs, (atoms == "O") & (degrees == 1)) >= 2)
    print(f"  molecules with a nitro group: {np.count_nonzero(graphs.readout @ is_nitro)} of {len(graphs)}")
    of_each_fold("the encoder asks about N or O", "MUTAG", tells_nitro_apart)
    one_rule("nitro groups", "MUTAG", is_nitro)
    one_rule("atoms of degree 3 or more", "MUTAG", degrees >= 3)


def ba_2motifs() -> None:
    bare = graphchef.load([nx.barabasi_albert_graph(25, 1, seed) for seed in range(200)])

    def houses(recipe: graphchef.Recipe) -> str:
        return f"{(recipe.predict(bare) == 'house').mean():.2f}"

    of_each_fold("the share of trees without a motif that are called house", "ba-2motifs", houses)
    print(
        "  the same for the recipe in recipes/:", houses(graphchef.Recipe.load(RECIPES / "ba-2motifs.json"))
    )


def tree_cycles() -> None:
    path = graphchef.load(nx.path_graph(100), task="node")

    def cycles(recipe: graphchef.Recipe) -> str:
        return f"{(recipe.predict(path) == 'cycle').mean():.2f}"

    of_each_fold("the share of a path's nodes that are called cycle", "tree-cycles", cycles)


if __name__ == "__main__":
    for check in (reddit, mutag, ba_2motifs, tree_cycles):
        print(check.__name__)
        check()
