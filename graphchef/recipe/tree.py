"""Immutable decision trees. A node's number is its position in `walk`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from graphchef.recipe.tests import Test

MAX_DEPTH = 200


@dataclass(frozen=True)
class StateLeaf:
    """Where the encoder or a layer ends: the node's new state. `cover` counts training nodes."""

    state: int
    cover: int = 0


@dataclass(frozen=True)
class ClassLeaf:
    """Where the decoder ends: the training instances of each class that arrive here.

    A leaf that none reaches has a `cover` of 0 and the counts of the nearest decision above that some do.
    """

    counts: tuple[int, ...]
    cover: int = 0

    @property
    def probabilities(self) -> tuple[float, ...]:
        total = sum(self.counts)
        return tuple(count / total for count in self.counts)


@dataclass(frozen=True)
class Decision:
    test: Test
    yes: Tree
    no: Tree

    @cached_property
    def cover(self) -> int:
        return self.yes.cover + self.no.cover


Leaf: TypeAlias = StateLeaf | ClassLeaf
Tree: TypeAlias = Decision | Leaf


def walk(tree: Tree) -> Iterator[Tree]:
    """Every node: a decision, then its yes branch, then its no branch."""
    stack = [tree]
    while stack:
        node = stack.pop()
        yield node
        if isinstance(node, Decision):
            stack += [node.no, node.yes]


def leaves(tree: Tree) -> list[Leaf]:
    return [node for node in walk(tree) if not isinstance(node, Decision)]


def tests_of(tree: Tree) -> list[Test]:
    return [node.test for node in walk(tree) if isinstance(node, Decision)]


def states_of(tree: Tree) -> list[int]:
    """The states that the tree can give, in the order of their first leaves."""
    return list(dict.fromkeys(leaf.state for leaf in leaves(tree) if isinstance(leaf, StateLeaf)))


def subtree_ends(tree: Tree) -> list[int]:
    """For each node, the first number past its subtree.

    Decision `n` has its yes branch at `n + 1` and its no branch at `ends[n + 1]`.
    """
    nodes = list(walk(tree))
    ends = list(range(1, len(nodes) + 1))
    for number in reversed(range(len(nodes))):
        if isinstance(nodes[number], Decision):
            ends[number] = ends[ends[number + 1]]
    return ends


def map_tests(tree: Tree, change: Callable[[Test], Test]) -> Tree:
    if isinstance(tree, Decision):
        return Decision(change(tree.test), map_tests(tree.yes, change), map_tests(tree.no, change))
    return tree


def map_states(tree: Tree, new_state: dict[int, int]) -> Tree:
    if isinstance(tree, Decision):
        return Decision(tree.test, map_states(tree.yes, new_state), map_states(tree.no, new_state))
    return StateLeaf(new_state[tree.state], tree.cover) if isinstance(tree, StateLeaf) else tree
