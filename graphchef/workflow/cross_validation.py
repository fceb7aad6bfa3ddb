"""Cross-validation of the whole pipeline."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from graphchef import progress
from graphchef.data.graphs import Graphs
from graphchef.data.loading import load
from graphchef.data.splits import Split, folds_of
from graphchef.errors import GraphChefError
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import counted
from graphchef.settings import Settings
from graphchef.workflow.jobs import Job, Workers, running
from graphchef.workflow.pipeline import Pipeline
from graphchef.workflow.reports import METRIC_TITLES, STAGES
from graphchef.workflow.run_folder import fingerprint

if TYPE_CHECKING:
    from graphchef.dish.dish import Dish


def evaluate(
    graphs: Any,
    *,
    folds: int = 10,
    only_folds: Sequence[int] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    folder: str | os.PathLike[str] | None = None,
    layers: int | None = None,
    states: int | None = None,
    epochs: int | None = None,
    preset: str = "default",
    scoring: str | None = None,
    criterion: str | None = None,
    refine: bool = True,
    effort: float = 1.0,
    max_decisions: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    verbose: bool = False,
) -> dict[str, Any]:
    """Cook once per stratified fold, and give what `graphchef evaluate --json` prints.

    Each figure is a mean on test data, with its sample deviation under `<key>_std` and each fold's value
    under `<key>_per_fold`. Folds run in `jobs` processes or on the cluster of a Dask `scheduler`, with the
    same result apart from the seconds. An interrupted call resumes, and a `folder` keeps the folds for good.
    """
    settings = Settings.of(
        preset,
        layers=layers,
        states=states,
        epochs=epochs,
        scoring=scoring,
        criterion=criterion,
        refine=refine,
        effort=effort,
        max_decisions=max_decisions,
        seed=seed,
        device=device,
    )
    workers, data = Workers(jobs, scheduler), load(graphs)
    splits, by_fold = chosen_folds(data, folds, only_folds, seed), {}
    work = {
        f"Fold {fold}": Job(_cook_fold, (split, settings), split.to_lists()) for fold, split in splits.items()
    }
    with (
        progress.shown(verbose),
        running(["evaluate", fingerprint(data), data.positive, asdict(settings)], workers, folder) as runner,
    ):
        for name, result in runner.run("Folds", data, work):
            by_fold[name] = result
            *_, last = result.values()
            progress.say(
                f"{name}: test accuracy {last['accuracy']:.3f}, {counted(last['decisions'], 'decision')}"
            )
    results = [by_fold[name] for name in work]
    stages = {stage: summarise_folds([result[stage] for result in results]) for stage in results[0]}
    *_, last = stages.values()
    delivered = {key: value for key, value in last.items() if not key.startswith("seconds")}
    return {
        "dataset": data.name,
        "folds": folds,
        "only_folds": [*splits],
        "stages": stages,
        "recipe": delivered,
    }


def chosen_folds(graphs: Graphs, folds: int, only_folds: Sequence[int] | None, seed: int) -> dict[int, Split]:
    splits = folds_of(graphs, folds, seed)
    chosen = sorted(set(range(folds) if only_folds is None else only_folds))
    if not chosen or chosen[0] < 0 or chosen[-1] >= folds:
        raise GraphChefError(f"Cannot run the folds {chosen}: choose some from 0 to {folds - 1}.")
    return {fold: splits[fold] for fold in chosen}


def _cook_fold(graphs: Graphs, split: Split, settings: Settings) -> dict[str, dict[str, Any]]:
    pipeline = Pipeline(graphs, split, settings)
    dish = pipeline.train()
    distilled = pipeline.distill(dish)
    made: list[Dish | Recipe] = [dish, distilled, pruned := pipeline.prune(distilled)]
    if settings.refine:
        made.append(pipeline.refine(pruned, keep_best=False))
    reports = {stage: pipeline.report(stage, model) for stage, model in zip(STAGES, made, strict=False)}
    return {
        stage: {key: getattr(report.test, key) for key in (*METRIC_TITLES, "precision", "recall")}
        | {"decisions": report.decisions, "layers": len(report.states) - 1, "seconds": report.seconds}
        for stage, report in reports.items()
    }


def summarise_folds(folds: list[dict[str, Any]], each: str = "fold") -> dict[str, Any]:
    summary: dict[str, Any] = {}
    for key in folds[0]:
        known = [fold[key] for fold in folds if fold[key] is not None]
        summary[key] = float(np.mean(known)) if known else None
        summary[f"{key}_std"] = float(np.std(known, ddof=1)) if len(known) > 1 else None
        summary[f"{key}_per_{each}"] = [fold[key] for fold in folds]
    return summary
