"""PDF and PNG, set by typst. Users' text reaches the templates only as JSON or inside a drawing."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from importlib import resources
from typing import Any, Literal

import typst

from graphchef.recipe.glossary import rule_entries
from graphchef.recipe.outline import Point, Section, sections, size_of, title_of, weights_note
from graphchef.recipe.questions import Questions
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import printable
from graphchef.report.drawing import POINTS_PER_INCH, Drawing, draw, tree_dot
from graphchef.report.fonts import FAMILY, font_book, warn_of_missing_glyphs
from graphchef.report.parts import parts_of

ROOM = (515.0, 690.0)  # points for a drawing on an A4 page, under its headings
SMALLEST_SCALE = 0.8  # a tree is cut into parts rather than shrunk further
PIXELS_PER_POINT = 2.0
MOST_PIXELS = 40_000_000


def pdf_of(recipe: Recipe, scores: Sequence[Sequence[str]]) -> bytes:
    columns = max(map(len, scores), default=0)
    data = {
        "title": title_of(recipe),
        "size": size_of(recipe),
        "note": weights_note(recipe),
        "scores": [[*map(printable, row), *[""] * (columns - len(row))] for row in scores if columns],
        "sections": [_section(section) for section in sections(recipe)],
        "rules": [
            {"class": name, "entries": [entry._asdict() for entry in entries]}
            for name, entries in rule_entries(recipe, Questions(recipe)).items()
        ],
    }
    return compile_template("recipe.typ", data, "pdf")


def png_of(drawing: Drawing) -> bytes:
    scale = min(PIXELS_PER_POINT, math.sqrt(MOST_PIXELS / (drawing.width * drawing.height)))
    return compile_template("picture.typ", {"svg": drawing.svg, "width": drawing.width}, "png", scale)


def _section(section: Section) -> dict[str, Any]:
    drawings = [draw(tree_dot(part)) for part in parts_of(section.root, _fits)]
    parts = [{"svg": drawing.svg, "width": drawing.width * _scale(drawing)} for drawing in drawings]
    states = [entry._asdict() for entry in section.states]
    return {"title": section.title, "purpose": section.purpose, "parts": parts, "states": states}


def _scale(drawing: Drawing) -> float:
    return min(1.0, ROOM[0] / drawing.width, ROOM[1] / drawing.height)


def _fits(part: Point) -> bool:
    return _scale(draw(tree_dot(part))) >= SMALLEST_SCALE


def compile_template(
    template: str, data: dict[str, Any], kind: Literal["pdf", "png", "svg"], scale: float = 1.0
) -> bytes:
    payload = json.dumps({**data, "font": FAMILY}, ensure_ascii=False)
    with font_book() as book:
        warn_of_missing_glyphs(payload, book)
        made = typst.compile(
            (resources.files("graphchef.report") / template).read_bytes(),
            format=kind,
            ppi=scale * POINTS_PER_INCH,
            font_paths=book,
            sys_inputs={"data": payload},
        )
    assert isinstance(made, bytes)
    return made
