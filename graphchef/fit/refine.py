"""Refinement: improving a recipe directly against the labels, trading fit against size."""

from __future__ import annotations

import random
from collections.abc import Callable
from itertools import count

from graphchef import progress
from graphchef.errors import warn
from graphchef.examples import Examples
from graphchef.fit.refining import starts
from graphchef.fit.refining.annealing import COLD, DECODER_MOVES, Found, Search, simplified
from graphchef.fit.refining.draft import Draft
from graphchef.fit.refining.front import offer, with_front
from graphchef.fit.refining.objective import FLAWLESS, Objective, has_outgrown
from graphchef.fit.refining.teacher import Teacher, teach
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import counted
from graphchef.settings import Settings

STEPS = 50_000  # at an effort of 1, on 2,000 instances
# Shares of the steps: for each of the three starts, then for the best of them.
FIRST_DECODER, TRIAL, FINAL, SHRINKING = 0.01, 0.07, 0.67, 0.09
FEW_INSTANCES, UNTAUGHT = 1000, 0.15  # up to so many, this further share goes to a trial without the teacher
FEWEST_SHRINKING = 1000  # steps, so that a low effort still gives small levels
TINY = 4  # a flawless recipe of at most this size is delivered, however few the instances
DEPTH = 2  # at least
GRAPH_LEAVES, NODE_LEAVES = (8, 16, 24), (90, 20, 20, 20)  # in the trees of the guided start


def refine_recipe(
    recipe: Recipe, examples: Examples, settings: Settings, *, keep_best: bool = True
) -> Recipe:
    """Search on training and validation data together. With `keep_best`, Ctrl-C ends only the search."""
    steps = settings.effort * STEPS * min(max(len(examples.graphs) / 2000, 0.4), 2)
    with progress.bar("Refining", int(steps)) as advance:
        refinement = _Refinement(recipe, examples.pooled, settings, advance)
        try:
            refinement.run(steps)
            offered = [simplified(each) for each in offer(refinement.search)]
        except KeyboardInterrupt:
            if not keep_best:
                raise
            warn("Refinement was interrupted, so this is the best recipe that it had found by then.")
            return with_front(offer(refinement.search), examples)
    return with_front(_checked(offered, refinement, f"{len(examples.graphs):,} {recipe.task}s"), examples)


def _checked(offered: list[Found], refinement: _Refinement, instances: str) -> list[Found]:
    """What to deliver, with a warning if that is not beyond chance, or has no decisions."""
    chosen, sizes, most = offered[0], refinement.sizes_beyond_chance(), refinement.search.most
    if not sizes and chosen.score == 1 and chosen.size <= TINY:
        warn(f"The recipe fits all {instances}, but they are too few to tell it from chance. Add data.")
    elif not sizes:
        warn(
            f"Refinement found nothing: no recipe fits the labels of these {instances} better than chance "
            "would, so this one always gives the same class. Check the labels, or add data or features."
        )
        return [refinement.search.best[0]]
    elif chosen.size == 0:
        smallest = f"the smallest that beats chance has {counted(min(sizes), 'decision')}"
        why = "gains enough for its size" if most is None or min(sizes) <= most else "is small enough"
        warn(f"This recipe always gives the same class, since no other {why}: {smallest}.")
    return offered


class _Refinement:
    """At every moment, `search` holds an empty recipe and the best ones so far."""

    def __init__(
        self, recipe: Recipe, examples: Examples, settings: Settings, advance: Callable[[int], None]
    ) -> None:
        self._examples, self._most, self._advance = examples, settings.max_decisions, advance
        self._seed = settings.seed if settings.refine_seed is None else settings.refine_seed
        self._numbers = count()
        self._depth = DEPTH if examples.graphs.edges.size else 0
        self._recipe = starts.deepened(recipe, self._depth)
        self._aim(Objective.of(examples), self._recipe)

    def run(self, steps: float) -> None:
        """Anneal from three starts, then on from the best, then shrink that for the smaller levels."""
        examples, recipe = self._examples, self._recipe
        teacher = teach(examples, self._depth, self._seed)
        is_graph_task = recipe.task == "graph"
        leaves = (GRAPH_LEAVES if is_graph_task else NODE_LEAVES)[: None if self._depth else 1]
        guided = starts.guided(
            recipe, examples, teacher.by_node, leaves, merged=not is_graph_task, seed=self._seed
        )
        if not has_outgrown(teacher, self._start.score, self._start.size):
            self._aim(Objective.of(examples, teacher), recipe)

        trials = [self._trial(self._start.resumed(), steps)]
        for start in (guided, starts.empty(recipe, recipe.depth)):
            trials.append(self._trial(self._draft(start, self._objective), steps))
        best = min(trials, key=self.search.cost)
        if self._objective.is_taught and (better := self._beyond(teacher, best, steps)):
            self._aim(Objective.of(examples), better.recipe())
            best = self._start

        best = self.search.anneal(best.resumed(), FINAL * steps)
        dearest = max(self.search.best[0].loss / 4, self._objective.price)
        shrinking = max(SHRINKING * steps, min(steps, FEWEST_SHRINKING))
        self.search.anneal(best.resumed(), shrinking, hot=3 * COLD, last_price=dearest)

    def sizes_beyond_chance(self) -> list[int]:
        found, is_beyond_chance = self.search.best, self._objective.is_beyond_chance
        return [size for size, each in found.items() if is_beyond_chance(found[0].loss - each.loss, size)]

    def _beyond(self, teacher: Teacher, best: Found, steps: float) -> Found | None:
        """A recipe that has outgrown the teacher, if there is one.

        A rule that the teacher cannot see looks wrong by its targets. On few instances the dish may have
        missed it too, so there the labels alone get a trial of their own.
        """
        if has_outgrown(teacher, best.score, best.size):
            return best
        if len(self._examples.graphs) > FEW_INSTANCES:
            return None
        labels = Objective.of(self._examples)
        search = Search(labels.price, self._most, lambda _: None)
        found = search.anneal(self._draft(best.recipe(), labels), UNTAUGHT * steps)
        return found if found.score >= FLAWLESS else None

    def _aim(self, objective: Objective, start: Recipe) -> None:
        """Begin a new search, since losses under two objectives do not compare."""
        search = Search(objective.price, self._most, self._advance)
        search.note(self._draft(starts.empty(start, 0), objective))
        draft = self._draft(start, objective)
        search.note(draft)
        self.search, self._objective, self._start = search, objective, Found.of(draft)

    def _draft(self, start: Recipe, objective: Objective) -> Draft:
        return Draft(start, self._examples, objective, random.Random(f"{self._seed} {next(self._numbers)}"))

    def _trial(self, draft: Draft, steps: float) -> Found:
        self.search.anneal(draft, FIRST_DECODER * steps, moves=DECODER_MOVES, hot=COLD)
        return self.search.anneal(draft, TRIAL * steps)
