"""The ten folds of each dataset, and what has been cooked on them, kept in benchmarks/results/."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from statistics import mean, stdev
from typing import Any, TypeVar

from joblib import Parallel, delayed

import graphchef
from common import RESULTS, kept
from graphchef.data.splits import folds_of
from graphchef.settings import Settings
from graphchef.workflow.pipeline import Pipeline

GENERATED = ("infection", "negative-evidence", "ba-shapes", "tree-cycles", "tree-grid", "ba-2motifs")
PAPER = (*GENERATED, "MUTAG", "Mutagenicity", "BBBP", "PROTEINS", "IMDB-BINARY", "REDDIT-BINARY", "COLLAB")
DATASETS = (*PAPER, "BAMultiShapes", "Cora", "CiteSeer", "PubMed", "Tox21")
READING = {"Tox21": {"target": "NR-AhR"}}
FOLDS = 10
Figures = dict[str, Any]  # of one model on one fold's test data
T = TypeVar("T")


@lru_cache(maxsize=1)
def folded(dataset: str) -> tuple[graphchef.Graphs, list[graphchef.Split]]:
    graphs = graphchef.load(dataset, **READING.get(dataset, {}))
    return graphs, folds_of(graphs, FOLDS, 0)


@dataclass
class Fold:
    dataset: str
    number: int
    preset: str = "default"

    @property
    def folder(self) -> Path:
        return RESULTS / self.preset / Path(self.dataset).name / str(self.number)

    @cached_property
    def pipeline(self) -> Pipeline:
        graphs, splits = folded(self.dataset)
        return Pipeline(graphs, splits[self.number], Settings.of(self.preset))

    def paper_stages(self) -> dict[str, Figures]:
        return kept(self.folder / "stages.json", self._cook)

    def refined(self) -> Figures:
        return kept(self.folder / "refined.json", self._refine)

    def recipe(self, stage: str) -> graphchef.Recipe:
        if not self._file(stage).exists():
            self._refine() if stage == "refined" else self._cook()
        return graphchef.Recipe.load(self._file(stage))

    def _cook(self) -> dict[str, Figures]:
        dish = self.pipeline.train()
        pruned = self.pipeline.prune(distilled := self.pipeline.distill(dish))
        made = {"dish": dish, "distilled": distilled, "pruned": pruned}
        return {stage: self._finish(stage, model) for stage, model in made.items()}

    def _refine(self) -> Figures:
        return self._finish("refined", self.pipeline.refine(self.recipe("pruned"), keep_best=False))

    def _finish(self, stage: str, model: Any) -> Figures:
        if isinstance(model, graphchef.Recipe):
            model.save(self._file(stage))
        report = self.pipeline.report(stage, model)
        return asdict(report.test) | {"decisions": report.decisions, "seconds": report.seconds}

    def _file(self, stage: str) -> Path:
        return self.folder / f"{stage}-recipe.json"


def on_every_fold(work: Callable[[Fold], T], dataset: str, jobs: int, preset: str = "default") -> list[T]:
    return list(Parallel(jobs)(delayed(work)(Fold(dataset, number, preset)) for number in range(FOLDS)))


def title_of(dataset: str) -> str:
    return " ".join([Path(dataset).name, *READING.get(dataset, {}).values()])


def cell(folds: list[Figures]) -> str:
    """Accuracy ± its deviation / decisions."""
    accuracies, sizes = ([fold[key] for fold in folds] for key in ("accuracy", "decisions"))
    return f"{mean(accuracies):.3f} ± {stdev(accuracies):.3f}" + (
        "" if None in sizes else f" / {mean(sizes):.1f}"
    )
