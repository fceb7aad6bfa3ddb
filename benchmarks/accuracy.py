"""Ten-fold accuracy and size at every stage, as the table in docs/results.md.

    python benchmarks/accuracy.py [--jobs 2] [DATASET ...]

Each fold is kept in benchmarks/results/ as it ends, so an interrupted run resumes. Delete that folder after
changing the library.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from joblib import Parallel, delayed

import graphchef
from graphchef.files import write_atomically

GENERATED = ("infection", "negative-evidence", "ba-shapes", "tree-cycles", "tree-grid", "ba-2motifs")
REAL = ("MUTAG", "Mutagenicity", "PROTEINS", "IMDB-BINARY", "REDDIT-BINARY", "COLLAB")
FOLDS = 10
RESULTS = Path(__file__).parent / "results"
COLUMNS = (
    "Dataset",
    "Majority",
    "Dish",
    "Distilled / decisions",
    "Pruned / decisions",
    "Balanced",
    "ROC AUC",
)


def fold_result(dataset: str, fold: int, preset: str) -> dict[str, Any]:
    file = RESULTS / preset / f"{Path(dataset).name}-{fold}.json"
    if not file.exists():
        result = graphchef.evaluate(dataset, folds=FOLDS, only_folds=[fold], preset=preset)
        write_atomically(file, json.dumps(result["stages"]))
    stages: dict[str, Any] = json.loads(file.read_text())
    return stages


def row(dataset: str, folds: list[dict[str, Any]]) -> list[str]:
    def values(stage: str, key: str) -> list[float]:
        return [fold[stage][key] for fold in folds]

    def figure(stage: str, key: str = "accuracy") -> str:
        return f"{mean(values(stage, key)):.3f}"

    distilled, pruned = (mean(values(stage, "decisions")) for stage in ("distilled", "pruned"))
    return [
        Path(dataset).name,
        figure("pruned", "majority_rate"),
        figure("dish"),
        f"{figure('distilled')} / {distilled:.0f}",
        f"**{figure('pruned')}** ± {stdev(values('pruned', 'accuracy')):.3f} / **{pruned:.1f}**",
        figure("pruned", "balanced_accuracy"),
        figure("pruned", "roc_auc"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("datasets", nargs="*", default=[*GENERATED, *REAL], help="names or paths")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--preset", default="default")
    arguments = parser.parse_args()
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for dataset in arguments.datasets:
        work = (delayed(fold_result)(dataset, fold, arguments.preset) for fold in range(FOLDS))
        print(f"| {' | '.join(row(dataset, Parallel(arguments.jobs)(work)))} |", flush=True)


if __name__ == "__main__":
    main()
