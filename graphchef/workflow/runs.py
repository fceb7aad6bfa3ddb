"""Running stages in a run folder: what `cook`, `train`, `distill`, `prune` and `refine` do."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from graphchef import progress
from graphchef.data.graphs import Graphs
from graphchef.data.loading import locate
from graphchef.examples import Model
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import counted
from graphchef.settings import Settings
from graphchef.workflow.pipeline import Pipeline, warn_of_unused_classes
from graphchef.workflow.rendering import render_run
from graphchef.workflow.run_folder import DOCUMENTS, RunFolder, Source, fingerprint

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
        _deliver(
            run, pipeline, _refine(run, source, pipeline, recipe) if pipeline.settings.refine else recipe
        )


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
        source, pipeline = _resume(run, data, choices, distilled)
        _deliver(run, pipeline, _prune(run, source, pipeline, distilled))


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
        _deliver(run, pipeline, _refine(run, source, pipeline, pruned))


def _distill(run: RunFolder, source: Source, pipeline: Pipeline, dish: Dish) -> Recipe:
    progress.say("Distilling")
    return _store(run, source, pipeline, "distilled", pipeline.distill(dish))


def _prune(run: RunFolder, source: Source, pipeline: Pipeline, distilled: Recipe) -> Recipe:
    progress.say(f"Pruning {counted(distilled.decisions, 'decision')}")
    return _store(run, source, pipeline, "pruned", pipeline.prune(distilled))


def _refine(run: RunFolder, source: Source, pipeline: Pipeline, pruned: Recipe) -> Recipe:
    progress.say(f"Refining {counted(pruned.decisions, 'decision')}; Ctrl-C keeps the best recipe so far")
    return _store(run, source, pipeline, "refined", pipeline.refine(pruned))


def _deliver(run: RunFolder, pipeline: Pipeline, recipe: Recipe) -> None:
    warn_of_unused_classes(recipe)
    with progress.bar("Rendering"):
        render_run(run, recipe, [run.path / name for name in DOCUMENTS], pipeline.graphs)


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
    graphs = run.data(source := replace(source, data=data or source.data))
    return replace(source, data=locate(source.data)), Pipeline(graphs, run.split(), settings, model)
