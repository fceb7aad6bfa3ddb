import numpy as np
import pytest

import graphchef
from graphchef.examples import class_weights
from graphchef.fit.evaluator import Scores
from graphchef.fit.prune import is_lossless
from graphchef.recipe.checking import check_recipe
from planted import chains
from randomised import random_graphs, random_recipe

SPLIT = graphchef.Split(np.arange(60), np.arange(60, 100))


@pytest.mark.parametrize(
    ("before", "after", "accepted_by"),
    [
        ((0.9, 0.8), (0.85, 0.8), {"both", "validation"}),
        ((0.9, 0.8), (0.75, 0.8), {"validation"}),
        ((0.9, 0.8), (0.95, 0.7), {"training"}),
        ((0.8, 0.9), (0.8, 0.9), {"both", "validation", "training"}),
        ((0.8, 0.9), (0.79, 0.9), {"validation"}),
    ],
)
def test_the_rule_and_its_ablations(before, after, accepted_by):
    criteria = ("both", "training", "validation")
    assert {each for each in criteria if is_lossless(Scores(*before), Scores(*after), each)} == accepted_by


@pytest.mark.parametrize("seed", range(25))
def test_pruning_is_lossless_and_final_and_its_levels_shrink_in_tenths(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, instances=100)
    recipe = random_recipe(rng, graphs, height=4)
    noisy = np.where(rng.random(100) < 0.1, graphs.y, recipe.predict(graphs))
    graphs = graphs.with_labels([*graphs.classes, *noisy[len(graphs.classes) :]])

    def accuracy(each, part):
        return (each.predict(graphs) == graphs.y)[part].mean()

    pruned = graphchef.prune(recipe, graphs, SPLIT, scoring="accuracy", criterion="training")
    assert accuracy(pruned, SPLIT.train) >= accuracy(recipe, SPLIT.train)
    assert graphchef.prune(pruned, graphs, SPLIT, scoring="accuracy", criterion="training") == pruned
    check_recipe(pruned)
    assert len(pruned.levels) == 10
    assert pruned.level(0) == pruned
    for number, level in enumerate(pruned.levels):
        assert pruned.level(number).decisions <= pruned.decisions * (10 - number) / 10
        assert level.training_accuracy == pytest.approx(accuracy(pruned.level(number), SPLIT.train))
        assert level.validation_accuracy == pytest.approx(accuracy(pruned.level(number), SPLIT.validation))


def test_the_default_does_not_prune_imbalanced_data_to_the_majority():
    graphs = chains(
        n=1500, share=0.2, noise=0.65
    )  # the motif is the only sign of "active", and is right 35% of the time
    distilled = graphchef.distill(graphchef.train(graphs, layers=1, states=6), graphs)
    assert set(graphchef.prune(distilled, graphs, scoring="accuracy").predict(graphs)) == {"inactive"}
    assert (
        graphchef.score(graphchef.prune(distilled, graphs), chains(1, 1500, 0.2, 0.65)).balanced_accuracy
        > 0.75
    )


@pytest.mark.parametrize(
    ("counts", "scoring", "expected"),
    [
        ([60, 40], "auto", [1, 1]),
        ([5, 90, 5], "auto", [3, 1, 3]),
        ([60, 20], "balanced", [1, 3]),
        ([99, 1], "accuracy", [1, 1]),
    ],
)
def test_class_weights(counts, scoring, expected):
    assert class_weights(np.array(counts), scoring).tolist() == expected


def test_a_level_that_does_not_exist_is_refused():
    rng = np.random.default_rng(0)
    graphs = random_graphs(rng, instances=100)
    with pytest.raises(graphchef.GraphChefError, match="no level 10: this recipe has levels 0 to 9"):
        graphchef.prune(random_recipe(rng, graphs), graphs, SPLIT).level(10)
