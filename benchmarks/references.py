"""The reference models on the folds of accuracy.py, as the table in docs/results.md.

    python benchmarks/references.py [--jobs 2] [--models gin,tree] [DATASET ...]

The figures are those of `graphchef evaluate DATASET --baselines`. Each fit is kept in benchmarks/results/.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from common import at_hand, kept, parser_of, print_table
from folds import DATASETS, Figures, Fold, cell, folded, on_every_fold, title_of
from graphchef_baselines.references import MODELS, evaluate_references


def reference(fold: Fold, name: str) -> Figures:
    def fit() -> Figures:
        pipeline = fold.pipeline
        splits = [pipeline.split]
        return evaluate_references(pipeline.graphs, splits, settings=pipeline.settings, models=[name])[name]

    return kept(fold.folder / f"{name}.json", fit)


def main() -> None:
    parser = parser_of(__doc__, DATASETS, jobs=True)
    parser.add_argument("--models", type=lambda names: names.split(","), default=list(MODELS))
    options = parser.parse_args()

    def row(dataset: str) -> Iterator[str]:
        yield title_of(dataset)
        for name in options.models:
            yield cell(on_every_fold(partial(reference, name=name), dataset, options.jobs))

    print_table(["dataset", *options.models], map(row, at_hand(options.datasets, folded)))


if __name__ == "__main__":
    main()
