"""Saving users' names for states, in a recipe file or a run folder."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from graphchef.recipe.recipe import Recipe
from graphchef.recipe.writing import RECIPE_FILE
from graphchef.workflow.reports import stage_table
from graphchef.workflow.run_folder import PDF_FILE, RunFolder


def rename_states(path: Path, names: Mapping[str, str | None], level: int | None) -> list[Path]:
    """Returns the files written. A run's drawing is brought up to date."""
    if not path.is_dir():
        Recipe.load(path).renamed(names, level=level).save(path)
        return [path]
    from graphchef.report.render import render

    run = RunFolder(path)
    Recipe.load(path)  # so that a folder that is no run gets no lock file
    with run.locked():
        recipe = Recipe.load(path).renamed(names, level=level)
        recipe.save(path / RECIPE_FILE)
        if not (path / PDF_FILE).is_file():
            return [path / RECIPE_FILE]
        render(
            recipe,
            path / PDF_FILE,
            scores=stage_table(reports) if (reports := run.delivered_reports()) else None,
        )
    return [path / RECIPE_FILE, path / PDF_FILE]
