from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from graphchef import GraphChefError, Split
from graphchef.data.splits import folds_of
from randomised import random_graphs


def nodes(labels):
    return random_graphs(np.random.default_rng(0), "node", len(labels)).with_labels(labels)


@pytest.mark.parametrize("seed", range(10))
def test_a_random_split_is_a_stratified_partition_of_the_labelled(seed):
    labels = np.random.default_rng(seed).permutation(["a"] * 140 + ["b"] * 59 + ["lone"] + [None] * 30)
    split = Split.random(nodes(labels), seed=seed)
    assert sorted([*split.train, *split.validation, *split.test]) == [i for i, y in enumerate(labels) if y]
    assert (len(split.test), len(split.validation)) == (20, 36)
    assert list(labels[split.test]).count("a") == 14
    assert "lone" in labels[split.train]


def test_folds_are_scikit_learns_over_the_labelled_in_order():
    labels = np.random.default_rng(0).choice(np.array(["a", "b", None]), 200)
    labelled = np.flatnonzero([label is not None for label in labels])
    expected = StratifiedKFold(10, shuffle=True, random_state=0).split(labelled, labels[labelled].astype(str))
    for split, (rest, test) in zip(folds_of(nodes(labels), 10, 0), expected, strict=True):
        assert split.test.tolist() == labelled[test].tolist()
        assert sorted([*split.train, *split.validation]) == labelled[rest].tolist()


def test_a_given_split_is_kept_and_gets_a_validation_part_if_it_lacks_one():
    graphs = replace(nodes([0, 1] * 10), given_split=np.repeat([0, -1, 2], [10, 4, 6]))
    split = Split.given(graphs)
    assert split.test.tolist() == list(range(14, 20))
    assert (sorted([*split.train, *split.validation]), len(split.validation)) == (list(range(10)), 2)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Split.random(nodes(["a"] * 9)), "only one class, 'a'"),
        (lambda: Split.random(nodes([None] * 9)), "has no labels"),
        (lambda: Split.random(nodes([0, 1] * 5), test=1), "below 1"),
        (lambda: Split.given(nodes([0, 1])), "no split of its own"),
        (lambda: folds_of(nodes(["a"] * 20 + ["b"] * 3), 10, 0), "'b' has only 3 .* 10 folds. Use --folds 3"),
        (lambda: folds_of(nodes([0, 1] * 5), 1, 0), "at least 2 folds"),
        (lambda: Split([0, 1], [1]).check(nodes([0, 1, 0])), "position 1 twice"),
        (lambda: Split([0, 1], [3]).check(nodes([0, 1, 0])), "position 3, but .* 0 to 2"),
        (lambda: Split([0, 1], [2]).check(nodes([0, 1, None])), "has no label"),
        (lambda: Split([0, 2], [1]).check(nodes([0, 1, 0])), "fewer than two classes"),
        (lambda: Split([0, 1], []).check(nodes([0, 1])), "left for validation"),
        (lambda: Split([0.5], [1]), "positions or a mask"),
    ],
)
def test_what_cannot_be_split_is_refused(action, message):
    with pytest.raises(GraphChefError, match=message):
        action()
