"""Ten-fold accuracy and size at every stage, as the tables in docs/results.md.

    python benchmarks/accuracy.py [--jobs 2] [--no-refine] [--baselines [MODEL,...]] [DATASET ...]

The figures are those of `graphchef evaluate DATASET`. Each fold's stages are kept in benchmarks/results/ as
they end, so an interrupted run resumes. Delete that folder after changing the library, or only its
refined.json files after changing refinement.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from joblib import Parallel, delayed

import graphchef
from common import RESULTS, kept
from graphchef.data.splits import folds_of
from graphchef.settings import Settings
from graphchef.workflow.pipeline import Pipeline
from graphchef_baselines.references import MODELS, evaluate_references

DATASETS = (
    *("infection", "negative-evidence", "ba-shapes", "tree-cycles", "tree-grid", "ba-2motifs"),
    *("MUTAG", "Mutagenicity", "BBBP", "REDDIT-BINARY", "Cora"),
    *("BAMultiShapes", "PROTEINS", "IMDB-BINARY", "COLLAB", "CiteSeer", "PubMed", "Tox21"),
)
READING = {"Tox21": {"target": "NR-AhR"}}
FOLDS = 10
Figures = dict[str, Any]  # of one model on one fold's test data


@lru_cache(maxsize=1)
def folded(dataset: str) -> tuple[graphchef.Graphs, list[graphchef.Split]]:
    graphs = graphchef.load(dataset, **READING.get(dataset, {}))
    return graphs, folds_of(graphs, FOLDS, 0)


def run_fold(dataset: str, fold: int, options: argparse.Namespace) -> dict[str, Figures]:
    folder = options.results / options.preset / Path(dataset).name / str(fold)
    graphs, splits = folded(dataset)
    pipeline = Pipeline(graphs, splits[fold], Settings.of(options.preset))

    def figures(stage: str, model: Any) -> Figures:
        report = pipeline.report(stage, model)
        return asdict(report.test) | {"decisions": report.decisions, "seconds": report.seconds}

    def paper_stages() -> dict[str, Figures]:
        dish = pipeline.train()
        pruned = pipeline.prune(distilled := pipeline.distill(dish))
        pruned.save(folder / "pruned-recipe.json")
        made = {"dish": dish, "distilled": distilled, "pruned": pruned}
        return {stage: figures(stage, model) for stage, model in made.items()}

    def refined() -> Figures:
        pruned = graphchef.Recipe.load(folder / "pruned-recipe.json")
        recipe = pipeline.refine(pruned, keep_best=False)
        recipe.save(folder / "recipe.json")
        return figures("refined", recipe)

    def reference(name: str) -> Figures:
        return evaluate_references(graphs, [splits[fold]], settings=pipeline.settings, models=[name])[name]

    results = kept(folder / "stages.json", paper_stages)
    if options.refine:
        results["refined"] = kept(folder / "refined.json", refined)
    for name in filter(None, options.baselines.split(",")):
        results[name] = kept(folder / f"{name}.json", lambda name=name: reference(name))
    return results


def row(dataset: str, folds: list[dict[str, Figures]], delivered: str) -> dict[str, str]:
    def values(model: str, key: str) -> list[float]:
        return [fold[model][key] for fold in folds]

    def cell(model: str) -> str:
        accuracies, sizes = values(model, "accuracy"), values(model, "decisions")
        spread = f" ± {stdev(accuracies):.3f}" if model in ("pruned", "refined") else ""
        return f"{mean(accuracies):.3f}{spread}" + ("" if None in sizes else f" / {mean(sizes):.1f}")

    others = {"balanced": "balanced_accuracy", "ROC AUC": "roc_auc", "majority": "majority_rate"}
    return (
        {"dataset": " ".join([Path(dataset).name, *READING.get(dataset, {}).values()])}
        | {model: cell(model) for model in folds[0]}
        | {title: f"{mean(values(delivered, key)):.3f}" for title, key in others.items()}
    )


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("datasets", nargs="*", default=DATASETS, help="names or paths")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--no-refine", dest="refine", action="store_false")
    parser.add_argument("--baselines", nargs="?", default="", const=",".join(MODELS), metavar="MODEL,...")
    parser.add_argument("--results", type=Path, default=RESULTS, help="where finished folds are kept")
    options = parser.parse_args()
    for number, dataset in enumerate(options.datasets):
        folds = Parallel(options.jobs)(delayed(run_fold)(dataset, fold, options) for fold in range(FOLDS))
        cells = row(dataset, folds, "refined" if options.refine else "pruned")
        if number == 0:
            print_row(cells)
            print_row("---" for _ in cells)
        print_row(cells.values())


if __name__ == "__main__":
    main()
