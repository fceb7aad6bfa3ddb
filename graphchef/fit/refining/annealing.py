"""Simulated annealing on `log loss + price * decisions`, which remembers the best draft of every size."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from graphchef.fit.refining import decoder_moves, layer_moves, tree_moves
from graphchef.fit.refining.draft import Draft, Snapshot
from graphchef.fit.refining.splitting import without
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.tree import MAX_DEPTH

Moves = Mapping[Callable[[Draft], bool], float]  # and how often each is tried
DECODER_MOVES: Moves = {decoder_moves.split: 2, decoder_moves.retest: 1, decoder_moves.regrow: 1}
ALL_MOVES: Moves = {
    tree_moves.hoist: 2,
    tree_moves.shift: 1,
    tree_moves.toggle: 2.5,
    tree_moves.rotate: 1,
    decoder_moves.retest: 1,
    decoder_moves.split: 1,
    decoder_moves.regrow: 0.2,
    layer_moves.relabel: 1.5,
    layer_moves.swap_test: 1.5,
    layer_moves.separate: 1,
    layer_moves.carve: 2.5,
    layer_moves.carve_around: 0.6,
}
WORK_PER_STEP = 150_000  # an edit that visits this many rows and links counts as a further step
HOT, COLD = 0.7, 0.06  # temperatures, in prices
OVERSIZE = 30  # what a decision over the limit costs by the end, in prices


class Found(NamedTuple):
    loss: float
    size: int
    score: float  # class-weighted accuracy
    draft: Draft
    snapshot: Snapshot

    @classmethod
    def of(cls, draft: Draft) -> Found:
        return cls(draft.loss(), draft.size, draft.evaluator.scores().training, draft, draft.snapshot())

    def recipe(self) -> Recipe:
        return self.draft.recipe_of(self.snapshot)

    def resumed(self) -> Draft:
        self.draft.restore(self.snapshot)
        return self.draft


@dataclass
class Search:
    price: float  # of a decision, in nats
    most: int | None  # decisions
    advance: Callable[[int], None]
    best: dict[int, Found] = field(default_factory=dict)  # by size

    def cost(self, found: Found) -> float:
        return self._cost(found.loss, found.size, self.price, OVERSIZE)

    def note(self, draft: Draft, loss: float = -math.inf) -> None:
        """Remember `draft` if it is the best of its size. Its `loss`, if known, saves looking."""
        known = self.best[draft.size].loss - 1e-9 if draft.size in self.best else math.inf
        if loss < known and (found := Found.of(draft)).loss < known:
            self.best[found.size] = found

    def anneal(
        self,
        draft: Draft,
        steps: float,
        *,
        moves: Moves = ALL_MOVES,
        hot: float = HOT,
        last_price: float | None = None,
    ) -> Found:
        """Returns the best that this run met. The price rises to `last_price`, if one is given."""
        rng, choices, weights = draft.rng, list(moves), list(accumulate(moves.values()))
        best = Found.of(draft)
        loss, size, done = best.loss, best.size, 0.0
        self.note(draft, loss)
        while done < steps:
            share, work = done / steps, draft.evaluator.work
            draft.price = price = self.price * ((last_price or self.price) / self.price) ** (share**2)
            allowance = -price * hot * (COLD / hot) ** share * math.log(1 - rng.random())
            is_kept = False
            if rng.choices(choices, cum_weights=weights)[0](draft) and not _is_too_deep(draft):
                new_loss, new_size, oversize = draft.loss(), draft.size, OVERSIZE * share**2
                rise = self._cost(new_loss, new_size, price, oversize) - self._cost(
                    loss, size, price, oversize
                )
                is_kept = rise <= allowance
            if is_kept:
                draft.keep()
                loss, size = new_loss, new_size
                self.note(draft, loss)
                if self._cost(loss, size, self.price, OVERSIZE) < self.cost(best) - 1e-9:
                    best = Found.of(draft)
            else:
                draft.undo()
            before, done = done, min(done + 1 + (draft.evaluator.work - work) / WORK_PER_STEP, steps)
            if int(done) // 100 > int(before) // 100:
                self.advance(int(done) // 100 * 100 - int(before) // 100 * 100)
        return best

    def _cost(self, loss: float, size: int, price: float, oversize: float) -> float:
        return loss + price * (size + (0 if self.most is None else oversize * max(size - self.most, 0)))


def simplified(found: Found) -> Found:
    """Without each state or category that a test can spare. Chance leaves some in, even at the end."""
    draft, loss = found.resumed(), found.loss
    for tree, table in enumerate(draft.tables):
        for slot, test in draft.decisions(tree):
            for column in (*test.plus, *test.minus):
                if shorter := without(test, column):
                    draft.edit(tree, slot, {slot: table.nodes[slot]._replace(test=shorter)})
                    if draft.loss() < loss:
                        draft.keep()
                        test, loss = shorter, draft.loss()
                    draft.undo()
    return Found.of(draft)


def _is_too_deep(draft: Draft) -> bool:
    for table, slots in zip(draft.tables, draft.slots, strict=True):
        if len(slots) > 2 * MAX_DEPTH:
            depth = {slots[0]: 0}
            for slot in slots:
                depth[table.nodes[slot].yes] = depth[table.nodes[slot].no] = depth[slot] + 1
            if max(depth[slot] for slot in slots) > MAX_DEPTH:
                return True
    return False
