"""One tree of a recipe, editable, with the rows that it runs on."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphchef.arrays import Array
from graphchef.fit import kernels
from graphchef.fit.columns import Columns, Inequality

ROOT = 0


class Node(NamedTuple):
    """A leaf has only a `state`; a decision has a `test` and the slots of its branches."""

    test: Inequality | None = None
    yes: int = -1
    no: int = -1
    state: int = 0


class Reader(NamedTuple):
    """Where a later table counts this one's rows: colour `c` has `links[first[c] : first[c + 1]]`."""

    first: Array
    links: Array
    table: Table


class Table:
    """The tree's nodes lie in numbered slots, so that an edit leaves the other nodes' rows where they are."""

    def __init__(self, nodes: list[Node], columns: Columns, counts: Array, cover: Array) -> None:
        self.columns, self.cover = columns, np.asarray(cover, np.int64)
        # Rows x columns. An edit only moves amounts within a row, so no cell outgrows its row's sum.
        is_small = counts.sum(axis=1).max(initial=0) <= np.iinfo(np.int16).max
        self.counts = np.ascontiguousarray(counts, np.int16 if is_small else np.int32)
        self.readers: list[Reader] = []
        self.nodes: list[Node] = []
        self.code = np.zeros((0, kernels.TERMS), np.int32)
        for slot, node in enumerate(nodes):
            self.put(slot, node)
        self.leaf, self.state = np.zeros((2, len(counts)), np.int32)
        self.stale = np.arange(-(-len(counts) // 8) * 8) < len(counts)
        self.reroute()

    def put(self, slot: int, node: Node) -> None:
        plus, minus, least = node.test or ((), (), 0)
        line = (
            node.yes,
            node.no,
            node.state,
            least,
            len(plus) + len(minus),
            *plus,
            *[~each for each in minus],
        )
        if slot >= len(self.nodes):
            self.nodes += [Node()] * (slot + 1 - len(self.nodes))
        height, width = self.code.shape
        if slot >= height or len(line) > width:
            self.code = np.pad(
                self.code,
                ((0, 16 * (slot >= height) + max(slot - height, 0)), (0, max(len(line) - width, 0))),
            )
        self.nodes[slot] = node
        self.code[slot, : len(line)] = line

    def slots(self, top: int = ROOT) -> list[int]:
        """Those in use from `top` down: a decision, then its yes branch, then its no branch."""
        found, waiting = [], [top]
        while waiting:
            found.append(slot := waiting.pop())
            _, yes, no, _ = self.nodes[slot]
            if yes >= 0:
                waiting += (no, yes)
        return found

    def covers(self) -> list[int]:
        """Per slot: the training nodes, or instances, that end there."""
        return list(kernels.covers(self.leaf, self.cover, len(self.nodes)).tolist())

    def rows_under(self, slot: int) -> Array:
        return kernels.rows_under(self.code, slot, self.leaf)

    def reroute(self) -> Array:
        return kernels.reroute(self.code, self.counts, self.leaf, self.state, self.stale)

    def pass_on(self, moves: Array) -> list[Array]:
        """Correct the readers' counts for `moves`. Returns the changes made in each."""
        made = [kernels.changes_of(reader.first, moves, self.state) for reader in self.readers]
        for (_, links, reader), changes in zip(self.readers, made, strict=True):
            kernels.recount(links, changes, reader.counts, reader.stale, 1)
        return made

    def take_back(self, moves: Array, made: list[Array]) -> None:
        for (_, links, reader), changes in zip(self.readers, made, strict=True):
            kernels.recount(links, changes, reader.counts, reader.stale, -1)
        kernels.move_back(moves, self.leaf, self.state)
