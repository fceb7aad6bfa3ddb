"""The colours of states and classes.

The first five fills are tints of Okabe and Ito's colours. The rest were picked to lie as far from those and
each other as possible, in CIELAB, for normal sight and the three kinds of dichromacy. All take black text.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence

from graphchef.recipe.definitions import definitions
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.renaming import Place, meanings_of

FILLS = (
    *("#8ccbf0", "#f5b84f", "#55c2a0", "#dd9fc2", "#f5ee8c", "#a898f0", "#88b068", "#f88090"),
    *("#b8f0b0", "#c8c870", "#e080c8", "#b8a048", "#70e8b8", "#f8d8f8", "#a8d088", "#70b0d8"),
)
GREY = "#dddddd"  # for the state that is "otherwise"
INKS = ("#0067a3", "#b84a00", "#332288", "#117733", "#882255", "#222222", "#7a6400", "#6f6f9f")
Palette = dict[Place, str]


def class_colour(label: int) -> str:
    """Dark, for outlines and headings, so that it is never taken for a state's."""
    return INKS[label % len(INKS)]


def palettes(recipes: Sequence[Recipe]) -> list[Palette]:
    """For a recipe and then its other levels. A state that means the same has the same colour in each.

    A colour returns in another layer only when all are taken, and within a layer only past sixteen states.
    """
    numbers: dict[Hashable, int] = {}
    by_meaning: dict[int, str] = {}
    return [_palette(recipe, dict(meanings_of(recipe, numbers)), by_meaning) for recipe in recipes]


def _palette(recipe: Recipe, meanings: dict[Place, int], by_meaning: dict[int, str]) -> Palette:
    found: Palette = {}
    for layer, defined in enumerate(definitions(recipe)):
        here = Counter[str]()
        # Those with a colour from another level choose first, and then the commonest.
        for state in sorted(defined, key=lambda s: (meanings[layer, s] not in by_meaning, -defined[s].cover)):
            fill = by_meaning.get(meanings[layer, state])
            if fill is None or here[fill]:
                taken = Counter(found.values())
                is_rest = (defined[state].is_remainder or len(defined) == 1) and not here[GREY]
                fill = GREY if is_rest else min(FILLS, key=lambda each: (here[each], taken[each]))
            found[layer, state] = fill
            by_meaning.setdefault(meanings[layer, state], fill)
            here[fill] += 1
    return found
