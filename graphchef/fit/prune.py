"""Pruning: first every cut that loses nothing, then the cheapest ones, in ten levels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from graphchef import progress
from graphchef.examples import Examples
from graphchef.fit.evaluator import Evaluator, Scores
from graphchef.fit.table import Node
from graphchef.fit.tidy import tidy
from graphchef.recipe.recipe import Level, Recipe
from graphchef.recipe.tree import Decision, StateLeaf, Tree, walk

LEVELS = 10


class Site(NamedTuple):
    tree: int  # its position in `Recipe.trees`
    slot: int


def is_lossless(before: Scores, after: Scores, criterion: str = "both") -> bool:
    """Validation accuracy holds, and training accuracy is not pushed below it.

    The other criteria are the paper's ablations, which look at one of the two alone.
    """
    if criterion == "training":
        return after.training >= before.training
    holds = after.validation >= before.validation
    return holds and (criterion == "validation" or after.training >= min(after.validation, before.training))


def state_after_cut(under: Iterable[StateLeaf]) -> int:
    """The state that most training nodes in these leaves have, or else the first leaf's."""
    votes: dict[int, int] = {}
    for leaf in under:
        votes[leaf.state] = votes.get(leaf.state, 0) + leaf.cover
    return max(sorted(votes), key=votes.__getitem__) if any(votes.values()) else next(iter(votes))


class Pruner:
    """Makes cuts in `recipe`. `refused` holds the sites where a cut is known to lose something."""

    def __init__(self, recipe: Recipe, examples: Examples, refused: Iterable[Site] = ()) -> None:
        self.evaluator, self._refused = Evaluator(recipe, examples), set(refused)
        self._covers: dict[int, list[int]] = {}

    def sites(self) -> list[Site]:
        """The decisions that are left, tree by tree."""
        return [
            Site(tree, slot)
            for tree, table in enumerate(self.evaluator.tables)
            for slot in table.slots()
            if table.nodes[slot].test
        ]

    def cut_losslessly(self, criterion: str) -> list[Site]:
        """Go once through the decisions, from the least covered up, and make each lossless cut."""

        def order(site: Site) -> tuple[int, int, int]:
            return sum(leaf.cover for leaf in self._leaves_under(site)), -site.tree, -site.slot

        made, before, waiting = [], self.evaluator.scores(), sorted(self.sites(), key=order)
        with progress.bar("Pruning", len(waiting)) as advance:
            for site in waiting:  # a decision comes after all that lie under it
                advance(1)
                if site in self._refused:
                    continue
                self.cut(site)
                if is_lossless(before, after := self.evaluator.scores(), criterion):
                    self.keep()
                    made.append(site)
                    before = after
                else:
                    self.evaluator.undo()
                    self._refused.add(site)
        return made

    def cut_cheapest(self) -> Site:
        """Make the cut that costs the least validation accuracy, and then the least training accuracy."""

        def merit(site: Site) -> tuple[float, float, Site]:
            self.cut(site)
            after = self.evaluator.scores()
            self.evaluator.undo()
            return after.validation, after.training, site

        best = max(self.sites(), key=merit)
        self.cut(best)
        self.keep()
        return best

    def cut(self, site: Site) -> None:
        """Make a decision a leaf, until `keep` or the evaluator's `undo`."""
        self.evaluator.edit(*site, {site.slot: Node(state=state_after_cut(self._leaves_under(site)))})

    def keep(self) -> None:
        self.evaluator.keep()
        self._refused.clear()
        self._covers.clear()

    def _leaves_under(self, site: Site) -> list[StateLeaf]:
        table = self.evaluator.tables[site.tree]
        if site.tree not in self._covers:
            self._covers[site.tree] = table.covers()
        covers, nodes = self._covers[site.tree], table.nodes
        return [StateLeaf(nodes[at].state, covers[at]) for at in table.slots(site.slot) if not nodes[at].test]


def prune_losslessly(recipe: Recipe, examples: Examples, criterion: str = "both") -> Recipe:
    """Cut and tidy until no decision can go."""
    recipe, refused = tidy(recipe), set[Site]()
    while True:
        pruner = Pruner(recipe, examples, refused)
        while pruner.cut_losslessly(criterion):
            pass
        counted = pruner.evaluator.recipe(visited_only=True)
        tidied = tidy(counted)
        is_same_shape = (tidied.decisions, tidied.depth) == (len(pruner.sites()), counted.depth)
        # Every cut in `counted` was just refused. If tidying removed nothing, most need no second try.
        refused = set(_cut_alike(counted, tidied) if is_same_shape else ())
        if tidied.decisions in (recipe.decisions, len(refused)):
            return tidied
        recipe = tidied


def _cut_alike(recipe: Recipe, tidied: Recipe) -> Iterator[Site]:
    """Where a cut does the same in both, if tidying only merged states that no test tells apart.

    That is everywhere, unless the merged states win a vote that neither won alone.
    """
    for tree, (before, after) in enumerate(zip(recipe.trees, tidied.trees, strict=True)):
        for slot, (old, new) in enumerate(zip(walk(before), walk(after), strict=True)):
            if isinstance(old, Decision):
                under, merged = _state_leaves(old), _state_leaves(new)
                becomes = {a.state: b.state for a, b in zip(under, merged, strict=True)}
                if not under or becomes[state_after_cut(under)] == state_after_cut(merged):
                    yield Site(tree, slot)


def _state_leaves(tree: Tree) -> list[StateLeaf]:
    return [leaf for leaf in walk(tree) if isinstance(leaf, StateLeaf)]


def with_levels(lossless: Recipe, examples: Examples) -> Recipe:
    """Keep making the cheapest cut. Level `k` is the first recipe within `100 - 10 k` percent of the size."""
    levels: list[Level] = []
    pruner, recipe = Pruner(lossless, examples), lossless
    with progress.bar("Finding the levels", LEVELS) as advance:
        for number in range(LEVELS):
            while recipe.decisions * LEVELS > lossless.decisions * (LEVELS - number):
                pruner.cut_cheapest()
                recipe = tidy(pruner.evaluator.recipe(visited_only=True))
            levels.append(Level(recipe.layers, recipe.decoder, *pruner.evaluator.accuracies()))
            advance(1)
    return replace(lossless, levels=tuple(levels))
