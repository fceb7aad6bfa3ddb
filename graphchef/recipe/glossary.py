"""A recipe decoded: each state's definition and each class's rules, in words."""

from __future__ import annotations

from typing import NamedTuple

from graphchef.recipe.definitions import Definition, definitions, rule_conditions
from graphchef.recipe.qualities import nouns_of
from graphchef.recipe.questions import Questions
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import counted, percentage, term
from graphchef.recipe.tree import ClassLeaf

OTHERWISE = "otherwise"
LINE = 100  # characters in a rule, above which each condition gets a line
SHORT = 50  # characters in a remainder's own definition, for it to be given as well


class Entry(NamedTuple):
    """A state or a rule. Several `parts` are cases or conditions, as `lead` says."""

    number: int  # the state, or the position in `Recipe.rules`
    label: str
    parts: list[str]
    detail: str
    lead: str = "any of these"


def state_entries(recipe: Recipe, questions: Questions) -> list[list[Entry]]:
    """Per layer, with the remainder last."""
    return [
        [
            Entry(
                state,
                questions.label(layer, state),
                _cases(each, questions),
                counted(each.cover, questions.node),
            )
            for state, each in sorted(defined.items(), key=lambda pair: pair[1].is_remainder)
        ]
        for layer, defined in enumerate(definitions(recipe))
    ]


def rule_entries(recipe: Recipe, questions: Questions) -> dict[str, list[Entry]]:
    """Per class, from the rule that covers most."""
    entries: dict[str, list[Entry]] = {term(name): [] for name in recipe.classes}
    numbered = enumerate(zip(recipe.rules, rule_conditions(recipe), strict=True))
    for number, (rule, conditions) in sorted(numbered, key=lambda pair: -pair[1][0].cover):
        text = questions.all_of(conditions)
        parts = [text] if len(text) <= LINE else questions.each_of(conditions)
        entry = Entry(number, f"rule {number + 1}", parts, record_of(recipe, rule), "all of these")
        entries[term(recipe.classes[recipe.class_of(rule)])].append(entry)
    return entries


def record_of(recipe: Recipe, rule: ClassLeaf) -> str:
    """How many training instances the rule covers, and how often it is right."""
    _, noun = nouns_of(recipe.encoding, recipe.task)
    if not rule.cover:
        return f"no {noun}s"
    return f"{counted(rule.cover, noun)}, {percentage(rule.probabilities[recipe.class_of(rule)])} right"


def _cases(definition: Definition, questions: Questions) -> list[str]:
    cases = [questions.all_of(case.conditions) for case in definition.cases]
    if not definition.is_remainder:
        return cases
    is_short = len(cases) == 1 and len(cases[0]) <= SHORT
    return [f"{OTHERWISE}, that is, {cases[0]}" if is_short else OTHERWISE]
