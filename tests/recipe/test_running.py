from dataclasses import replace

import numpy as np
import pytest

import twins
from graphchef.data.encoding import Encoding
from graphchef.data.graphs import Column
from graphchef.errors import GraphChefError, GraphChefWarning
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, FeatureAtMost, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf
from randomised import random_graphs, random_recipe, renumbered


@pytest.mark.parametrize("seed", range(60))
def test_a_recipe_predicts_as_a_per_node_interpreter_however_nodes_are_numbered(seed, tmp_path):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng)
    recipe = random_recipe(rng, graphs)
    expected = twins.probabilities(recipe, graphs)
    recipe.save(tmp_path / "recipe.json")

    np.testing.assert_array_equal(recipe.predict_proba(graphs), expected)
    np.testing.assert_array_equal(recipe.predict_proba(renumbered(rng, graphs)), expected)
    np.testing.assert_array_equal(Recipe.load(tmp_path / "recipe.json").predict_proba(graphs), expected)
    assert recipe.predict(graphs).tolist() == [graphs.classes[row.argmax()] for row in expected]


def nodes_with(*columns):
    return replace(random_graphs(np.random.default_rng(0), "node", 3), columns=columns, edge_type=None)


def asking(test, graphs, weights=(1.0, 1.0), yes=(0, 1)):
    """A recipe that answers "yes" for the nodes that pass `test`."""
    encoder = Layer(Decision(test, StateLeaf(1), StateLeaf(0)), (None, None))
    passed = CountAtLeast(Count("self", 0, frozenset({1})), 1)
    decoder = Decision(passed, ClassLeaf(yes), ClassLeaf((1, 0)))
    return Recipe("node", ("no", "yes"), weights, Encoding.fit(graphs), (encoder,), decoder)


ATOMS = nodes_with(Column("atom", np.array([0, 1, 1]), ("N", "O")))
IS_OXYGEN = asking(FeatureIn("atom", frozenset({"O"})), ATOMS)


def test_categories_match_by_name_and_unseen_ones_are_reported():
    new = nodes_with(Column("extra", np.zeros(3)), Column("atom", np.array([0, 1, 2]), ("O", "S", "N")))
    with pytest.warns(GraphChefWarning, match="'atom' of 'S'"):
        assert IS_OXYGEN.predict(new).tolist() == ["yes", "no", "no"]


def test_a_threshold_is_not_rounded_to_the_precision_of_the_data():
    graphs = nodes_with(Column("mass", np.array([0.1, 0.0, np.nan], np.float32)))
    assert float(np.float32(0.1)) > 0.1
    assert asking(FeatureAtMost("mass", 0.1, True), graphs).predict(graphs).tolist() == ["no", "yes", "yes"]


def test_class_weights_move_the_prediction_and_not_the_probabilities():
    recipe = asking(FeatureIn("atom", frozenset({"O"})), ATOMS, weights=(1.0, 4.0), yes=(3, 1))
    assert recipe.predict(ATOMS).tolist() == ["no", "yes", "yes"]
    assert recipe.predict_proba(ATOMS)[1].tolist() == [0.75, 0.25]


@pytest.mark.parametrize(
    ("graphs", "message"),
    [
        (nodes_with(), "needs the node features 'atom'"),
        (nodes_with(Column("atom", np.zeros(3))), "'atom' to be categorical, but it is numeric"),
        (nodes_with(Column("atom", np.array([0, 1, 1]), ("7", "8"))), "knows 'atom' as 'N', 'O'"),
        (random_graphs(np.random.default_rng(0), "graph"), "classifies nodes"),
    ],
)
def test_data_that_does_not_fit_is_refused(graphs, message):
    with pytest.raises(GraphChefError, match=message):
        IS_OXYGEN.predict(graphs)


def test_unnamed_features_must_be_as_many():
    columns = [Column(f"x{number}", np.arange(3.0)) for number in range(3)]
    with pytest.raises(GraphChefError, match=r"needs 2 unnamed node features, but .* has 3"):
        asking(FeatureAtMost("x0", 1), nodes_with(*columns[:2])).predict(nodes_with(*columns))
