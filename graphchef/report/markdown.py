"""A recipe as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from graphchef.recipe.glossary import Entry
from graphchef.recipe.outline import Point, level_table
from graphchef.report.subject import Subject
from graphchef.report.wording import spans

# What CommonMark or GitHub would read as markup, mathematics, an emoji or a link.
ACTIVE = re.compile(r"[\\`*_\[\]<>&|$~#@]|:(?=\S)|(?<=www)\.|^[-+=](?!\d)", re.IGNORECASE)
NUMBERING = re.compile(r"^(\d+)([.)](?:\s|$))")


def markdown_of(subject: Subject) -> str:
    recipe, wording, figures = subject.recipe, subject.wording, subject.figures
    blocks = [
        f"# {escaped(subject.title)}",
        escaped(subject.summary),
        table([[each.label for each in figures], [each.value for each in figures]]),
        escaped(subject.scores.basis),
    ]
    if subject.signs:
        signs = (
            f"- **{escaped(wording.class_name(each.label))}**: {_words(each.name)}{', ' * bool(each.name)}"
            f"{escaped('; '.join(each.facts))}"
            for each in subject.signs.signs
        )
        blocks += [
            "## Signs of each class",
            "\n".join(signs),
            escaped(subject.signs.note),
        ]
    blocks += ["## The rules", escaped(subject.guide)]
    for label, entries in enumerate(wording.rules):
        blocks += [f"### Rules for {escaped(wording.class_name(label))}", _entries(entries) or "None."]
    for section in wording.sections:
        blocks += [f"## {section.title}: {section.purpose}", "\n".join(_tree(section.root))]
        blocks += ["### States", _entries(section.states)] if section.states else []
    tables = [table(rows) for rows in (level_table(recipe), subject.scores.stages) if len(rows) > 1]
    return "\n\n".join([*blocks, *["## Size against accuracy"] * bool(tables), *tables]) + "\n"


def escaped(text: str) -> str:
    return NUMBERING.sub(r"\1\\\2", ACTIVE.sub(r"\\\g<0>", text))


def table(rows: Sequence[Sequence[str]]) -> str:
    """The header comes first."""
    header, *body = ([*map(escaped, row)] for row in rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *body))


def _words(text: str) -> str:
    """A state is a code span, within which nothing needs escaping."""
    return "".join(_code(each["text"]) if each["code"] else escaped(each["text"]) for each in spans(text))


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    gap = " " * (len(fence) > 1)
    return f"{fence}{gap}{text}{gap}{fence}"


def _entries(entries: Sequence[Entry]) -> str:
    lines = []
    for _, label, parts, detail, lead in entries:
        lines.append(
            f"- {_words(label)} ({escaped(detail)}): {_words(parts[0]) if len(parts) == 1 else lead}"
        )
        lines += [f"  - {_words(part)}" for part in parts if len(parts) > 1]
    return "\n".join(lines)


def _tree(point: Point, answer: str = "", indent: str = "") -> Iterator[str]:
    yield f"{indent}- {answer}{_words(point.text)} ({escaped(point.detail)})"
    for word, branch in zip(("yes", "no"), point.branches, strict=False):
        yield from _tree(branch, f"*{word}* → ", indent + "  ")
