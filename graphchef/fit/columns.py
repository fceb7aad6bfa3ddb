"""The count that each column of a layer's or the decoder's table holds."""

from __future__ import annotations

from collections.abc import Sequence

from graphchef.data.encoding import Encoding
from graphchef.data.graphs import Task
from graphchef.recipe.recipe import READOUT_SCOPE
from graphchef.recipe.tests import Count


def layer_columns(encoding: Encoding, layer: int, n_states: int) -> list[Count]:
    """The columns of `Colours.view`, given the number of states in the layer before."""
    each = [frozenset({state}) for state in range(n_states)]
    own = [Count("self", layer - 1, state) for state in each]
    return own + [
        Count("neighbours", layer - 1, state, relation) for relation in encoding.relations for state in each
    ]


def decoder_columns(task: Task, n_states: Sequence[int]) -> list[Count]:
    """The columns of `Colours.pooled` for all layers, side by side."""
    return [
        Count(READOUT_SCOPE[task], layer, frozenset({state}))
        for layer, count in enumerate(n_states)
        for state in range(count)
    ]
