"""Running stages in a run folder: what `cook`, `train`, `distill`, `prune` and `refine` do."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphchef import progress
from graphchef.data.graphs import Graphs
from graphchef.data.loading import load, locate
from graphchef.errors import GraphChefError
from graphchef.examples import Model
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import counted
from graphchef.report.render import render
from graphchef.settings import Settings
from graphchef.workflow.pipeline import Pipeline, warn_of_unused_classes
from graphchef.workflow.reports import stage_table
from graphchef.workflow.run_folder import PDF_FILE, RunFolder, Source, fingerprint

if TYPE_CHECKING:
    from graphchef.dish.dish import Dish


def source_of(data: str, options: dict[str, Any], graphs: Graphs) -> Source:
    return Source(locate(data), options, fingerprint(graphs))


def start_run(run: RunFolder, source: Source, pipeline: Pipeline, *, force: bool, cook: bool) -> None:
    """Train and, to `cook`, go on to the end. An older run stays whole until the new dish is trained."""
    from graphchef.dish.training import usable_device

    usable_device(pipeline.settings.device)
    with run.locked():
        run.check_free(force)
        dish = pipeline.train()
        report = pipeline.report("dish", dish)
        run.start(source, pipeline.settings, pipeline.split, pipeline.graphs)
        run.finish("dish", report, dish.save)
        if not cook:
            return
        recipe = _prune(run, source, pipeline, _distill(run, source, pipeline, dish))
        _deliver(run, _refine(run, source, pipeline, recipe) if pipeline.settings.refine else recipe)


def distill_run(run: RunFolder, data: str | None, **choices: Any) -> None:
    run.require("dish")
    from graphchef.dish.dish import Dish

    with run.locked():
        dish = Dish.load(run.file_of("dish"))
        _distill(run, *_resume(run, data, choices, dish), dish)


def prune_run(run: RunFolder, data: str | None, **choices: Any) -> None:
    run.require("distilled")
    with run.locked():
        distilled = Recipe.load(run.file_of("distilled"))
        _deliver(run, _prune(run, *_resume(run, data, choices, distilled), distilled))


def refine_run(run: RunFolder, data: str | None, **choices: Any) -> None:
    run.require("pruned")
    with run.locked():
        pruned = Recipe.load(run.file_of("pruned"))
        source, pipeline = _resume(run, data, choices | {"refine": True}, pruned)
        if "refined" in run.finished():  # a new search, not the rest of an interrupted `cook`
            fresh = Settings.of(effort=choices.get("effort"), max_decisions=choices.get("max_decisions"))
            pipeline.settings = replace(
                pipeline.settings, effort=fresh.effort, max_decisions=fresh.max_decisions
            )
        _deliver(run, _refine(run, source, pipeline, pruned))


def _distill(run: RunFolder, source: Source, pipeline: Pipeline, dish: Dish) -> Recipe:
    progress.say("Distilling")
    return _store(run, source, pipeline, "distilled", pipeline.distill(dish))


def _prune(run: RunFolder, source: Source, pipeline: Pipeline, distilled: Recipe) -> Recipe:
    progress.say(f"Pruning {counted(distilled.decisions, 'decision')}")
    return _store(run, source, pipeline, "pruned", pipeline.prune(distilled))


def _refine(run: RunFolder, source: Source, pipeline: Pipeline, pruned: Recipe) -> Recipe:
    progress.say(f"Refining {counted(pruned.decisions, 'decision')}; Ctrl-C keeps the best recipe so far")
    return _store(run, source, pipeline, "refined", pipeline.refine(pruned))


def _deliver(run: RunFolder, recipe: Recipe) -> None:
    warn_of_unused_classes(recipe)
    render(recipe, run.path / PDF_FILE, scores=stage_table(run.reports()))


def _store(run: RunFolder, source: Source, pipeline: Pipeline, stage: str, recipe: Recipe) -> Recipe:
    run.finish(stage, pipeline.report(stage, recipe), recipe.save)
    run.save_settings(source, pipeline.settings)
    return recipe


def _resume(
    run: RunFolder, data: str | None, choices: dict[str, Any], model: Model
) -> tuple[Source, Pipeline]:
    """The run's own data, split and settings, but for each choice that is not None."""
    source, settings = run.settings()
    moved = {
        name: os.path.realpath(path)
        for name in ("edges", "graph_labels")
        if (path := choices.pop(name, None))
    }
    source = replace(source, options=source.options | moved)
    settings = replace(settings, **{name: value for name, value in choices.items() if value is not None})
    if data is None and Path(source.data).is_absolute() and not Path(source.data).exists():
        raise GraphChefError(f"The run's data is no longer at {source.data}. Say where it is with --data.")
    graphs = load(data or source.data, **source.options)
    if fingerprint(graphs) != source.fingerprint:
        raise GraphChefError(
            f"{data or source.data} is not the data that {run.path} was trained on. "
            "Give that with --data, or train again."
        )
    source = replace(source, data=locate(data or source.data))
    return source, Pipeline(graphs, run.split(), settings, model)
