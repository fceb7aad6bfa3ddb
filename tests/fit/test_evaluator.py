import numpy as np
import pytest

import twins
from graphchef.data.splits import Split
from graphchef.examples import Examples
from graphchef.fit.evaluator import Evaluator
from graphchef.fit.prune import cut, cut_cheapest, cut_losslessly, sites
from graphchef.recipe.tree import Decision
from graphchef.settings import Settings
from randomised import random_graphs, random_recipe


def case(seed, scoring="auto"):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng)
    settings = Settings(seed=seed, scoring=scoring, holdout=seed % 5 == 0)
    examples = Examples.of(graphs, Split(np.arange(18), np.arange(18, 30)), settings)
    return rng, examples, random_recipe(rng, examples.graphs[examples.train])


@pytest.mark.parametrize("seed", range(40))
def test_colours_give_the_covers_counts_and_scores_of_a_per_node_interpreter(seed):
    _, examples, recipe = case(seed, "balanced")
    evaluator, slow = Evaluator(recipe, examples), twins.SlowPruner(recipe, examples)
    counted, paths = evaluator.recipe(), twins.interpret(recipe, examples.graphs)

    assert evaluator.scores() == pytest.approx(slow.scores(recipe))
    for site, path in slow.paths.items():
        node = twins.at(counted.trees[site[0]], path)
        rows = [row for row in slow.training_rows(site[0]) if paths[site[0]][row].startswith(path)]
        assert node.cover == len(rows)
        if site[0] == len(recipe.layers) and rows and not isinstance(node, Decision):
            assert list(node.counts) == [
                sum(examples.graphs.labels[rows] == c) for c in range(len(node.counts))
            ]


@pytest.mark.parametrize("seed", range(30))
def test_cuts_and_undos_leave_what_a_fresh_evaluator_finds(seed):
    rng, examples, recipe = case(seed)
    evaluator = Evaluator(recipe, examples)
    while left := sites(evaluator):
        before = evaluator.recipe()
        cut(evaluator, left[rng.integers(len(left))])
        fresh = Evaluator(evaluator.recipe(), examples)
        assert (evaluator.recipe(), evaluator.scores()) == (fresh.recipe(), fresh.scores())
        if rng.random() < 0.5:
            evaluator.undo()
            assert evaluator.recipe() == before
        evaluator.keep()
    assert evaluator.recipe().decisions == 0


@pytest.mark.parametrize("seed", range(24))
def test_the_fast_pruner_makes_the_cuts_of_one_that_reevaluates_everything(seed):
    criterion = ("both", "training", "validation")[seed % 3]
    _, examples, recipe = case(seed, ("auto", "balanced")[seed % 2])
    evaluator, slow = Evaluator(recipe, examples), twins.SlowPruner(recipe, examples)
    for _ in range(2):
        assert cut_losslessly(evaluator, criterion) == slow.cut_losslessly(criterion)
    while slow.sites():
        assert cut_cheapest(evaluator) == slow.cut_cheapest()
    assert not sites(evaluator)


@pytest.mark.parametrize("seed", range(20))
def test_the_scores_are_those_of_the_recipe_that_it_hands_out(seed):
    _, examples, recipe = case(seed, "balanced")
    evaluator = Evaluator(recipe, examples)
    for handed in (evaluator.recipe(), evaluator.recipe(visited_only=True)):
        right = handed.predict(examples.graphs) == examples.graphs.y
        expected = right[examples.train].mean(), np.delete(right, examples.train).mean()
        assert evaluator.accuracies() == pytest.approx(expected)
