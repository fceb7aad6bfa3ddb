import pickle
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import graphchef
from graphchef import GraphChefClassifier
from graphchef.data.graphs import Column
from graphchef.pyg import to_pyg
from planted import chains
from randomised import random_graphs

GRAPHS, NEW = chains(), chains(seed=1)
QUICK = GraphChefClassifier(layers=1, states=6, effort=0.02, random_state=0)


def test_it_finds_a_planted_rule_in_a_few_decisions():
    chef = GraphChefClassifier(random_state=0).fit(GRAPHS)
    assert chef.predict(NEW).tolist() == chef.recipe_.predict(NEW).tolist() == NEW.y.tolist()
    assert chef.recipe_.decisions <= 8
    assert pickle.loads(pickle.dumps(chef)).score(NEW) == 1


def test_the_stages_as_functions_give_the_estimators_recipe():
    distilled = graphchef.distill(graphchef.train(GRAPHS, layers=1, states=6), GRAPHS)
    pruned = graphchef.prune(distilled, GRAPHS)
    assert pruned == clone(QUICK).set_params(refine=False).fit(GRAPHS).recipe_
    assert graphchef.refine(pruned, GRAPHS, effort=0.02) == clone(QUICK).fit(GRAPHS).recipe_


def test_scikit_learn_can_cross_validate_and_search():
    assert cross_val_score(QUICK, GRAPHS, GRAPHS.y, cv=2, scoring="roc_auc", error_score="raise").min() > 0.9
    search = GridSearchCV(QUICK, {"max_decisions": [1, 8]}, cv=2, error_score="raise").fit(GRAPHS, GRAPHS.y)
    assert search.best_params_ == {"max_decisions": 8}


@pytest.mark.parametrize(
    ("active", "inactive"), [(10, 9), (True, False), ("10", "9"), ("z", "a"), (1.0, -1.0)]
)
def test_an_explicit_y_wins_and_comes_back_as_it_was_given(active, inactive):
    chef = clone(QUICK).fit(GRAPHS, [active if label == "active" else inactive for label in GRAPHS.y])
    expected = np.where(NEW.y == "active", active, inactive)
    assert chef.classes_.tolist() == sorted([active, inactive])
    assert chef.predict(NEW).dtype == expected.dtype
    assert chef.predict(NEW).tolist() == chef.classes_[chef.predict_proba(NEW).argmax(axis=1)].tolist()
    assert chef.score(NEW, expected) == 1


def test_it_takes_pyg_and_networkx_lists():
    assert cross_val_score(QUICK, to_pyg(GRAPHS), GRAPHS.labels, cv=2, error_score="raise").min() > 0.9
    shapes = [shape(size) for size in range(4, 24) for shape in (nx.cycle_graph, nx.star_graph)]
    chef = clone(QUICK).fit(shapes, ["ring", "star"] * 20)
    assert chef.predict([nx.star_graph(15), nx.cycle_graph(15)]).tolist() == ["star", "ring"]


def test_unlabelled_nodes_are_predicted():
    graphs = graphchef.load("negative-evidence", sizes={"white": 360})
    hidden = graphs.with_labels([*graphs.y[:-60], *[None] * 60])
    assert clone(QUICK).fit(hidden).predict(hidden)[-60:].tolist() == graphs.y[-60:].tolist()


def test_nodes_without_edges_are_classified_by_a_threshold_in_their_own_units():
    age = np.random.default_rng(0).integers(18, 90, 400).astype(float)
    graphs = random_graphs(np.random.default_rng(0), "node", 400).with_labels(age > 64)
    graphs = replace(
        graphs, edges=graphs.edges[:, :0], edge_columns=(), edge_type=None, columns=(Column("age", age),)
    )
    recipe = GraphChefClassifier(effort=0.05, random_state=0).fit(graphs).recipe_
    assert (recipe.depth, recipe.decisions, recipe.layers[0].tree.test.threshold) == (0, 2, 64)


@pytest.mark.filterwarnings("ignore:Refinement found nothing")
@pytest.mark.parametrize("seed", range(8))
def test_any_kind_of_graphs_cooks_and_saves(seed, tmp_path):
    graphs = random_graphs(np.random.default_rng(seed), instances=(6, 40)[seed % 2])
    if seed < 2:
        graphs = replace(graphs, columns=(), edges=graphs.edges[:, :0], edge_columns=(), edge_type=None)
    recipe = GraphChefClassifier(epochs=5, effort=0.02, random_state=seed).fit(graphs).recipe_
    recipe.save(tmp_path / "recipe.json")
    assert graphchef.Recipe.load(tmp_path / "recipe.json") == recipe
    assert recipe.predict_proba(graphs).sum(axis=1) == pytest.approx(np.ones(len(graphs)))


@pytest.mark.parametrize(
    ("settings", "y", "message"),
    [
        ({"layers": -1}, None, "layers must be a whole number from 0 to 12, not -1"),
        ({"states": 2.5}, None, "states must be a whole number"),
        ({"preset": "fast"}, None, "Unknown preset 'fast'"),
        ({}, [0, 1], "2 labels for 120 graphs"),
        ({}, np.linspace(0, 1, 120), "not classes"),
        ({}, np.ones(120), "only one class"),
    ],
)
def test_mistakes_are_refused_at_fit(settings, y, message):
    chef = GraphChefClassifier(**settings)
    with pytest.raises(graphchef.GraphChefError, match=message):
        chef.fit(GRAPHS, y)
    with pytest.raises(NotFittedError):
        chef.predict(GRAPHS)


def test_every_public_name_resolves():
    assert [getattr(graphchef, name).__name__ for name in graphchef.__all__] == graphchef.__all__


def test_mutag_is_classified_well_above_its_majority(real_data):
    result = graphchef.evaluate(real_data / "MUTAG" / "MUTAG.zip", folds=3, effort=0.1)["recipe"]
    assert result["accuracy"] > result["majority_rate"] + 0.08


def test_seventy_classes_each_get_a_rule():
    kind = np.arange(700) % 70
    graphs = random_graphs(np.random.default_rng(0), "node", 700).with_labels(kind)
    graphs = replace(graphs, columns=(Column("kind", kind, tuple(map(str, range(70)))),))
    assert GraphChefClassifier(layers=0, effort=0.02, random_state=0).fit(graphs).score(graphs) == 1


def test_a_class_that_no_rule_predicts_gets_a_warning():
    with pytest.warns(graphchef.GraphChefWarning, match="No rule predicts 'active'"):
        GraphChefClassifier(layers=0, states=3, epochs=5, refine=False, random_state=0).fit(chains(share=0.4))


@pytest.mark.parametrize("function", [graphchef.score, graphchef.prune, graphchef.distill, graphchef.render])
def test_an_estimator_in_place_of_what_it_made_is_refused(function):
    with pytest.raises(graphchef.GraphChefError, match="not a GraphChefClassifier"):
        function(QUICK, GRAPHS)
