from dataclasses import replace

import numpy as np
import pytest

from graphchef.data.encoding import Encoding, Feature
from graphchef.fit.tidy import tidy
from graphchef.recipe.checking import check_recipe
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureAtMost, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf
from randomised import random_graphs, random_recipe


@pytest.mark.parametrize("seed", range(150))
def test_tidying_changes_no_probability(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, instances=300)
    recipe = random_recipe(rng, graphs, height=2 + seed % 4)
    tidied = tidy(recipe)

    np.testing.assert_array_equal(tidied.predict_proba(graphs), recipe.predict_proba(graphs))
    assert tidied.decisions <= recipe.decisions
    assert tidy(tidied) == tidied
    check_recipe(tidied)


A, B, C = StateLeaf(0, 1), StateLeaf(1, 1), StateLeaf(2, 1)
LOW, HIGH, MIXED = ClassLeaf((2, 0), 2), ClassLeaf((0, 2), 2), ClassLeaf((2, 1), 3)
ENCODING = Encoding((Feature("atom", "categorical", ("C", "N", "O")), Feature("mass", "numeric")))


def atom(*names):
    return FeatureIn("atom", frozenset(names))


def total(layer, *states):
    return Count("graph", layer, frozenset(states))


def near(layer, *states):
    return Count("neighbours", layer, frozenset(states))


def recipe_of(*trees):
    layers = tuple(Layer(tree, (None,) * 3) for tree in trees[:-1])
    return Recipe("graph", ("low", "high"), (1.0, 1.0), ENCODING, layers, trees[-1])


THREE = Decision(atom("C"), A, Decision(atom("N"), B, C))


def any_in(layer, state):
    return Decision(CountAtLeast(total(layer, state), 1), LOW, HIGH)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (CountAtLeast(total(0, 0), 3), CountAtLeast(total(0, 0), 2)),
        (CountAtLeast(total(0, 0), 3), CountAtLeast(total(0, 0, 1), 3)),
        (CountExceeds(total(0, 0), total(0, 1)), CountAtLeast(total(0, 0), 1)),
    ],
)
def test_a_test_whose_answer_is_known_goes(first, second):
    tidied = tidy(recipe_of(THREE, Decision(first, Decision(second, LOW, MIXED), HIGH)))
    assert (tidied.decoder.yes, tidied.decoder.no) == (LOW, HIGH)


@pytest.mark.parametrize(("if_missing", "decisions"), [(True, 2), (False, 3)])
def test_a_threshold_is_known_only_if_missing_values_agree(if_missing, decisions):
    encoder = Decision(
        FeatureAtMost("mass", 1, True), Decision(FeatureAtMost("mass", 2, if_missing), A, B), B
    )
    assert tidy(recipe_of(encoder, any_in(0, 0))).decisions == decisions


def test_states_that_nothing_tells_apart_merge_and_keep_their_names_and_covers():
    recipe = recipe_of(THREE, any_in(0, 0))
    tidied = tidy(replace(recipe, layers=(Layer(THREE, ("carbon", "nitrogen", "oxygen")),)))
    assert tidied.layers == (
        Layer(Decision(atom("C"), A, StateLeaf(1, 2)), ("carbon", "nitrogen or oxygen")),
    )


def test_a_chain_of_categories_with_one_outcome_becomes_a_set():
    tidied = tidy(recipe_of(Decision(atom("C"), A, Decision(atom("N"), A, B)), any_in(0, 0)))
    assert tidied.layers[0].tree == Decision(atom("C", "N"), StateLeaf(0, 2), B)


def test_idle_layers_go_wherever_they_stand():
    hub = Decision(CountAtLeast(near(1, 2), 4), B, C)
    unused = Decision(CountAtLeast(near(2, 1), 1), A, B)
    tidied = tidy(recipe_of(A, C, hub, unused, any_in(2, 1)))
    assert [layer.tree for layer in tidied.layers] == [A, Decision(CountAtLeast(near(0, 0), 4), A, B)]
    assert tidied.decoder == any_in(1, 0)


def test_leaves_of_one_class_stay_apart_unless_their_probabilities_are_equal():
    test = CountAtLeast(total(0, 0), 1)
    assert tidy(recipe_of(A, Decision(test, LOW, MIXED))).decisions == 1
    assert tidy(recipe_of(A, Decision(test, ClassLeaf((4, 2), 6), MIXED))).decoder == ClassLeaf((6, 3), 9)
