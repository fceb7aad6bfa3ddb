"""Which atom features and bonds to give a recipe, as the table in docs/molecules.md.

    python benchmarks/molecule_features.py [--folds 5] [--seeds 3] [--layers 2] [--states 10]

It cross-validates within what the first of BBBP's ten folds trains on, and never sees that fold's test data.
A finished row is kept in benchmarks/results/.
"""

from __future__ import annotations

import argparse
import time
from statistics import mean, stdev

import numpy as np

import graphchef
from common import RESULTS, kept, print_table
from graphchef.data.molecules.atoms import ELEMENT, FEATURES, HYDROGENS
from graphchef.data.splits import folds_of

ATOMS = {"element": (ELEMENT,), "element, hydrogens": (ELEMENT, HYDROGENS), "all five": FEATURES}
COLUMNS = ("Atom features", "`--edge-type`", "Accuracy", "Balanced", "ROC AUC", "Decisions", "Seconds a fold")


def figures(ignore: list[str], edge_type: str, arguments: argparse.Namespace) -> list[str]:
    graphs = graphchef.load("BBBP", ignore=ignore, edge_type=edge_type)
    outer = folds_of(graphs, 10, 0)[0]
    inner = graphs[np.union1d(outer.train, outer.validation)]
    shape = {"folds": arguments.folds, "layers": arguments.layers, "states": arguments.states}
    start = time.process_time()
    results = [
        graphchef.evaluate(inner, seed=seed, refine=False, **shape)["recipe"]
        for seed in range(arguments.seeds)
    ]
    seconds = time.process_time() - start
    accuracy, balanced, auc, decisions = (
        [value for result in results for value in result[f"{key}_per_fold"]]
        for key in ("accuracy", "balanced_accuracy", "roc_auc", "decisions")
    )
    return [
        f"{mean(accuracy):.3f} ± {stdev(accuracy):.3f}",
        f"{mean(balanced):.3f}",
        f"{mean(auc):.3f}",
        f"{mean(decisions):.1f}",
        f"{seconds / len(accuracy):.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for option, default in (("folds", 5), ("seeds", 3), ("layers", 2), ("states", 10)):
        parser.add_argument(f"--{option}", type=int, default=default)
    arguments = parser.parse_args()
    folder = RESULTS / "molecule_features" / "-".join(map(str, vars(arguments).values()))

    def row(atoms: str, edge_type: str) -> list[str]:
        ignore = [name for name in FEATURES if name not in ATOMS[atoms]]
        found = kept(folder / f"{atoms}-{edge_type}.json", lambda: figures(ignore, edge_type, arguments))
        return [atoms, edge_type, *found]

    print_table(COLUMNS, (row(atoms, edge_type) for atoms in ATOMS for edge_type in ("none", "bond")))


if __name__ == "__main__":
    main()
