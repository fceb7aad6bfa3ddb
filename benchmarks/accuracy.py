"""Ten-fold accuracy and size at every stage, as the table in docs/results.md.

    python benchmarks/accuracy.py [--jobs 2] [--no-refine] [--preset paper] [DATASET ...]

The figures are those of `graphchef evaluate DATASET`. Each fold's stages are kept in benchmarks/results/ as
they end, so an interrupted run resumes. Delete that folder after changing the library.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from statistics import mean

from common import at_hand, parser_of, print_table
from folds import DATASETS, Figures, Fold, cell, folded, on_every_fold, title_of
from graphchef.workflow.reports import STAGES

OTHERS = {"balanced": "balanced_accuracy", "ROC AUC": "roc_auc", "majority": "majority_rate"}


def stages_of(fold: Fold, refine: bool) -> dict[str, Figures]:
    return fold.paper_stages() | ({"refined": fold.refined()} if refine else {})


def main() -> None:
    parser = parser_of(__doc__, DATASETS, jobs=True)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--no-refine", dest="refine", action="store_false")
    options = parser.parse_args()
    stages = STAGES if options.refine else STAGES[:-1]

    def row(dataset: str) -> Iterator[str]:
        work = partial(stages_of, refine=options.refine)
        folds = on_every_fold(work, dataset, options.jobs, options.preset)
        yield title_of(dataset)
        yield from (cell([fold[stage] for fold in folds]) for stage in stages)
        yield from (f"{mean(fold[stages[-1]][key] for fold in folds):.3f}" for key in OTHERS.values())

    print_table(["dataset", *stages, *OTHERS], map(row, at_hand(options.datasets, folded)))


if __name__ == "__main__":
    main()
