"""The pruning ablation on the folds of accuracy.py, as the table in docs/results.md.

    python benchmarks/pruning.py [--jobs 2] [DATASET ...]

Every criterion starts from the same distilled recipe. Finished folds are kept in benchmarks/results/.
"""

from __future__ import annotations

from collections.abc import Iterator
from statistics import mean

import graphchef
from common import kept, parser_of, print_table
from folds import PAPER, Figures, Fold, cell, on_every_fold, title_of
from graphchef.fit.prune import prune_losslessly

CRITERIA = ("training", "validation", "both")
COLUMNS = ("unpruned", *CRITERIA)


def ablate(fold: Fold) -> dict[str, Figures]:
    def figures() -> dict[str, Figures]:
        distilled, pipeline = fold.recipe("distilled"), fold.pipeline
        recipes = [distilled, *(prune_losslessly(distilled, pipeline.examples, each) for each in CRITERIA)]
        test = pipeline.graphs[pipeline.split.test]
        return {
            column: {"accuracy": graphchef.score(recipe, test).accuracy, "decisions": recipe.decisions}
            for column, recipe in zip(COLUMNS, recipes, strict=True)
        }

    return kept(fold.folder / "ablation.json", figures)


def main() -> None:
    options = parser_of(__doc__, PAPER, jobs=True).parse_args()

    def row(dataset: str) -> Iterator[str]:
        folds = on_every_fold(ablate, dataset, options.jobs)
        before, after = (mean(fold[each]["decisions"] for fold in folds) for each in ("unpruned", "both"))
        yield title_of(dataset)
        yield from (cell([fold[column] for fold in folds]) for column in COLUMNS)
        yield f"{1 - after / before:.0%}"

    print_table(["dataset", *COLUMNS, "removed by `both`"], map(row, options.datasets))


if __name__ == "__main__":
    main()
