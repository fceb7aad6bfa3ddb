"""The trace: the rule that fired with the real counts, then why each counted node is in its state."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.recipe.conditions import Among, Between, Compared, Condition, Own, Within, counts_of
from graphchef.recipe.definitions import definitions, rule_conditions
from graphchef.recipe.names import code_of
from graphchef.recipe.questions import ALWAYS, Questions
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.running import Run
from graphchef.recipe.tests import Count
from graphchef.recipe.text import amount, exactly, quoted, term

MOST_SHOWN = 8  # ids in a line of text


@dataclass(frozen=True)
class Tally:
    """What some nodes, or the instance, really count."""

    what: str  # such as "'terminal O' neighbours"
    least: int  # the lowest count among them
    most: int
    nodes: tuple[Any, ...]  # the ids of all that were counted

    @property
    def many(self) -> str:
        return f"{self.least:,}" if self.least == self.most else f"{self.least:,} to {self.most:,}"

    @property
    def which(self) -> str:
        return f" ({listed(self.nodes)})" if self.nodes else ""


@dataclass(frozen=True)
class Fact:
    """`condition` holds of every node of a reason, or of the instance."""

    condition: str
    tallies: tuple[Tally, ...] = ()
    found: str | None = None  # the states or values that are there, if the condition allows others too
    needs: str | None = None  # of a count over the graph with bounds, such as "at least 2"

    def __str__(self) -> str:
        tallies = [each for each in self.tallies if each.most or len(self.tallies) > 1]
        found = " against ".join(f"{each.many}{each.which}" for each in tallies) or self.found
        return self.condition + (f"  [{found}]" if found else "")


@dataclass(frozen=True)
class Reason:
    """Why `nodes` are all in one state."""

    code: str
    state: str
    nodes: tuple[Any, ...]
    facts: tuple[Fact, ...]


@dataclass(frozen=True)
class Trace:
    rule: int  # from 1
    facts: tuple[Fact, ...]  # the rule's conditions
    reasons: tuple[Reason, ...]  # from the last layer back to the encoder
    noun: str  # "node" or "atom"

    def rule_lines(self) -> list[str]:
        whole = "molecule" if self.noun == "atom" else "graph"
        return [
            f"the {whole} has {each.tallies[0].many} {each.tallies[0].what}{each.tallies[0].which}, "
            f"and the rule needs {each.needs}"
            if each.needs
            else str(each)
            for each in self.facts
        ] or ["it applies to everything"]

    def reason_lines(self) -> list[str]:
        lines = ["", "Why the states are so:"] if self.reasons else []
        for reason in self.reasons:
            noun, verb = (self.noun, "is") if len(reason.nodes) == 1 else (f"{self.noun}s", "are")
            heading = f"  {noun} {listed(reason.nodes)} {verb} {quoted(reason.state)}:"
            if len(reason.facts) == 1:
                lines.append(f"{heading} {reason.facts[0]}")
            else:
                lines += [heading, *(f"    {each}" for each in reason.facts)]
        return lines

    def __str__(self) -> str:
        return "\n".join([*self.rule_lines(), *self.reason_lines()])


def listed(ids: Sequence[Any]) -> str:
    shown = ", ".join(term(str(each)) for each in ids[:MOST_SHOWN])
    return shown + (f" and {len(ids) - MOST_SHOWN:,} more" if len(ids) > MOST_SHOWN else "")


def trace(recipe: Recipe, run: Run) -> Trace:
    """Of the run's one instance."""
    tracer, rule = _Tracer(recipe, run), int(run.fired()[0])
    facts = tracer.facts(len(recipe.layers), rule_conditions(recipe)[rule], np.zeros(1, int))
    reasons = [reason for layer in reversed(range(len(recipe.layers))) for reason in tracer.reasons(layer)]
    return Trace(rule + 1, facts, tuple(reasons), tracer.words.node)


class _Tracer:
    def __init__(self, recipe: Recipe, run: Run) -> None:
        self._run, self._definitions, self.words = run, definitions(recipe), Questions(recipe)
        self._wanted = np.zeros(
            (len(recipe.layers), run.graphs.n_nodes), bool
        )  # states still to be explained

    def reasons(self, layer: int) -> Iterator[Reason]:
        """Nodes share a reason if they meet the same case of their state's definition."""
        for state, definition in self._definitions[layer].items():
            left = np.flatnonzero(self._wanted[layer] & (self._run.states[layer] == state))
            for conditions, _ in definition.cases if len(left) else ():
                meeting = left
                for condition in conditions:
                    meeting = meeting[self._holds(layer, condition, meeting)]
                if len(meeting) and len(self._definitions[layer]) > 1:
                    facts = self.facts(layer, conditions, meeting) or (Fact(ALWAYS),)
                    yield Reason(
                        code_of(layer, state), self.words.names[layer][state], self._ids(meeting), facts
                    )
                    left = np.setdiff1d(left, meeting)

    def facts(self, tree: int, conditions: Sequence[Condition], rows: Array) -> tuple[Fact, ...]:
        flags = [each for each in conditions if isinstance(each, Within) and self.words.is_plainly_off(each)]
        facts = [self._fact(tree, each, rows) for each in conditions if each not in flags]
        gaps = [term(each.feature) for each in flags if self._values(each, rows)]
        found = f"missing: {', '.join(gaps)}" if gaps else None
        return (*facts, *([Fact(self.words.all_of(flags), found=found)] if flags else []))

    def _fact(self, tree: int, condition: Condition, rows: Array) -> Fact:
        phrase = self.words.condition(condition)
        if isinstance(condition, Within | Among):
            return Fact(phrase, found=self._values(condition, rows))
        tallies, found = [], None
        for count in counts_of(condition):
            nodes = self._within_scope(tree, count, rows)
            if count.scope != "self":
                nodes, counts = nodes[self._run.marked(count)[nodes] > 0], self._run.count(tree, count)[rows]
                least, most = int(counts.min()), int(counts.max())
                tallies.append(
                    Tally(self.words.counted(count, least != 1 or most != 1), least, most, self._ids(nodes))
                )
            elif (
                isinstance(condition, Own)
                and (own := frozenset(self._run.states[count.layer][nodes].tolist())) != count.states
            ):
                found = self.words.states(count.layer, own, bracket=False)
            self._wanted[count.layer, nodes] |= count.scope == "self" or not self.words.is_total(count)
        needs = None
        if isinstance(condition, Between) and condition.count.scope == "graph":
            needs = amount(condition.low, condition.high) if condition.high else "none"
        return Fact(phrase, tuple(tallies), found, needs)

    def _within_scope(self, tree: int, count: Count, rows: Array) -> Array:
        seen = self._run.seen(tree, count)
        return rows if seen is None else np.unique(seen[rows].indices)

    def _values(self, condition: Within | Among, rows: Array) -> str | None:
        feature = self._run.encoding.feature(condition.feature)
        if isinstance(condition, Among):
            column = next(each for each in self._run.graphs.columns if each.name == feature.name)
            names = [*map(term, column.categories or ()), "missing"]
            is_plain = condition.inside and len(condition.categories) == 1
            return None if is_plain else listed([names[code] for code in np.unique(column.values[rows])])
        values = self._run.features[self._run.encoding.positions[feature.name]][rows]
        known = values[~np.isnan(values)]
        ends = (
            " to ".join(dict.fromkeys(_shortest(each) for each in (known.min() + 0, known.max() + 0)))
            if len(known)
            else ""
        )
        if len(known) < len(values):
            return f"{ends} or missing" if ends else "missing"
        return None if feature.kind == "boolean" else ends

    def _holds(self, tree: int, condition: Condition, rows: Array) -> Array:
        run = self._run
        match condition:
            case Own(layer, states):
                return np.isin(run.states[layer][rows], list(states))
            case Between(count, low, high):
                counts = run.count(tree, count)[rows]
                return np.asarray((low <= counts) & (counts <= high))
            case Compared(count, other, holds):
                return np.asarray((run.count(tree, count)[rows] > run.count(tree, other)[rows]) == holds)
        values = run.features[run.encoding.positions[condition.feature]][rows].astype(np.float64)
        if isinstance(condition, Within):
            return np.where(
                np.isnan(values),
                condition.missing,
                (condition.above < values) & (values <= condition.at_most),
            )
        known = run.encoding.feature(condition.feature).categories
        return np.asarray(
            np.isin(values, [known.index(each) for each in condition.categories]) == condition.inside
        )

    def _ids(self, nodes: Array) -> tuple[Any, ...]:
        return tuple(self._run.graphs.node_ids[nodes].tolist())


def _shortest(value: np.generic) -> str:
    """The fewest digits that tell it from its neighbours in its own precision."""
    return exactly(float(str(value)))
