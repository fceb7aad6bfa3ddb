"""The words that a condition on a degree or a feature adds to a state's name."""

from __future__ import annotations

import math
import sys
from typing import NamedTuple

from graphchef.data.encoding import Encoding, Relation
from graphchef.data.graphs import Task
from graphchef.recipe.conditions import Among, Within
from graphchef.recipe.text import amount, either, exactly, printable

HUB, HUB_DEGREE = "hub", 10
PREPOSITIONS = ("in ", "on ", "at ", "with ")
OTHER, ETC = "other", " etc."
FEW = 5  # the other categories get a name from among them if they are no more
ATOM_FEATURES = ("element", "atom")
COMMONEST_ELEMENTS = ("C", "O", "N", "S", "Cl")  # a recipe does not record how common its categories are
NUMBER_OF = "number of "


class Quality(NamedTuple):
    before: str
    after: str
    alone: str
    is_noun: bool = False  # alone, it can follow "next to"

    def added_to(self, name: str) -> str:
        return f"{self.before}{name}{self.after}" if name else self.alone


def nouns_of(encoding: Encoding, task: Task) -> tuple[str, str]:
    """What a node and an instance are called."""
    kinds = {each.name for each in encoding.features if each.kind == "categorical"}
    return ("atom", "molecule") if task == "graph" and kinds & set(ATOM_FEATURES) else ("node", task)


def trailing(text: str) -> Quality:
    return Quality("", f" {text}", text)


def of_degree(relation: Relation, low: int, high: float) -> Quality:
    """A node of degree at most 1 is called terminal, since few graphs have isolated ones."""
    if not relation.direction and (high <= 1 or (low >= HUB_DEGREE and math.isinf(high))):
        word = "isolated" if high < 1 else "terminal" if high == 1 else HUB
        return Quality(f"{word} ", "", word, is_noun=True)
    span = (
        f"{low}+"
        if math.isinf(high)
        else f"{low}"
        if low == high
        else f"{low}-{high:.0f}"
        if low
        else f"≤{high:.0f}"
    )
    text = f"{relation.direction + '-' if relation.direction else ''}degree {span}"
    return Quality("", f" of {text}", text, is_noun=True)


def of_feature(encoding: Encoding, within: Within) -> Quality:
    name, above, at_most = printable(within.feature), within.above, within.at_most
    if above >= min(at_most, sys.float_info.max):
        return trailing(f"without {name}")
    if math.isinf(above) and at_most >= sys.float_info.max:
        return trailing(f"with {name}")
    if encoding.feature(within.feature).kind == "boolean":
        if name.startswith(PREPOSITIONS):
            return trailing(name if above >= 0 else f"not {name}")
        word = name if above >= 0 else f"non-{name}"
        return Quality(f"{word} ", "", word, is_noun=True)
    if name.startswith(NUMBER_OF) and all(math.isinf(end) or end % 1 == 0 for end in (above, at_most)):
        many = amount(int(max(above + 1, 0)), at_most).removeprefix("exactly ")
        things = name.removeprefix(NUMBER_OF).removesuffix("s" * (at_most == 1))
        return trailing(f"with {'' if many == 'at least 1' else many + ' '}{things}")
    if math.isinf(at_most):
        text = f"{name} > {exactly(above)}"
    else:
        text = f"{'' if math.isinf(above) else exactly(above) + ' < '}{name} ≤ {exactly(at_most)}"
    return Quality("", f", {text}", text, is_noun=True)


def of_categories(encoding: Encoding, among: Among, most: int, *, bare: bool) -> tuple[str, bool]:
    """The words, and whether they say it all. If `bare`, words such as N go without the feature's name."""
    known = encoding.feature(among.feature).categories
    listed = [printable(each) for each in known if each in among.categories]
    feature = "" if bare and all(each[:1].isalpha() for each in listed) else f"{printable(among.feature)} "
    if not among.inside:
        if len(listed) == 1:
            return f"{feature}non-{listed[0]}", True
        rest = [printable(each) for each in known if each not in among.categories]
        if not 0 < len(rest) <= FEW or not all(each[:1].isalpha() for each in rest):
            return feature + OTHER, False
        listed = rest
    if 0 < len(listed) <= most and among.inside:
        return feature + either(listed), True
    leading = [each for each in COMMONEST_ELEMENTS if each in listed and among.feature in ATOM_FEATURES]
    return feature + "".join([*leading, *listed][:1]) + ETC, False
