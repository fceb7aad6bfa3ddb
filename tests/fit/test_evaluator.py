import networkx as nx
import numpy as np
import pytest

import graphchef
import twins
from graphchef.data.splits import Split
from graphchef.examples import Examples
from graphchef.fit.evaluator import Evaluator
from graphchef.fit.prune import Pruner, prune_losslessly
from graphchef.fit.tidy import tidy
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf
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
    pruner = Pruner(recipe, examples)
    evaluator = pruner.evaluator
    while left := pruner.sites():
        before = evaluator.recipe()
        pruner.cut(left[rng.integers(len(left))])
        fresh = Evaluator(evaluator.recipe(), examples)
        assert (evaluator.recipe(), evaluator.scores()) == (fresh.recipe(), fresh.scores())
        if rng.random() < 0.5:
            evaluator.undo()
            assert evaluator.recipe() == before
        pruner.keep()
    assert evaluator.recipe().decisions == 0


@pytest.mark.parametrize("seed", range(24))
def test_the_fast_pruner_makes_the_cuts_of_one_that_reevaluates_everything(seed):
    criterion = ("both", "training", "validation")[seed % 3]
    _, examples, recipe = case(seed, ("auto", "balanced")[seed % 2])
    pruner, slow = Pruner(recipe, examples), twins.SlowPruner(recipe, examples)
    for _ in range(3):
        assert pruner.cut_losslessly(criterion) == slow.cut_losslessly(criterion)
    while slow.sites():
        assert pruner.cut_cheapest() == slow.cut_cheapest()
    assert not pruner.sites()


@pytest.mark.parametrize("seed", range(20))
def test_the_scores_are_those_of_the_recipe_that_it_hands_out(seed):
    _, examples, recipe = case(seed, "balanced")
    evaluator = Evaluator(recipe, examples)
    for handed in (evaluator.recipe(), evaluator.recipe(visited_only=True)):
        right = handed.predict(examples.graphs) == examples.graphs.y
        expected = right[examples.train].mean(), np.delete(right, examples.train).mean()
        assert evaluator.accuracies() == pytest.approx(expected)


def pruned_by_trying_everything_again(recipe, examples):
    recipe = tidy(recipe)
    while True:
        size, has_cut = recipe.decisions, True
        while has_cut:
            pruner = Pruner(recipe, examples)
            has_cut, recipe = pruner.cut_losslessly("both"), pruner.evaluator.recipe()
        recipe = tidy(pruner.evaluator.recipe(visited_only=True))
        if recipe.decisions == size:
            return recipe


def learnable_case(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, instances=100)
    recipe = random_recipe(rng, graphs, height=4)
    noisy = np.where(rng.random(100) < 0.1, graphs.y, recipe.predict(graphs))
    graphs = graphs.with_labels([*graphs.classes, *noisy[len(graphs.classes) :]])
    return recipe, Examples.of(graphs, Split(np.arange(60), np.arange(60, 100)), Settings(), recipe)


@pytest.mark.parametrize("seed", range(30))
def test_remembering_refused_cuts_changes_no_result(seed):
    recipe, examples = learnable_case(seed)
    assert prune_losslessly(recipe, examples) == pruned_by_trying_everything_again(recipe, examples)


def test_a_refused_cut_is_tried_again_once_merged_states_win_its_vote():
    kinds, labels = "wwwwwxxxyyyyzzz" * 2, "111110000011000" * 2
    graph = nx.Graph()
    graph.add_nodes_from((node, {"kind": kinds[node], "label": labels[node]}) for node in range(30))
    graphs = graphchef.load(graph, target="label")
    examples = Examples.of(graphs, Split(np.arange(15), np.arange(15, 30)), Settings())

    def of_kind(kind, state, otherwise):
        return Decision(FeatureIn("kind", frozenset(kind)), StateLeaf(state), otherwise)

    def in_state(state, counts, otherwise):
        return Decision(CountAtLeast(Count("self", 0, frozenset({state})), 1), ClassLeaf(counts), otherwise)

    # Beside "w", state 0 outvotes 1 and 2 until pruning the decoder lets those two merge.
    encoder = Layer(of_kind("w", 0, of_kind("x", 1, of_kind("y", 0, StateLeaf(2)))), (None,) * 3)
    decoder = in_state(0, (0, 1), in_state(1, (1, 1), ClassLeaf((1, 0))))
    recipe = Recipe("node", graphs.classes, (1.0, 1.0), examples.encoding, (encoder,), decoder)
    assert prune_losslessly(recipe, examples).decisions == 2


@pytest.mark.parametrize("size", [2**15 - 1, 2**15, 2**16 + 5])
def test_a_cut_may_gather_more_nodes_in_one_state_than_16_bits_count(size):
    pair = [nx.empty_graph(each) for each in (size, 2)]
    for graph in pair:
        nx.set_node_attributes(graph, {node: "ab"[node % 2] for node in graph}, "kind")
    graphs = graphchef.load(pair * 2).with_labels(["large", "small"] * 2)
    examples = Examples.of(graphs, Split(np.arange(2), np.arange(2, 4)), Settings())
    encoder = Layer(Decision(FeatureIn("kind", frozenset("a")), StateLeaf(0), StateLeaf(1)), (None, None))
    all_in_one = CountAtLeast(Count("graph", 0, frozenset({0})), size)
    decoder = Decision(all_in_one, ClassLeaf((1, 0)), ClassLeaf((0, 1)))
    pruner = Pruner(
        Recipe("graph", graphs.classes, (1.0, 1.0), examples.encoding, (encoder,), decoder), examples
    )
    assert pruner.evaluator.scores() == (0.5, 0.5)
    pruner.cut(pruner.sites()[0])
    assert pruner.evaluator.scores() == (1, 1)
