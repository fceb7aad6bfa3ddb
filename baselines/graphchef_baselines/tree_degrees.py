"""The tree that ignores edges, given degrees as well: a node's own, or a graph's histogram."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from graphchef.arrays import Array
from graphchef.data.encoding import Relation
from graphchef_baselines.fold import Fold, Prediction
from graphchef_baselines.tree import feature_table, predict_from_table


def predict_tree_degrees(fold: Fold) -> Prediction:
    degrees = (_degree_table(fold, relation) for relation in fold.encoding.relations)
    return predict_from_table(fold, np.column_stack([feature_table(fold), *degrees]), layers=1)


def _degree_table(fold: Fold, relation: Relation) -> Array:
    """The sum of an instance's degrees; for a graph also its nodes of each degree, and of at least that."""
    graphs = fold.graphs
    degrees = fold.encoding.adjacency(graphs, relation).sum(axis=1)
    columns = [graphs.readout @ degrees]
    if graphs.task == "graph":
        # A degree that no training graph has counts as the next lower one.
        steps = np.union1d(degrees[graphs.nodes_around(fold.train)], [0])
        bins = np.searchsorted(steps, degrees, side="right") - 1
        histogram = (graphs.readout @ sparse.eye_array(len(steps), format="csr")[bins]).toarray()
        columns += [histogram, histogram[:, ::-1].cumsum(axis=1)]
    return np.column_stack(columns).astype(np.float32)
