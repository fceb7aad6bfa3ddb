"""What each state is called: the user's name, the categories that it stands for, or a code."""

from __future__ import annotations

from collections import Counter, defaultdict

from graphchef.data.encoding import Feature
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.tests import FeatureIn
from graphchef.recipe.text import either, printable, term
from graphchef.recipe.tree import Decision, StateLeaf, Tree, states_of

LETTERS = "abcdefghijkmnpqrstuvwxyz"  # no l or o, which look like digits after a digit
OTHER = "(other)"  # bare, it would misread in "more neighbours in other than in O"
MOST_CATEGORIES = 3
LONGEST_AUTOMATIC_NAME = 32

Values = frozenset[str | None]  # categories, with None for a value that is missing or unseen


def state_names(recipe: Recipe) -> list[list[str]]:
    """Per layer and state, a printable name that no other state of the recipe has."""
    codes = [[code_of(layer, s) for s in range(len(each.states))] for layer, each in enumerate(recipe.layers)]
    automatic = {code_of(0, state): name for state, name in _category_names(recipe).items()}
    chosen = {
        code: term(name)
        for row, layer in zip(codes, recipe.layers, strict=True)
        for code, name in zip(row, layer.states, strict=True)
        if name is not None
    }
    wished = {code: chosen.get(code) or automatic.get(code, code) for row in codes for code in row}
    names = _told_apart(wished, set(chosen))
    return [[names[code] for code in row] for row in codes]


def code_of(layer: int, state: int) -> str:
    """The layer's number and the state's letter, such as 2a. A leading capital would read as an atom."""
    letters, left = "", state + 1
    while left:
        left, letter = divmod(left - 1, len(LETTERS))
        letters = LETTERS[letter] + letters
    return f"{layer}{letters}"


def _told_apart(wished: dict[str, str], chosen: set[str]) -> dict[str, str]:
    """Where names clash, an automatic one gives way to its code, and a user's has the code added."""
    names = dict(wished)
    while True:  # a name with its code added can clash afresh
        uses = Counter(names.values())
        clashing = [code for code, name in names.items() if uses[name] > 1 and name != code]
        if not clashing:
            return names
        for code in clashing:
            names[code] = f"{names[code]} ({code})" if code in chosen else code


def _category_names(recipe: Recipe) -> dict[int, str]:
    """Names for the encoder's states that are exactly a few categories of the feature asked first."""
    tree = recipe.layers[0].tree
    if not (isinstance(tree, Decision) and isinstance(tree.test, FeatureIn)):
        return {}
    feature = recipe.encoding.feature(tree.test.feature)
    names = {}
    for state, values in _values_by_state(tree, feature).items():
        if None not in values and 0 < len(values) <= MOST_CATEGORIES:
            name = _category_name(feature, values)
            if len(name) <= LONGEST_AUTOMATIC_NAME:
                names[state] = name
    rest = [state for state in states_of(tree) if state not in names]
    return {**names, rest[0]: OTHER} if names and len(rest) == 1 else names


def _values_by_state(tree: Tree, feature: Feature) -> dict[int, Values]:
    """The values of `feature` that lead to each state, for the states that depend on nothing else."""
    found: dict[int, Values] = defaultdict(frozenset)
    mixed: set[int] = set()
    stack: list[tuple[Tree, Values]] = [(tree, frozenset((*feature.categories, None)))]
    while stack:
        node, values = stack.pop()
        match node:
            case Decision(FeatureIn(name, categories), yes, no) if name == feature.name:
                stack += [(yes, values & categories), (no, values - categories)]
            case StateLeaf(state):
                found[state] |= values
            case _:
                mixed.update(states_of(node))
    return {state: values for state, values in found.items() if state not in mixed}


def _category_name(feature: Feature, values: Values) -> str:
    categories = [category for category in feature.categories if category in values]
    name = either([term(category) for category in categories])
    speak_for_themselves = all(category[:1].isalpha() for category in categories)
    return name if speak_for_themselves else f"{printable(feature.name)} {name}"
