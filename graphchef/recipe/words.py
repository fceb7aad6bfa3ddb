"""A recipe as text for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graphchef.recipe.glossary import Entry, rule_entries
from graphchef.recipe.names import state_names
from graphchef.recipe.outline import Point, sections, size_of, title_of, weights_note
from graphchef.recipe.questions import Questions
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.tests import Test
from graphchef.recipe.text import printable

__all__ = ["describe", "printable", "question", "state_name"]


def describe(recipe: Recipe, *, trees: bool = True) -> str:
    """The whole recipe: each tree with the definitions of its states, then each class's rules."""
    lines = [f"{title_of(recipe)}: {size_of(recipe)}  [counts from the training data]"]
    if note := weights_note(recipe):
        lines.append(note)
    questions = Questions(recipe)
    for section in sections(recipe, questions):
        if trees or section.states:
            lines += ["", f"{section.title}: {section.purpose}"]
        if trees:
            lines += [*_lines(section.root), *["  States"] * bool(section.states)]
        lines += _entry_lines(section.states, "    " if trees else "  ")
    for name, entries in rule_entries(recipe, questions).items():
        lines += ["", f"Rules for {name}", *(_entry_lines(entries, "  ") if entries else ["  none"])]
    return "\n".join(lines)


def question(recipe: Recipe, test: Test) -> str:
    """A phrase that is true exactly when `test` answers yes."""
    return Questions(recipe).phrase(test)


def state_name(recipe: Recipe, layer: int, state: int) -> str:
    return state_names(recipe)[layer][state]


def _entry_lines(entries: Sequence[Entry], indent: str) -> Iterator[str]:
    for _, label, parts, detail, lead in entries:
        if len(parts) == 1:
            yield f"{indent}{label}: {parts[0]}  [{detail}]"
        else:
            yield f"{indent}{label}: {lead}  [{detail}]"
            yield from (f"{indent}  - {part}" for part in parts)


def _lines(point: Point, branch: str = "", indent: str = "  ") -> Iterator[str]:
    if not point.branches:
        yield f"{branch or ' '} → {point.text}  [{point.detail}]"
        return
    yield f"{branch + ': ' if branch else indent}{point.text}  [{point.detail}]"
    yes, no = point.branches
    yield from _lines(yes, f"{indent}├ yes", f"{indent}│ ")
    yield from _lines(no, f"{indent}└ no", f"{indent}  ")
