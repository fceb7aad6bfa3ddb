"""The reference models, evaluated on the same folds as a recipe."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from typing import Any

from graphchef import progress
from graphchef.data.graphs import Graphs
from graphchef.data.splits import Split
from graphchef.errors import GraphChefError, listing
from graphchef.settings import Settings
from graphchef.workflow.cross_validation import summarise_folds
from graphchef.workflow.jobs import Job, Workers, running
from graphchef.workflow.metrics import measure
from graphchef.workflow.reports import METRIC_TITLES
from graphchef.workflow.run_folder import fingerprint
from graphchef_baselines.colour_logistic import predict_colour_logistic
from graphchef_baselines.fold import Fold, Prediction
from graphchef_baselines.gin import predict_gin
from graphchef_baselines.tree import predict_tree
from graphchef_baselines.tree_degrees import predict_tree_degrees

MODELS: dict[str, Callable[[Fold], Prediction]] = {
    "gin": predict_gin,
    "tree": predict_tree,
    "tree_degrees": predict_tree_degrees,
    "colour_logistic": predict_colour_logistic,
}


def evaluate_references(
    graphs: Graphs,
    splits: Sequence[Split],
    *,
    settings: Settings,
    jobs: int = 1,
    scheduler: str | None = None,
    folder: str | os.PathLike[str] | None = None,
    models: Sequence[str] | None = None,
) -> dict[str, dict[str, Any]]:
    """Each model's figures on the test parts of `splits`, in the shape of a stage of `graphchef.evaluate`.

    Only the `seed`, `scoring` and `device` of `settings` apply. The folds run as jobs, like those of
    `graphchef.evaluate`.
    """
    names = list(dict.fromkeys(MODELS if models is None else models))
    if unknown := [name for name in names if name not in MODELS]:
        raise GraphChefError(f"Unknown reference model {listing(unknown)}. Choose from {listing(MODELS)}.")
    workers = Workers(jobs, scheduler)
    if not splits or not all(len(split.test) for split in splits):
        raise GraphChefError("Reference models are scored on test data. Give splits that each have some.")
    work = {
        f"{name} {number}": Job(_figures, (name, split, settings), split.to_lists())
        for name in names
        for number, split in enumerate(splits)
    }
    key = ["references", fingerprint(graphs), settings.seed, settings.scoring, settings.device]
    with running(key, workers, folder) as runner:
        found = dict(runner.run("Reference models", graphs, work))
    summaries = {name: summarise_folds([found[f"{name} {n}"] for n in range(len(splits))]) for name in names}
    for name, summary in summaries.items():
        progress.say(f"Reference {name}: test accuracy {summary['accuracy']:.3f}")
    return summaries


def _figures(graphs: Graphs, name: str, split: Split, settings: Settings) -> dict[str, Any]:
    started = time.perf_counter()
    fold = Fold.of(graphs, split, settings)
    prediction = MODELS[name](fold)
    seconds = time.perf_counter() - started
    probabilities = prediction.probabilities
    metrics = measure(graphs[split.test], fold.graphs.classes, probabilities.argmax(axis=1), probabilities)
    rest = {"decisions": prediction.decisions, "layers": prediction.layers, "seconds": seconds}
    return {key: getattr(metrics, key) for key in METRIC_TITLES} | rest
