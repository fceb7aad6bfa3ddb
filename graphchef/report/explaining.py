"""An explanation as a picture."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Literal

import numpy as np

from graphchef.attribution.explanation import Explanation
from graphchef.errors import GraphChefError
from graphchef.files import write_atomically
from graphchef.recipe.classes import class_in_words
from graphchef.recipe.text import printable
from graphchef.report.heat import colour_of
from graphchef.report.molecules import draw_molecule
from graphchef.report.neighbourhoods import draw_neighbourhood
from graphchef.report.typesetting import PIXELS_PER_POINT, compile_template

FORMATS: dict[str, Literal["png", "svg", "pdf"]] = {".png": "png", ".svg": "svg", ".pdf": "pdf"}
WIDTH, ROOM = 560, (520, 520)  # points, of the page and for the drawing


def draw_explanation(found: Explanation, path: str | os.PathLike[str]) -> None:
    if (kind := FORMATS.get(Path(path).suffix.lower())) is None:
        raise GraphChefError(printable(f"Cannot draw to {path}. End the name in .png, .svg or .pdf."))
    write_atomically(path, picture_of(found, kind))


def picture_of(found: Explanation, kind: Literal["png", "svg", "pdf"]) -> bytes:
    graphs, scores = found.workings.field.graphs, found.workings.node_scores
    top, notes = float(np.abs(scores).max(initial=0)) or 1.0, list[str]()
    drawing = draw_molecule(graphs, scores / top)
    if drawing is None:
        drawing, notes = draw_neighbourhood(
            graphs, scores, found.workings.edge_scores, found.workings.recipe.encoding
        )
    name = class_in_words(found.workings.recipe, found.for_class)
    data = {
        "title": found.verdict(),
        "record": found.record(),
        "facts": found.trace.rule_lines(),
        "svg": drawing.svg,
        "width": drawing.width * min(1.3, ROOM[0] / drawing.width, ROOM[1] / drawing.height),
        "scale": [colour_of(value) for value in np.linspace(-1, 1, 9)],
        "ends": [
            f"against {name} ({-top:+.2g})",
            f"for {name} ({top:+.2g})",
        ],
        "notes": notes,
        "page": WIDTH,
    }
    return compile_template("explanation.typ", data, kind, PIXELS_PER_POINT)
