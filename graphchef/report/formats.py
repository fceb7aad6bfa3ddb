"""The formats that a recipe can be written in."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from graphchef.errors import GraphChefError
from graphchef.recipe.outline import size_of, weights_note
from graphchef.recipe.text import either, printable

if TYPE_CHECKING:
    from graphchef.report.subject import Subject

SUFFIXES = (".pdf", ".html", ".svg", ".png", ".dot", ".md")
WITH_EXAMPLES = (".pdf", ".html", ".md")


def format_of(path: str | os.PathLike[str]) -> str:
    """The suffix of `path`, if it is one of `SUFFIXES`."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        found = f"{suffix} is not a known format" if suffix else "it has no suffix"
        raise GraphChefError(
            printable(f"Cannot draw to {path}: {found}. End the name in {either(SUFFIXES)}.")
        )
    return suffix


def content_of(subject: Subject, suffix: str) -> str | bytes:
    from graphchef.report import drawing, markdown, page, pdf, trees, typesetting

    documents: dict[str, Callable[[Subject], str | bytes]] = {
        ".pdf": pdf.pdf_of,
        ".html": page.html_of,
        ".md": markdown.markdown_of,
    }
    if suffix in documents:
        return documents[suffix](subject)
    heading = [f"{subject.title}: {size_of(subject.recipe)}", weights_note(subject.recipe) or ""]
    dot = trees.recipe_dot(heading, subject.wording.sections)
    if suffix == ".dot":
        return dot
    return drawing.draw(dot).svg if suffix == ".svg" else typesetting.png_of(drawing.draw(dot))
