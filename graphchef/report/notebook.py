"""A recipe and an explanation in Jupyter: HTML without scripts, so that any viewer shows it."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from graphchef.attribution.explanation import Explanation
from graphchef.recipe.glossary import Entry
from graphchef.recipe.outline import size_of, title_of, weights_note
from graphchef.recipe.recipe import Recipe
from graphchef.report.drawing import Drawing, draw
from graphchef.report.explaining import WIDTH, picture_of
from graphchef.report.trees import tree_dot
from graphchef.report.wording import Wording, spans

MOST_OPEN = 40  # decisions in a recipe whose trees start unfolded
# The classes keep MathJax from reading a user's dollar signs as mathematics.
FRAME = '<div class="tex2jax_ignore mathjax_ignore" style="background:white;color:black;padding:1em">{}</div>'


def recipe_html(recipe: Recipe) -> str:
    wording = Wording(recipe)
    parts = [
        f"<p><b>{escape(title_of(recipe))}</b>: {size_of(recipe)}. {escape(weights_note(recipe) or '')}</p>"
    ]
    for section in wording.sections:
        tree = _image(draw(tree_dot(section.root, "LR")), f"{section.title} as a tree")
        title = f"{section.title}: {section.purpose}"
        parts.append(_fold(title, tree + _entries(section.states), recipe.decisions <= MOST_OPEN))
    for label, entries in enumerate(wording.rules):
        title = f"Rules for {wording.class_name(label)}"
        parts.append(_fold(title, _entries(entries) or "None.", recipe.decisions <= MOST_OPEN))
    return FRAME.format("".join(parts))


def explanation_html(found: Explanation) -> str:
    picture = _image(Drawing(picture_of(found, "svg").decode(), WIDTH, 0), found.verdict())
    return FRAME.format(picture + _fold("In words", f"<pre>{escape(str(found))}</pre>", False))


def _image(drawing: Drawing, description: str) -> str:
    style = f"max-width:none;width:{drawing.width:.0f}pt"
    image = f'<img src="{drawing.url}" alt="{escape(description)}" style="{style}">'
    return f'<div style="overflow-x:auto">{image}</div>'


def _fold(title: str, body: str, is_open: bool) -> str:
    return f"<details{' open' * is_open}><summary><b>{escape(title)}</b></summary>{body}</details>"


def _entries(entries: Sequence[Entry]) -> str:
    items = []
    for _, label, parts, detail, lead in entries:
        said = _words(parts[0]) if len(parts) == 1 else f"{lead}:{_list([*map(_words, parts)])}"
        items.append(f"{_words(label)} <small>({escape(detail)})</small>: {said}")
    return _list(items)


def _list(items: list[str]) -> str:
    return f"<ul><li>{'</li><li>'.join(items)}</li></ul>" if items else ""


def _words(text: str) -> str:
    chip = '<span style="background:{};padding:0 .25em;border-radius:.25em;unicode-bidi:isolate">{}</span>'
    return "".join(
        chip.format(each["fill"], escape(each["text"])) if each["code"] else escape(each["text"])
        for each in spans(text)
    )
