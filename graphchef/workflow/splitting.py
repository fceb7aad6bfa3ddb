"""The split that a user asks for by name or by file."""

from __future__ import annotations

from graphchef import progress
from graphchef.data.graphs import Graphs
from graphchef.data.split_files import read_split
from graphchef.data.splits import TEST_SHARE, Split
from graphchef.errors import GraphChefError


def split_for(graphs: Graphs, how: str, *, seed: int, test_share: float | None) -> Split:
    """`how` is "random", "scaffold", "given", or the path of a saved split."""
    if how in ("random", "scaffold"):
        grouped = scaffolded(graphs) if how == "scaffold" else graphs
        return Split.random(grouped, seed=seed, test=TEST_SHARE if test_share is None else test_share)
    if test_share is not None:
        raise GraphChefError("A split that is given has its own test data. Leave --test-share out.")
    return Split.given(graphs, seed=seed) if how == "given" else read_split(graphs, how, seed=seed)


def scaffolded(graphs: Graphs) -> Graphs:
    from graphchef.data.molecules.scaffolds import by_scaffold

    grouped = by_scaffold(graphs)
    progress.say(grouped.notes[-1])
    return grouped
