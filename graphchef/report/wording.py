"""A recipe's sentences with each state marked, so that a document can show it in its colour.

The marks are control characters, which `printable` has taken out of all users' text.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, TypedDict

from graphchef.recipe.classes import class_in_words
from graphchef.recipe.glossary import Entry, rule_entries
from graphchef.recipe.names import code_of
from graphchef.recipe.outline import Point, sections
from graphchef.recipe.questions import Questions
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.tests import Count
from graphchef.report.palette import GREY, Palette, class_colour, palettes

AROUND, WITHIN = "\0", "\1"
TRAILING = ("with ", "next to ", "not next to ")


class Span(TypedDict):
    text: str
    code: str  # of the state that it names, or ""
    fill: str


class Wording(Questions):
    """All that a document says of one level of a recipe."""

    def __init__(self, recipe: Recipe, palette: Palette | None = None) -> None:
        super().__init__(recipe)
        self.recipe, self.palette = recipe, palette or palettes([recipe])[0]
        self.sections = [replace(each, root=self._named(each.root)) for each in sections(recipe, self)]
        self.rules = list(rule_entries(recipe, self).values())  # per class

    def mention(self, layer: int, state: int, name: str) -> str:
        return AROUND + WITHIN.join((name, code_of(layer, state), self.fill(layer, state))) + AROUND

    def label(self, layer: int, state: int) -> str:
        code, name = code_of(layer, state), self.titles[layer][state]
        return self.mention(
            layer, state, name if code in (name, name.rpartition(" (")[2][:-1]) else f"{name} ({code})"
        )

    title = label

    def has(self, count: Count, low: int, high: float) -> str:
        """A state such as "next to O" follows its noun, which its colour makes possible without quotes."""
        phrase, state = super().has(count, low, high), min(count.states)
        chip = self.mention(count.layer, state, self.names[count.layer][state])
        before, found, after = phrase.partition(f"{chip} ")
        if len(count.states) > 1 or not found or not self.names[count.layer][state].startswith(TRAILING):
            return phrase
        noun, space, rest = after.partition(" ")
        return f"{before}{noun} {chip}{space}{rest}"

    def fill(self, layer: int, state: int) -> str:
        return self.palette.get((layer, state), GREY)

    def class_name(self, label: int) -> str:
        return class_in_words(self.recipe, self.recipe.classes[label])

    def _named(self, point: Point) -> Point:
        """With its classes called as in the rest of a document."""
        if point.label is None or point.leaf is None:
            return replace(point, branches=tuple(map(self._named, point.branches)))
        return replace(point, text=f"rule {point.leaf + 1}: {self.class_name(point.label)}")

    def classes(self) -> list[dict[str, Any]]:
        """Each with its rules, as JSON."""
        return [
            {"name": self.class_name(label), "colour": class_colour(label), "rules": entries_json(entries)}
            for label, entries in enumerate(self.rules)
        ]


def spans(text: str) -> list[Span]:
    pieces = ([*piece.split(WITHIN), "", ""] for piece in text.split(AROUND) if piece)
    return [Span(text=piece[0], code=piece[1], fill=piece[2]) for piece in pieces]


def plain(text: str) -> str:
    return "".join(span["text"] for span in spans(text))


def entries_json(entries: list[Entry] | tuple[Entry, ...]) -> list[dict[str, Any]]:
    return [
        entry._asdict() | {"label": spans(entry.label), "parts": [*map(spans, entry.parts)]}
        for entry in entries
    ]
