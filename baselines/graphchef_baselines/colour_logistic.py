"""Logistic regression on counts of Weisfeiler-Leman colours (after Shervashidze et al., JMLR 2011).

Plain counts would be a weak reference in two cases. A node has one colour a round, which soon no other node
shares, so in node tasks its surroundings are counted too. Continuous or many features make every node its own
colour from the start, so colouring then starts from coarser kinds, and the features enter as numbers.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import randomized_svd

from graphchef.arrays import Array, Sparse, distinct_rows
from graphchef.colours import Colours
from graphchef.scaling import Scaling
from graphchef_baselines.fold import Fold, Prediction

C_GRID = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
ALWAYS_ROUNDS, MOST_ROUNDS = 3, 5
MOST_ITERATIONS = 300
FEW_KINDS, MANY_KINDS, NODES_PER_KIND = 24, 1000, 20
CLUSTERS, COMPONENTS = 16, 128
# The typical length of a row of numbers. Above a colour's 1, so that rare colours are penalised more.
NUMBERS_LENGTH = 4.0


class Candidate(NamedTuple):
    loss: float  # on validation data
    c: float
    blocks: list[Sparse]  # per round: instances x columns


def predict_colour_logistic(fold: Fold) -> Prediction:
    """Choose the first colours, the rounds and C by validation loss, then fit with validation data too."""
    with warnings.catch_warnings():
        # Validation data judges a fit that stopped early like any other.
        warnings.simplefilter("ignore", ConvergenceWarning)
        starts, numbers = _starts_and_numbers(fold)
        best = min((_deepen(fold, start, numbers) for start in starts), key=lambda each: each.loss)
        table = _table(best.blocks, fold.known)
        model = LogisticRegression(C=best.c, max_iter=MOST_ITERATIONS)
        model.fit(table[fold.known], fold.labels(fold.known), fold.weights(fold.known))
    return Prediction(model.predict_proba(table[fold.test]), layers=len(best.blocks) - 1)


def _deepen(fold: Fold, start: Array, numbers: list[Sparse]) -> Candidate:
    best, blocks = Candidate(np.inf, 1.0, []), []
    for rounds, counts in zip(range(MOST_ROUNDS + 1), _counts(fold, start), strict=False):
        blocks.append(sparse.hstack([counts, *numbers[rounds : rounds + 1]], format="csr"))
        loss, c = _best_c(fold, _table(blocks, fold.train))
        if loss < best.loss:
            best = Candidate(loss, c, blocks.copy())
        elif rounds >= ALWAYS_ROUNDS:
            break
    return best


def _best_c(fold: Fold, table: Sparse) -> tuple[float, float]:
    """The lowest validation loss and its C. The penalty is eased, step by step, until the loss has turned."""
    model = LogisticRegression(max_iter=MOST_ITERATIONS, warm_start=True)
    train, validation = table[fold.train], table[fold.validation]
    tried: list[tuple[float, float]] = []
    for c in C_GRID:
        model.set_params(C=c).fit(train, fold.labels(fold.train), fold.weights(fold.train))
        is_truth = fold.labels(fold.validation)[:, None] == model.classes_
        likelihoods = (model.predict_proba(validation) * is_truth).sum(axis=1).clip(1e-12)
        tried.append((float(np.average(-np.log(likelihoods), weights=fold.weights(fold.validation))), c))
        if c >= 1 and tried[-1][0] > tried[-2][0]:
            break
    return min(tried)


def _table(blocks: list[Sparse], fitted: Array) -> Sparse:
    """The columns that two of the `fitted` instances have: no other can carry a lesson to a new one."""
    table = sparse.hstack(blocks, format="csr")
    shared = np.flatnonzero(np.bincount(table[fitted].indices) > 1)
    return table[:, shared] if len(shared) else sparse.csr_array((table.shape[0], 1))


def _counts(fold: Fold, start: Array) -> Iterator[Sparse]:
    """For each round, log(1 + count) of each instance's colours, and of those around it if it is a node."""
    graphs = fold.graphs
    colours = Colours(graphs, fold.encoding, start=start)
    relations = fold.encoding.relations if graphs.task == "node" else ()
    adjacencies = [fold.encoding.adjacency(graphs, relation) for relation in relations]
    coloured = _one_hot(colours[0].colour_of)
    within_reach = [coloured] * len(adjacencies)  # per relation: nodes x first colours
    around: list[Sparse] = []
    for number in count(1):
        yield (graphs.readout @ sparse.hstack([coloured, *around], format="csr")).log1p()
        within_reach = [
            (each + adjacency @ each).sign()
            for adjacency, each in zip(adjacencies, within_reach, strict=True)
        ]
        around = [*(adjacency @ coloured for adjacency in adjacencies), *within_reach]
        coloured = _one_hot(colours[number].colour_of)


def _one_hot(colour_of: Array) -> Sparse:
    """Columns are in order of first appearance, so that test graphs, which come last, move none."""
    _, first, inverse = np.unique(colour_of, return_index=True, return_inverse=True)
    return sparse.eye_array(len(first), format="csr")[np.argsort(np.argsort(first))[inverse]]


def _starts_and_numbers(fold: Fold) -> tuple[list[Array], list[Sparse]]:
    """The first colours to try, and per round the features as numbers if the colours leave some out."""
    training = fold.graphs.nodes_around(fold.train)
    colours = Colours(fold.graphs, fold.encoding, training)
    kinds = colours[0].colour_of
    most_kinds = np.clip(training.sum() // NODES_PER_KIND, FEW_KINDS, MANY_KINDS)
    if len(np.unique(kinds[training])) <= most_kinds:
        return [kinds], []

    x = Scaling.fit(colours).apply(colours)[kinds]
    reduced = x
    if x.shape[1] > COMPONENTS:
        centred = x - x[training].mean(axis=0)
        reduced = centred @ randomized_svd(centred[training], COMPONENTS, random_state=fold.seed)[2].T
    clusters = KMeans(CLUSTERS, n_init=1, random_state=fold.seed).fit(reduced[training]).predict(reduced)
    discrete = np.zeros_like(kinds)
    for allowed in (("categorical",), ("categorical", "boolean")):
        pairs = zip(fold.encoding.features, colours.features, strict=True)
        if columns := [values for feature, values in pairs if feature.kind in allowed]:
            finer = distinct_rows(np.column_stack(columns))[1][kinds]
            if len(np.unique(finer[training])) <= most_kinds:
                discrete = finer

    with_self = fold.encoding.adjacency(fold.graphs, fold.encoding.relations[0]) + sparse.eye_array(len(x))
    mean = sparse.diags_array(1 / with_self.sum(axis=1)) @ with_self
    numbers = [_pooled(fold, x)]
    for _ in range(MOST_ROUNDS):
        reduced = mean @ reduced
        numbers.append(_pooled(fold, reduced))
    return [discrete, clusters], numbers


def _pooled(fold: Fold, x: Array) -> Sparse:
    sums = fold.graphs.readout @ x
    length = np.sqrt(sums[fold.train].var(axis=0).sum())
    return sparse.csr_array(sums * NUMBERS_LENGTH / (length if length > 1e-9 else 1))
