"""A recipe as a PDF: what `recipe.typ` is given to set."""

from __future__ import annotations

from functools import cache
from itertools import zip_longest
from typing import Any

from graphchef.recipe.conditions import Condition
from graphchef.recipe.definitions import rule_conditions
from graphchef.recipe.outline import Point, Section, level_of, level_table
from graphchef.report.drawing import Drawing, boxes, draw
from graphchef.report.parts import part_meant, parts_of
from graphchef.report.plots import size_plot
from graphchef.report.specimens import Specimen
from graphchef.report.subject import Subject
from graphchef.report.trees import PAD, Direction, points_of, tree_dot
from graphchef.report.typesetting import compile_template
from graphchef.report.wording import Wording, entries_json, spans

ROOM = (515.0, 500.0)  # points for a drawing on an A4 page, under its headings
SMALLEST_SCALE = 0.76  # a tree is cut into parts rather than shrunk further
LARGEST_SCALE = 0.95
MOST_IN_FRONT = 24  # rules that page one tries to find room for
MOST_SPECIMENS = 120


def pdf_of(subject: Subject) -> bytes:
    recipe, wording, signs = subject.recipe, subject.wording, subject.signs
    data = {
        "title": subject.title,
        "summary": subject.summary,
        "figures": subject.figures,
        "basis": subject.scores.basis,
        "guide": subject.guide,
        "instance": wording.instance,
        "signs": [
            {"label": each.label, "name": spans(each.name), "facts": each.facts, **_picture(each.specimen)}
            for each in (signs.signs if signs else ())
        ],
        "signs_note": signs and signs.note,
        "front": _front_rules(wording),
        "classes": wording.classes(),
        "sections": [_section(subject, section) for section in wording.sections],
        "examples_note": subject.specimens and _examples_note(subject),
        "plot": size_plot(recipe, subject.scores.test_accuracy).svg if recipe.levels else None,
        "levels": level_table(recipe),
        "level": level_of(recipe),
        "stages": subject.scores.stages,
    }
    return compile_template("recipe.typ", data, "pdf")


def _front_rules(wording: Wording) -> list[dict[str, Any]]:
    """Each class's widest rule, then each one's second widest and so on, in a sentence apiece."""
    recipe, conditions = wording.recipe, rule_conditions(wording.recipe)
    rounds = (
        sorted(filter(None, each), key=lambda rule: -recipe.rules[rule.number].cover)
        for each in zip_longest(*wording.rules)
    )
    return [
        {
            "class": recipe.class_of(recipe.rules[entry.number]),
            "words": spans(_sentence(wording, conditions[entry.number])),
            "detail": entry.detail,
            "share": recipe.rules[entry.number].cover / max(recipe.decoder.cover, 1),
        }
        for entry in [entry for each in rounds for entry in each][:MOST_IN_FRONT]
    ]


def _sentence(wording: Wording, conditions: tuple[Condition, ...]) -> str:
    subject = "the node " * (wording.instance == "node")
    return f"if {subject}{wording.all_of(conditions)}" if conditions else "always"


def _section(subject: Subject, section: Section) -> dict[str, Any]:
    n_states = sum(len(each.states) for each in subject.wording.sections)
    most, states = (
        min(3 if n_states <= 12 else 2, MOST_SPECIMENS // max(n_states, 1)),
        entries_json(section.states),
    )
    for entry in states:
        found = subject.specimens.of_state(section.tree, entry["number"], most) if subject.specimens else []
        entry["examples"] = [*map(_picture, found)]
        entry["close"] = found[0].close.svg if found and found[0].close else None
    return {
        "title": section.title,
        "purpose": section.purpose,
        "parts": _parts(section.root),
        "states": states,
    }


def _examples_note(subject: Subject) -> str:
    assert subject.specimens is not None
    shown = (
        "The ringed atom is in the state. From layer 2, its neighbours show their states of the layer before."
        if subject.specimens.are_molecules
        else "The ringed node is in the state, and its neighbours have their states of the layer before."
    )
    return f"The examples are real, and show the commonest kinds of neighbourhood. {shown}"


def _picture(specimen: Specimen) -> dict[str, str]:
    return {"svg": specimen.drawing.svg, "caption": specimen.caption}


def _parts(root: Point) -> list[dict[str, Any]]:
    """Each is drawn top down or left to right, whichever needs less shrinking."""

    @cache
    def drawn(part: Point) -> tuple[Drawing, Direction]:
        down = draw(tree_dot(part, "TB"))
        if _scale(down) >= SMALLEST_SCALE:
            return down, "TB"
        across = draw(tree_dot(part, "LR"))
        return (across, "LR") if _scale(across) > _scale(down) else (down, "TB")

    made = []
    for part in parts_of(root, lambda part: _scale(drawn(part)[0]) >= SMALLEST_SCALE):
        drawing, direction = drawn(part)
        scale, leads = _scale(drawing), {f"n{n}": part_meant(each) for n, each in enumerate(points_of(part))}
        placed = boxes(tree_dot(part, direction)) if any(leads.values()) else {}
        links = [
            {"part": to, "box": ((placed[name] + (PAD, PAD, 0, 0)) * scale).round(1).tolist()}
            for name, to in leads.items()
            if to
        ]
        made.append({"svg": drawing.svg, "width": drawing.width * scale, "links": links})
    return made


def _scale(drawing: Drawing) -> float:
    return min(LARGEST_SCALE, ROOM[0] / drawing.width, ROOM[1] / drawing.height)
