"""Refinement's moves and its running loss, against the per-node interpreter."""

import random
from collections import Counter

import numpy as np
import pytest

import twins
from graphchef.data.splits import Split
from graphchef.examples import Examples
from graphchef.fit.refining import kernels
from graphchef.fit.refining.annealing import ALL_MOVES
from graphchef.fit.refining.draft import SMOOTHING, Draft
from graphchef.fit.refining.objective import Objective
from graphchef.fit.refining.splitting import as_lines
from graphchef.settings import Settings
from randomised import random_graphs, random_recipe


def slow_loss(recipe, graphs):
    paths, labels = twins.interpret(recipe, graphs)[-1], graphs.labels.tolist()
    shares = (graphs.class_counts + 1) / (len(labels) + len(graphs.classes))
    in_leaf, alike = Counter(paths), Counter(zip(paths, labels, strict=True))
    return -sum(
        np.log((alike[path, label] + SMOOTHING * shares[label]) / (in_leaf[path] + SMOOTHING))
        for path, label in zip(paths, labels, strict=True)
    )


@pytest.mark.parametrize("seed", range(16))
def test_after_any_moves_and_undos_the_loss_is_that_of_the_recipe(seed):
    rng = np.random.default_rng(seed)
    examples = Examples.of(random_graphs(rng), Split(np.arange(18), np.arange(18, 30)), Settings()).pooled
    graphs = examples.graphs
    objective = Objective(np.eye(len(graphs.classes))[graphs.labels], 1.0, 0.0, False)
    start = random_recipe(rng, graphs)
    draft = Draft(start, examples, objective, random.Random(seed))
    first, losses = draft.snapshot(), set()
    assert draft.loss() == pytest.approx(slow_loss(start, graphs))
    for move in list(ALL_MOVES) * 5:
        before = draft.recipe_of(draft.snapshot()), draft.loss()
        is_made = move(draft)
        recipe = draft.recipe_of(draft.snapshot())
        assert (draft.loss(), draft.size) == (pytest.approx(slow_loss(recipe, graphs)), recipe.decisions)
        losses.add(draft.loss())
        if is_made and rng.random() < 0.6:
            draft.keep()
        else:
            draft.undo()
            assert (draft.recipe_of(draft.snapshot()), draft.loss()) == before
    draft.restore(first)
    assert draft.loss() == pytest.approx(slow_loss(start, graphs))
    assert len(losses) > 1


@pytest.mark.parametrize("seed", range(20))
def test_the_best_split_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    counts, rows = rng.integers(0, 6, (40, 4)).astype(np.int32), np.arange(0, 40, 2, dtype=np.int32)
    amounts, a, b, c, d = rng.random((20, 2)), *counts[rows].T
    sums = {(0,): a, (1, 2): b + c, (3, ~0): (d > a) * 1}

    def cost(values, least):
        return np.where(values >= least, *amounts.T).sum()

    line, least, found = kernels.best_split(counts, rows, amounts, as_lines(sums), kernels.BY_COST)
    everything = [cost(values, k) for values in sums.values() for k in np.unique(values)[1:]]
    assert found == pytest.approx(min(everything)) == pytest.approx(cost([*sums.values()][line], least))
