from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import dense
import graphchef
import twins
from graphchef.attribution.many import all_scores
from graphchef.attribution.shapley import shapley
from graphchef.data.encoding import Encoding
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.running import Run
from graphchef.recipe.tests import Count, CountAtLeast, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf
from graphchef_baselines.metrics import precision
from randomised import random_graphs, random_recipe, renumbered

pytestmark = pytest.mark.filterwarnings("ignore::graphchef.GraphChefWarning")


def case(seed, instances=12, height=3):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, ("graph", "node")[seed % 2], instances * (1 + seed % 2) // 2)
    return rng, graphs, random_recipe(rng, graphs, height)


@pytest.mark.parametrize("seed", range(30))
def test_each_trees_values_are_the_shapley_values(seed):
    """The random recipes have single-leaf trees, leaves without cover and states that a tree never gives."""
    rng, graphs, recipe = case(seed)
    run, answer = Run(recipe.encoding, recipe.trees, graphs), twins.answerer(recipe, graphs)
    for number, tree in enumerate(recipe.trees):
        rows = (
            twins.instance_nodes(graphs) if tree is recipe.decoder else [[n] for n in range(graphs.n_nodes)]
        )
        outcomes = rng.integers(
            len(recipe.layers[number].states if number <= recipe.depth else recipe.classes), size=len(rows)
        )
        found = shapley(tree, run.asker(number), outcomes)
        for row, nodes in enumerate(rows):
            values = {
                dense.quantity(test): found.of(player)[row] for player, test in enumerate(found.players)
            }
            expected = dense.enumerated(tree, lambda test, nodes=nodes: answer(test, nodes), outcomes[row])
            assert values == pytest.approx(expected, abs=1e-9)


def test_a_single_leaf_has_no_players_and_a_leaf_without_cover_is_no_trouble():
    outcomes, test = np.array([0, 2]), FeatureIn("kind", frozenset("a"))
    assert shapley(StateLeaf(0), None, outcomes).players == []
    found = shapley(Decision(test, StateLeaf(0, 0), StateLeaf(2, 9)), lambda _, rows: rows == 0, outcomes)
    assert found.of(0) == pytest.approx([1, 0], abs=1e-6)


@pytest.mark.parametrize("seed", range(50))
def test_the_propagation_is_that_of_a_dense_implementation(seed):
    _, graphs, recipe = case(seed)
    name = recipe.classes[0] if seed % 3 == 0 else None
    classes = [recipe.classes.index(name or each) for each in recipe.predict(graphs)]
    ((_, scores),) = all_scores(recipe, graphs, name)
    for row, expected in enumerate(dense.importances(recipe, graphs, classes)):
        for found, wanted in zip(scores, expected, strict=True):
            assert found[[row]].toarray()[0] == pytest.approx(wanted, abs=1e-6)
        alone = graphchef.explain(recipe, graphs, row, for_class=name).importance
        assert [alone.get(node, 0) for node in range(graphs.n_nodes)] == pytest.approx(expected[0], abs=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_scores_sum_to_one_within_the_receptive_field_and_follow_a_renumbering(seed):
    rng, graphs, recipe = case(seed, instances=60, height=4)
    other, network = renumbered(rng, graphs), nx.Graph(graphs.edges.T.tolist())
    network.add_nodes_from(range(graphs.n_nodes))
    ((_, scores),) = all_scores(recipe, graphs)
    for row, nodes in list(enumerate(twins.instance_nodes(graphs)))[:6]:
        field = nodes if graphs.task == "graph" else nx.ego_graph(network, nodes[0], recipe.depth)
        assert set(scores.nodes[[row]].indices) <= set(field)
        first, second = (graphchef.explain(recipe, each, row) for each in (graphs, other))
        assert sum(map(abs, first.importance.values())) == pytest.approx(1 if nodes else 0)
        assert first.importance == pytest.approx(second.importance, abs=1e-9)
        assert first.feature_importance == pytest.approx(second.feature_importance, abs=1e-9)
        for part in (first.edge_importance, first.feature_importance):
            assert sum(map(abs, part.values())) == pytest.approx(1 if part else 0)


def nitro():
    """The case that docs/explaining.md works out."""
    graph = nx.Graph([("C", "N"), ("N", "O1"), ("N", "O2")])
    nx.set_node_attributes(graph, {node: node[0] for node in graph}, "atom")
    graphs = graphchef.load([graph], task="graph")
    encoder = Decision(FeatureIn("atom", frozenset("O")), StateLeaf(0, 20), StateLeaf(1, 80))
    two_o = Decision(
        CountAtLeast(Count("neighbours", 0, frozenset({0})), 2), StateLeaf(0, 8), StateLeaf(1, 72)
    )
    layer = Decision(CountAtLeast(Count("self", 0, frozenset({0})), 1), StateLeaf(1, 20), two_o)
    decoder = Decision(
        CountAtLeast(Count("graph", 1, frozenset({0})), 1), ClassLeaf((5, 0), 5), ClassLeaf((0, 5), 5)
    )
    layers = (Layer(encoder, (None, None)), Layer(layer, (None, None)))
    return Recipe("graph", ("toxic", "safe"), (1.0, 1.0), Encoding.fit(graphs), layers, decoder), graphs


def test_the_case_in_the_docs():
    own, count = ((0.1 - 0.08) + (1 - 0.8)) / 2, ((0.8 - 0.08) + (1 - 0.1)) / 2
    found = graphchef.explain(*nitro())
    expected = {"O1": count / 2, "O2": count / 2, "N": own, "C": 0}
    assert found.importance == pytest.approx(
        {node: score / 0.92 for node, score in expected.items()}, abs=1e-6
    )
    assert found.edge_importance == pytest.approx({("N", "O1"): 0.5, ("N", "O2"): 0.5})
    assert found.feature_importance == {"atom": pytest.approx(1)}
    against = graphchef.explain(*nitro(), for_class="safe")
    assert (against.prediction, against.importance["N"]) == ("toxic", pytest.approx(-found.importance["N"]))


def test_a_word_that_comes_twice_keeps_both_scores():
    recipe, graphs = nitro()
    found = graphchef.explain(recipe, replace(graphs, node_ids=np.array(["a", "cat", "the", "the"])))
    assert list(found.importance) == ["the", "the #2", "cat", "a"]


def test_precision_counts_ties_by_their_expected_value(refused):
    assert precision([0.5, -0.3, 0.1, 0.1], [1, 0, 1, 0]) == 0.5
    assert precision([0.9, 0, 0, 0, 0], [1, 1, 0, 0, 0]) == (1 + 1 / 4) / 2
    assert precision([0.1 + 0.2, 0.3], [0, 1]) == 0.5
    with refused("at least one true item"):
        precision([1, 2], [0, 0])


def test_negative_evidence_is_explained_by_the_coloured_neighbours():
    graphs = graphchef.load("negative-evidence", sizes={"white": 360})
    recipe = (
        graphchef.GraphChefClassifier(layers=1, states=4, refine=False, random_state=0).fit(graphs).recipe_
    )
    nodes = np.vstack([scores.nodes.toarray() for _, scores in all_scores(recipe, graphs)])
    truths = graphs.truth.nodes.toarray()
    assert np.mean([precision(*each) for each in zip(nodes[20:], truths[20:], strict=True)]) > 0.99
