"""A class's name within a sentence."""

from __future__ import annotations

from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import printable, term

ANSWERS = frozenset({"yes", "no", "true", "false", "y", "n", "t", "f"})


def stands_alone(name: str) -> bool:
    """Unlike a number or an answer, which mean nothing without their question."""
    return any(map(str.isalpha, name)) and name.lower() not in ANSWERS


def class_in_words(recipe: Recipe, name: str) -> str:
    """Such as `mutagen`, `active = yes`, or `class 2` if the target has no name."""
    if stands_alone(name):
        return term(name)
    if target := dict(recipe.encoding.reading).get("target"):
        return f"{printable(target)} {'= ' * (name[:1] not in '<>≤≥')}{term(name)}"
    return f"class {term(name)}"
