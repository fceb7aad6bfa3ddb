"""PDF and PNG, set by typst. Users' text reaches the templates only as JSON or inside a drawing."""

from __future__ import annotations

import json
import math
from importlib import resources
from typing import Any, Literal

import typst

from graphchef.report.drawing import POINTS_PER_INCH, Drawing
from graphchef.report.fonts import FAMILY, font_book, warn_of_missing_glyphs

PIXELS_PER_POINT = 2.0
MOST_PIXELS = 40_000_000


def png_of(drawing: Drawing) -> bytes:
    scale = min(PIXELS_PER_POINT, math.sqrt(MOST_PIXELS / (drawing.width * drawing.height)))
    return compile_template("picture.typ", {"svg": drawing.svg, "width": drawing.width}, "png", scale)


def compile_template(
    template: str, data: dict[str, Any], kind: Literal["pdf", "png", "svg"], scale: float = 1.0
) -> bytes:
    payload = json.dumps({**data, "font": FAMILY}, ensure_ascii=False)
    folder = resources.files("graphchef.report")
    with font_book() as book:
        warn_of_missing_glyphs(payload, book)
        made = typst.compile(
            b"".join((folder / name).read_bytes() for name in ("prelude.typ", template)),
            format=kind,
            ppi=scale * POINTS_PER_INCH,
            font_paths=book,
            sys_inputs={"data": payload},
        )
    assert isinstance(made, bytes)
    return made
