"""A recipe as one HTML file that works offline. Users' text reaches it only as JSON or escaped."""

from __future__ import annotations

import base64
import hashlib
import html
import json
from importlib import resources
from string import Template
from typing import Any

from graphchef.recipe.outline import Point, level_of, majority_rate
from graphchef.recipe.running import leaf_states
from graphchef.report.gallery import Gallery
from graphchef.report.heat import AGAINST, FOR
from graphchef.report.palette import palettes
from graphchef.report.subject import Subject
from graphchef.report.wording import Wording, entries_json, spans

SCRIPTS = ("elements.js", "levels.js", "trees.js", "graphs.js", "inspector.js", "main.js")


def html_of(subject: Subject) -> str:
    script = '"use strict";\n' + "\n".join(map(_source, SCRIPTS))
    return Template(_source("page.html")).substitute(
        title=html.escape(subject.title),
        style=_source("page.css"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(_data(subject), separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )


def _source(name: str) -> str:
    return (resources.files(__name__) / name).read_text("utf-8")


def _data(subject: Subject) -> dict[str, Any]:
    recipe, wording, signs = subject.recipe, subject.wording, subject.signs
    pool = subject.graphs if subject.held_out is None else subject.held_out
    gallery = Gallery(wording, pool) if pool else None
    others = [recipe.level(number) for number in range(len(recipe.levels))]
    levels = [
        _level(Wording(each, palette), gallery)
        | {"number": number, "training": made.training_accuracy, "validation": made.validation_accuracy}
        for number, (each, made, palette) in enumerate(
            zip(others, recipe.levels, palettes([recipe, *others])[1:], strict=True)
        )
    ]
    if (own := level_of(recipe)) is None:  # an edited recipe, or one without levels
        own = sum(each["decisions"] > recipe.decisions for each in levels)
        levels.insert(own, _level(wording, gallery) | {"number": None, "training": None, "validation": None})
    return {
        "title": subject.title,
        "summary": subject.summary,
        "figures": subject.figures,
        "basis": subject.scores.basis,
        "guide": subject.guide,
        "node": wording.node,
        "instance": wording.instance,
        "majority": majority_rate(recipe),
        "heat": {"for": FOR, "against": AGAINST},
        "signs": [
            {
                "label": each.label,
                "name": spans(each.name),
                "facts": each.facts,
                "url": each.specimen.drawing.url,
                "caption": each.specimen.caption,
            }
            for each in (signs.signs if signs else ())
        ],
        "signsNote": signs and signs.note,
        "levels": levels,
        "own": own,
        "examples": gallery.examples() if gallery else [],
        "examplesAre": "test" if subject.held_out is not None else "training" * subject.is_training,
    }


def _level(wording: Wording, gallery: Gallery | None) -> dict[str, Any]:
    recipe = wording.recipe
    return {
        "decisions": recipe.decisions,
        "depth": recipe.depth,
        "classes": wording.classes(),
        "sections": [
            {
                "tree": each.tree,
                "title": each.title,
                "purpose": each.purpose,
                "root": _point(each.root),
                "states": entries_json(each.states),
            }
            for each in wording.sections
        ],
        "leafStates": [leaf_states(each.tree).tolist() for each in recipe.layers],
        "results": gallery.results(recipe) if gallery else [],
    }


def _point(point: Point) -> dict[str, Any]:
    said = {"words": spans(point.text), "detail": point.detail, "leaf": point.leaf, "label": point.label}
    return said | {"branches": [*map(_point, point.branches)]}
