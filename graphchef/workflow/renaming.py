"""Saving users' names for states, in a recipe file or a run folder."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from graphchef.recipe.recipe import Recipe
from graphchef.recipe.writing import RECIPE_FILE
from graphchef.workflow.rendering import render_run
from graphchef.workflow.run_folder import DOCUMENTS, RunFolder


def rename_states(path: Path, names: Mapping[str, str | None], level: int | None) -> list[Path]:
    """Returns the files written. A run's documents are brought up to date."""
    if not path.is_dir():
        Recipe.load(path).renamed(names, level=level).save(path)
        return [path]
    run = RunFolder(path)
    Recipe.load(path)  # so that a folder that is no run gets no lock file
    with run.locked():
        recipe = Recipe.load(path).renamed(names, level=level)
        recipe.save(path / RECIPE_FILE)
        if documents := [path / name for name in DOCUMENTS if (path / name).is_file() and run.is_run()]:
            render_run(run, recipe, documents)
    return [path / RECIPE_FILE, *documents]
