"""Writing a recipe as a document or a drawing."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from graphchef.errors import GraphChefError, require_type
from graphchef.files import write_atomically
from graphchef.recipe.outline import sections, size_of, title_of, weights_note
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import either, printable

SUFFIXES = (".pdf", ".svg", ".png", ".dot")


def render(
    recipe: Recipe, path: str | os.PathLike[str], *, scores: Sequence[Sequence[str]] | None = None
) -> None:
    """Write `recipe` in the format that the suffix of `path` names.

    A PDF has a title, `scores` (a small table, header row first), then each tree, cut into parts that fit
    the page. The other formats hold all trees, uncut, in one drawing.
    """
    require_type("recipe", recipe, Recipe, "Give an estimator's recipe_, or use Recipe.load.")
    suffix = format_of(path)
    write_atomically(path, _content(recipe, suffix, scores or ()))


def format_of(path: str | os.PathLike[str]) -> str:
    """The suffix of `path`, if it is one that `render` writes."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        found = f"{suffix} is not a known format" if suffix else "it has no suffix"
        raise GraphChefError(
            printable(f"Cannot draw to {path}: {found}. End the name in {either(SUFFIXES)}.")
        )
    return suffix


def _content(recipe: Recipe, suffix: str, scores: Sequence[Sequence[str]]) -> str | bytes:
    from graphchef.report.drawing import draw, recipe_dot
    from graphchef.report.typesetting import pdf_of, png_of

    if suffix == ".pdf":
        return pdf_of(recipe, scores)
    heading = [f"{title_of(recipe)}: {size_of(recipe)}", weights_note(recipe) or ""]
    dot = recipe_dot(heading, sections(recipe))
    if suffix == ".dot":
        return dot
    return draw(dot).svg if suffix == ".svg" else png_of(draw(dot))
