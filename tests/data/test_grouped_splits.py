from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from graphchef import Split
from graphchef.data.grouping import merged
from graphchef.data.splits import folds_of
from graphchef.errors import GraphChefWarning
from randomised import random_graphs


def grouped(labels, groups):
    graphs = random_graphs(np.random.default_rng(0), "node", len(labels)).with_labels(labels)
    return replace(graphs, groups=np.asarray(groups))


def uneven(seed):
    """600 instances, a fifth of them rare and some unlabelled, in groups of 1 to about 20."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(np.array(["common", "rare", None]), 600, p=[0.75, 0.2, 0.05])
    return grouped(labels, (rng.random(600) ** 1.5 * 250).astype(int) * 7 - 50)


def check_whole(graphs, split):
    parts = (split.train, split.validation, split.test)
    assert sorted(np.concatenate(parts)) == np.flatnonzero(graphs.labels >= 0).tolist()
    assert sum(len(set(graphs.groups[part])) for part in parts) == len(set(graphs.groups[graphs.labels >= 0]))


@pytest.mark.parametrize("seed", range(8))
def test_a_random_split_keeps_groups_whole_and_classes_in_proportion(seed):
    graphs = uneven(seed)
    split = Split.random(graphs, seed=seed)
    check_whole(graphs, split)
    assert graphs[split.test].class_counts / graphs.class_counts == pytest.approx(0.1, abs=0.015)
    assert graphs[split.validation].class_counts / graphs.class_counts == pytest.approx(0.18, abs=0.015)
    assert split.test.tolist() == Split.random(graphs, seed=seed).test.tolist()
    assert split.test.tolist() != Split.random(graphs, seed=seed + 1).test.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_folds_keep_groups_whole_and_test_everything_once(seed):
    graphs = uneven(seed)
    folds = folds_of(graphs, 5, seed)
    for split in folds:
        check_whole(graphs, split)
        assert graphs[split.test].class_counts / graphs.class_counts == pytest.approx(0.2, abs=0.03)
    assert (
        sorted(np.concatenate([split.test for split in folds])) == np.flatnonzero(graphs.labels >= 0).tolist()
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_giant_group_and_the_only_group_of_a_class_train(seed):
    graphs = grouped(["a", "b"] * 50 + ["c"] * 3, [0] * 60 + list(range(1, 41)) + [41] * 3)
    split = Split.random(graphs, seed=seed)
    assert {0, 41} <= set(graphs.groups[split.train])
    assert len(split.test) == 10


def test_three_large_groups_give_one_to_each_part():
    split = Split.random(grouped([0, 1] * 15, np.repeat([0, 1, 2], 10)))
    assert (len(split.train), len(split.validation), len(split.test)) == (10, 10, 10)
    assert len(Split.random(grouped([0, 1] * 15, np.repeat([0, 1, 2], 10)), test=0).test) == 0


def test_too_few_groups_are_refused(refused):
    with refused("None of the 2 groups can be held out"):
        Split.random(grouped([0] * 10 + [1] * 10, [0] * 10 + [1] * 10))
    with refused("The 4 groups do not fill 5 folds"):
        folds_of(grouped([0, 1] * 10, np.repeat(range(4), 5)), 5, 0)


def test_uneven_folds_and_a_given_split_through_a_group_are_warned_of():
    with pytest.warns(GraphChefWarning, match="One group holds 60%"):
        folds_of(grouped([0, 1] * 50, [0] * 60 + list(range(1, 41))), 5, 0)
    graphs = replace(grouped([0, 1] * 3, [0, 1, 2, 3, 4, 0]), given_split=np.repeat([0, 1, 2], 2))
    with pytest.warns(GraphChefWarning, match=r"divides groups \(1\)"):
        assert Split.given(graphs).test.tolist() == [4, 5]


@pytest.mark.parametrize("seed", range(5))
def test_merged_groups_are_the_connected_components(seed):
    first, second = np.random.default_rng(seed).integers(-40, 40, (2, 50))
    same = (first[:, None] == first) | (second[:, None] == second)
    groups = merged(first, second)
    found = {frozenset(np.flatnonzero(groups == group).tolist()) for group in groups}
    assert found == set(map(frozenset, nx.connected_components(nx.from_numpy_array(same))))
