import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphchef
import twins
from graphchef.colours import Colours
from graphchef.data.encoding import Encoding, Feature
from graphchef.fit.columns import layer_columns
from graphchef.fit.growing import feature_candidates, grow, grow_on_counts, short_threshold
from graphchef.recipe.running import feature_asker, leaf_states, route
from graphchef.recipe.tests import CountAtLeast, CountExceeds
from graphchef.recipe.tree import Decision, StateLeaf, leaves
from planted import chains

COLUMNS = layer_columns(Encoding(), 1, 3)
RED, BLUE, RARE = COLUMNS[3:]


def grown(counts, targets):
    table = np.pad(counts, ((0, 0), (3, 0)))
    return grow_on_counts(COLUMNS, table, targets, np.ones(len(counts)), StateLeaf, seed=0)


def test_trees_give_the_states_of_a_small_dish():
    graphs = chains()
    dish = graphchef.train(graphs, layers=2, states=5, epochs=60)
    split = graphchef.Split.random(graphs, test=0)
    recipe, training = graphchef.distill(dish, graphs, split), graphs[split.train]
    colours = Colours(training, dish.encoding)
    states, _ = dish.run(colours)
    for number, paths in enumerate(twins.interpret(recipe, training)[:-1]):
        found = [twins.at(recipe.layers[number].tree, path).state for path in paths]
        assert found == states[number][colours[number].colour_of].tolist()


def test_a_comparison_takes_one_delta_and_states_keep_their_numbers():
    counts = np.random.default_rng(0).integers(0, 9, (500, 3))
    tree = grown(counts, np.where(counts[:, 0] > counts[:, 1], 7, 4))
    assert tree == Decision(CountExceeds(RED, BLUE), StateLeaf(7), StateLeaf(4))


def test_a_threshold_is_not_clamped():
    counts = np.column_stack([np.arange(100), np.zeros((100, 2), int)])
    assert grown(counts, (counts[:, 0] >= 46).astype(int)).test == CountAtLeast(RED, 46)


def test_a_delta_that_only_says_any_is_asked_plainly():
    counts = np.array([[0, 0, 0], [1, 0, 0], [2, 0, 0]] * 300 + [[1, 0, 1]])
    tree = grown(counts, (counts[:, 0] > counts[:, 2]).astype(int))
    assert tree == Decision(CountAtLeast(RED, 1), StateLeaf(1), StateLeaf(0))


def test_a_tree_has_at_most_fifty_leaves():
    rng = np.random.default_rng(0)
    assert len(leaves(grown(rng.integers(0, 30, (2000, 3)), rng.integers(0, 5, 2000)))) == 50


@pytest.mark.parametrize("kind", ["numeric", "boolean"])
@pytest.mark.parametrize("seed", range(10))
def test_feature_tests_answer_as_the_fitted_tree_did(seed, kind):
    rng = np.random.default_rng(seed)
    levels = (
        [0, 1] if kind == "boolean" else rng.normal(size=12) * 10.0 ** rng.integers(-8, 9) + 1e9 * (seed % 2)
    )
    levels = np.unique([*levels, *[np.nan] * (seed % 3)])
    chosen = rng.integers(len(levels), size=200)
    targets, feature = rng.integers(0, 3, len(levels))[chosen], Feature("mass", kind)
    tree = grow(list(feature_candidates([feature], [levels[chosen]])), targets, np.ones(200), StateLeaf, 0)
    reached = route(tree, 200, feature_asker(Encoding((feature,)), [levels[chosen]]))
    assert leaf_states(tree)[reached].tolist() == targets.tolist()


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2, unique=True))
def test_a_threshold_lies_in_its_gap(pair):
    low, high = sorted(pair)
    assert low <= short_threshold(low, high) < high


@pytest.mark.parametrize(("low", "high", "expected"), [(3, 4, 3), (0.4871, 0.5312, 0.5), (12.3, 12.4, 12.35)])
def test_thresholds_are_short(low, high, expected):
    assert short_threshold(float(low), float(high)) == expected
