from dataclasses import replace

import numpy as np
import pytest
import torch

import graphchef
from graphchef.dish.dish import Dish
from graphchef.dish.training import train_dish
from graphchef.examples import Examples
from graphchef.settings import Settings
from planted import chains
from randomised import random_graphs, renumbered

GRAPHS = chains()
SPLIT = graphchef.Split.random(GRAPHS)


def trained(graphs=GRAPHS, split=SPLIT, **choices):
    settings = Settings.of(**choices)
    return train_dish(Examples.of(graphs, split, settings), 1, 6, settings)


@pytest.mark.parametrize("choices", [{}, {"batch_size": 32}, {"preset": "paper", "batch_size": 32}])
def test_it_learns_a_planted_rule(choices):
    dish, new = trained(epochs=200, **choices), chains(seed=1)
    assert (dish.predict_proba(new).argmax(axis=1) == new.labels).mean() >= 0.95


def test_a_seed_reproduces_and_leaves_torch_as_it_was():
    torch.set_num_threads(2)
    before = torch.get_rng_state()
    first, again, other = (trained(epochs=10, seed=seed).predict_proba(GRAPHS) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert torch.equal(torch.get_rng_state(), before)
    assert torch.get_num_threads() == 2


def test_it_stops_early_and_keeps_its_best_weights():
    shuffled = GRAPHS.with_labels(np.random.default_rng(0).permutation(GRAPHS.y))
    dish = trained(shuffled, epochs=500, patience=20, scoring="accuracy")
    validation = shuffled[SPLIT.validation]
    right = dish.predict_proba(validation)[np.arange(len(validation)), validation.labels]
    assert 20 < dish.epochs < 200
    assert dish.validation_loss == pytest.approx(-np.log(right).mean(), rel=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_saving_and_renumbering_change_no_prediction(seed, tmp_path):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng)
    dish = trained(graphs, graphchef.Split.random(graphs), epochs=5)
    dish.save(tmp_path / "dish")
    loaded = Dish.load(tmp_path / "dish")
    assert (loaded.encoding, loaded.classes, loaded.shape) == (dish.encoding, dish.classes, dish.shape)
    np.testing.assert_array_equal(loaded.predict_proba(graphs), dish.predict_proba(graphs))
    np.testing.assert_allclose(
        dish.predict_proba(renumbered(rng, graphs)), dish.predict_proba(graphs), atol=1e-6
    )


def test_it_trains_where_the_caller_has_switched_gradients_off():
    with torch.no_grad():
        inside = trained(epochs=5)
    np.testing.assert_array_equal(inside.predict_proba(GRAPHS), trained(epochs=5).predict_proba(GRAPHS))


@pytest.mark.parametrize("device", ["cuda:99", "abacus", "meta"])
def test_an_unusable_device_is_refused(device):
    with pytest.raises(graphchef.GraphChefError, match=f"cannot use the device '{device}'"):
        trained(device=device)


def test_the_search_deepens_until_the_rule_can_be_seen():
    graphs = graphchef.load(
        "infection", sizes={"nodes": 400, "infected": 40, "probability": 0.005, "reach": 2}
    )
    recipe = graphchef.GraphChefClassifier(refine=False, random_state=0).fit(graphs).recipe_
    assert recipe.depth == 2
    assert graphchef.score(recipe, graphs).accuracy == 1


def test_it_retrains_with_only_what_the_recipe_used(monkeypatch):
    from graphchef.workflow import search

    shapes = []

    def spy(examples, layers, states, *rest):
        shapes.append((layers, states))
        return train_dish(examples, layers, states, *rest)

    monkeypatch.setattr(search, "train_dish", spy)
    settings = replace(Settings(), first_shape=(4, 10))
    examples = Examples.of(GRAPHS, SPLIT, settings)
    search.choose_dish(examples, settings)
    used = graphchef.prune(
        graphchef.distill(train_dish(examples, 4, 10, settings), GRAPHS, SPLIT), GRAPHS, SPLIT
    )
    assert shapes == [(4, 10), (used.depth, max(len(layer.states) for layer in used.layers[1:]))]
    assert shapes[1] < shapes[0]


def test_given_layers_and_states_are_kept():
    assert graphchef.train(GRAPHS, layers=3, states=2, epochs=5).shape.states == (2, 2, 2, 2)
