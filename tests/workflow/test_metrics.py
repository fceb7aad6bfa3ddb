import numpy as np
import pytest
from sklearn import metrics

import graphchef
from graphchef.workflow.predictions import as_text
from randomised import random_graphs, random_recipe


@pytest.mark.parametrize("seed", range(10))
def test_scores_are_scikit_learns_on_the_labelled(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, instances=80)
    recipe = random_recipe(rng, graphs)
    y, predicted, p = graphs.y[5:], recipe.predict(graphs)[5:], recipe.predict_proba(graphs)[5:]

    found = graphchef.score(recipe, graphs.with_labels([None] * 5 + y.tolist()))
    assert found.instances == 75
    assert found.accuracy == pytest.approx(metrics.accuracy_score(y, predicted))
    assert found.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, predicted))
    assert found.roc_auc == pytest.approx(
        metrics.roc_auc_score(y, p if p.shape[1] > 2 else p[:, 1], multi_class="ovr")
    )
    assert found.majority_rate == np.unique(y, return_counts=True)[1].max() / 75


def test_classes_match_by_name_and_unknown_ones_count_as_wrong():
    rng = np.random.default_rng(0)
    graphs = random_graphs(rng, instances=10)
    recipe = random_recipe(rng, graphs)
    assert graphchef.score(recipe, graphs.with_labels(["mid"] * 10)).roc_auc is None
    with pytest.warns(graphchef.GraphChefWarning, match="not 'absent'"):
        found = graphchef.score(recipe, graphs.with_labels(["absent", *recipe.predict(graphs)[1:]]))
    assert found.accuracy == 0.9
    with pytest.raises(graphchef.GraphChefError, match="not 'absent'"):
        graphchef.score(recipe, graphs.with_labels(["absent"] * 10))
    with pytest.raises(graphchef.GraphChefError, match="no labels"):
        graphchef.score(recipe, graphs.with_labels([None] * 10))


@pytest.mark.parametrize(
    ("cell", "written"),
    [("=1+1", "'=1+1"), (" @x", "' @x"), ("-a", "'-a"), ("-1", "-1"), ("+2.5e3", "+2.5e3"), ("a=b", "a=b")],
)
def test_text_never_becomes_a_formula_and_numbers_stay(cell, written):
    assert as_text(cell) == written
