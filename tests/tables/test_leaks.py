import warnings

import numpy as np
import pandas as pd
import pytest

import graphchef
from graphchef import GraphChefWarning
from graphchef.data import catalogue
from graphchef.data.leaks import warn_of_leaks

RNG = np.random.default_rng(0)
SCORE = RNG.normal(size=300)
TWO, THREE = (SCORE > 0.3).astype(int), np.digitize(SCORE, [-0.5, 0.5])
NOISY = np.where(np.arange(300) < 6, 1 - TWO, TWO)


def network(y, column, **more):
    nodes = pd.DataFrame({"id": range(300), "y": y, "noise": SCORE[::-1], "c": column, **more})
    return graphchef.load(nodes, edges=pd.DataFrame({"from": [0], "to": [1]}))


def assert_quiet(graphs):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warn_of_leaks(graphs)
    assert not caught, graphs.name


@pytest.mark.parametrize(
    ("y", "column"),
    [
        (TWO, -SCORE),
        (THREE, SCORE),
        (TWO, NOISY),
        (TWO, [f"k{label}{n % 4}" for n, label in enumerate(TWO)]),
        (TWO, np.where(TWO, SCORE[::-1], np.nan)),
    ],
    ids=["threshold", "two thresholds", "noisy copy", "categories", "missing"],
)
def test_a_column_that_gives_the_label_away_is_named(y, column):
    with pytest.warns(
        GraphChefWarning, match=r"'c' alone gives the class of \d+% of the training nodes\. .*--ignore 'c'"
    ):
        warn_of_leaks(network(y, column))


def test_a_graphs_label_copied_to_its_nodes_is_named():
    y = np.repeat(TWO[:100], 3)
    with pytest.warns(GraphChefWarning, match="'c' alone .* graphs"):
        warn_of_leaks(network(y, 5 * y, graph_id=np.arange(300) // 3))


def test_good_features_and_many_small_categories_are_no_leak():
    assert_quiet(network(TWO, SCORE + np.random.default_rng(1).normal(size=300) / 2))
    assert_quiet(network(TWO, [f"k{n // 2}" for n in range(300)]))
    assert_quiet(network((np.arange(300) < 12).astype(int), np.arange(300) % 2))


def test_generated_datasets_are_quiet():
    for entry in catalogue.entries():
        if entry.generator:
            assert_quiet(graphchef.load(entry.name))


@pytest.mark.parametrize("name", ["MUTAG", "PROTEINS", "Cora"])
def test_public_datasets_are_quiet(real_data, name):
    assert_quiet(graphchef.load(real_data / name))
