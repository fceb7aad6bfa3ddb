"""The reference models, evaluated on the same folds as a recipe."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from graphchef import progress
from graphchef.data.graphs import Graphs
from graphchef.data.splits import Split
from graphchef.errors import GraphChefError, listing
from graphchef.settings import Settings
from graphchef.workflow.cross_validation import check_jobs, summarise_folds
from graphchef.workflow.metrics import measure
from graphchef.workflow.reports import METRIC_TITLES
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
    models: Sequence[str] | None = None,
) -> dict[str, dict[str, Any]]:
    """Each model's figures on the test parts of `splits`, in the shape of a stage of `graphchef.evaluate`.

    Only the `seed`, `scoring` and `device` of `settings` apply. The result does not depend on `jobs`, apart
    from the seconds.
    """
    names = list(dict.fromkeys(MODELS if models is None else models))
    if unknown := [name for name in names if name not in MODELS]:
        raise GraphChefError(f"Unknown reference model {listing(unknown)}. Choose from {listing(MODELS)}.")
    check_jobs(jobs)
    if not splits or not all(len(split.test) for split in splits):
        raise GraphChefError("Reference models are scored on test data. Give splits that each have some.")
    runs = list(product(names, splits))
    folds: dict[str, list[dict[str, Any]]] = {name: [] for name in names}
    summaries = {}
    with progress.bar("Reference models", len(runs)) as advance:
        work = (delayed(_figures)(name, graphs, split, settings) for name, split in runs)
        for (name, _), figures in zip(runs, Parallel(jobs, return_as="generator")(work), strict=True):
            folds[name].append(figures)
            advance(1)
            if len(folds[name]) == len(splits):
                summaries[name] = summarise_folds(folds[name])
                progress.say(f"Reference {name}: test accuracy {summaries[name]['accuracy']:.3f}")
    return summaries


def _figures(name: str, graphs: Graphs, split: Split, settings: Settings) -> dict[str, Any]:
    # Threads change the order of sums, and joblib gives a worker fewer of them than its parent has.
    with threadpool_limits(1):
        started = time.perf_counter()
        fold = Fold.of(graphs, split, settings)
        prediction = MODELS[name](fold)
        seconds = time.perf_counter() - started
    probabilities = prediction.probabilities
    metrics = measure(graphs[split.test], fold.graphs.classes, probabilities.argmax(axis=1), probabilities)
    rest = {"decisions": prediction.decisions, "layers": prediction.layers, "seconds": seconds}
    return {key: getattr(metrics, key) for key in METRIC_TITLES} | rest
