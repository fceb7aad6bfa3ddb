import warnings
from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

import graphchef
from graphchef.data.encoding import Encoding
from graphchef.data.graphs import Column
from graphchef.fit.refining.draft import Draft
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tree import ClassLeaf, StateLeaf
from graphchef.recipe.writing import to_json
from planted import chains
from randomised import random_graphs


def around(graph, node, colour):
    return [other for other in graph[node] if graph.nodes[other]["colour"] == colour]


def three_red_neighbours(graph, node):
    return len(around(graph, node, "red")) >= 3


def more_red_than_blue_neighbours(graph, node):
    return len(around(graph, node, "red")) > len(around(graph, node, "blue"))


def next_to_a_blue_with_three_red_neighbours(graph, node):
    return any(three_red_neighbours(graph, other) for other in around(graph, node, "blue"))


def six_red_nodes(graph):
    return sum(colour == "red" for _, colour in graph.nodes(data="colour")) >= 6


def some_blue_with_two_red_neighbours(graph):
    blue = [node for node, colour in graph.nodes(data="colour") if colour == "blue"]
    return any(len(around(graph, node, "red")) >= 2 for node in blue)


def coloured(rng, n, degree):
    graph = nx.gnm_random_graph(n, int(n * degree / 2), seed=int(rng.integers(2**31)))
    nx.set_node_attributes(graph, dict(enumerate(rng.choice(["red", "blue", "grey"], n).tolist())), "colour")
    return graph


def planted(rule, seed, noise=0.0):
    """Graphs labelled by `rule`, with a share `noise` of the labels flipped."""
    rng = np.random.default_rng(seed)
    if rule.__code__.co_argcount == 2:
        data = coloured(rng, 1500, 6)
        labels = [rule(data, node) for node in data]
        nx.set_node_attributes(data, dict(enumerate(labels)), "label")
    else:
        data = [coloured(rng, 16, 2) for _ in range(600)]
        labels = [rule(graph) for graph in data]
    return graphchef.load(data).with_labels(np.array(labels) != (rng.random(len(labels)) < noise))


def refined(graphs, **options):
    """From a recipe without decisions, so that the dish gets no credit."""
    n = len(graphs.classes)
    layers, decoder = (Layer(StateLeaf(0), (None,)),), ClassLeaf((1,) * n, n)
    blank = Recipe(graphs.task, graphs.classes, (1.0,) * n, Encoding.fit(graphs), layers, decoder)
    return graphchef.refine(blank, graphs, **options)


def accuracy(recipe, graphs):
    return (recipe.predict(graphs) == graphs.y).mean()


@pytest.mark.parametrize(
    ("rule", "true_size"),
    [
        (three_red_neighbours, 3),
        (more_red_than_blue_neighbours, 4),
        (next_to_a_blue_with_three_red_neighbours, 6),
        (six_red_nodes, 2),
        (some_blue_with_two_red_neighbours, 5),
    ],
)
def test_a_planted_rule_is_recovered_from_noisy_labels_at_about_its_size(rule, true_size):
    recipe = refined(planted(rule, 0, noise=0.05), effort=0.3)
    assert accuracy(recipe, planted(rule, 1)) >= 0.99
    assert recipe.decisions <= true_size + 2


def few_people(seed):
    """Green if someone from Chur points at them at work; otherwise blue or red, by age."""
    rng, graph = np.random.default_rng(seed), nx.DiGraph()
    for node in range(110):
        graph.add_node(node, age=float(rng.integers(20, 80)), city=str(rng.choice(["Bern", "Chur", "Sion"])))
    for source, target in nx.gnm_random_graph(110, 220, seed=seed, directed=True).edges:
        graph.add_edge(source, target, kind=str(rng.choice(["work", "family"])))
    for node, own in graph.nodes(data=True):
        cities = [
            graph.nodes[each]["city"] for each, _, kind in graph.in_edges(node, "kind") if kind == "work"
        ]
        own["label"] = "green" if "Chur" in cities else "blue" if own["age"] > 50 else "red"
    return graphchef.load(graph, edge_type="kind")


@pytest.mark.parametrize("seed", range(4))
def test_the_teacher_does_not_hide_an_exact_rule_about_one_relation(seed):
    graphs = few_people(seed)
    assert accuracy(refined(graphs, effort=0.5), graphs) >= 0.98


@pytest.mark.parametrize("rule", [three_red_neighbours, some_blue_with_two_red_neighbours])
def test_shuffled_labels_give_an_empty_recipe_that_says_so(rule):
    graphs = planted(rule, 0)
    with pytest.warns(graphchef.GraphChefWarning, match="found nothing"):
        recipe = refined(graphs.with_labels(np.random.default_rng(0).permutation(graphs.y)), effort=0.3)
    assert recipe.decisions == 0


def test_shuffled_labels_that_the_dish_has_learnt_by_heart_still_give_nothing(real_data):
    graphs = graphchef.load(real_data / "MUTAG" / "MUTAG.zip")
    chef = graphchef.GraphChefClassifier(layers=2, states=10, effort=0.3, random_state=0)
    with pytest.warns(graphchef.GraphChefWarning, match="found nothing") as caught:
        chef.fit(graphs, np.random.default_rng(0).permutation(graphs.y))
    assert (chef.recipe_.decisions, len(caught)) == (0, 1)


def test_a_seed_reproduces_and_another_differs():
    graphs = planted(some_blue_with_two_red_neighbours, 0, noise=0.2)
    first, again, other = (to_json(refined(graphs, effort=0.03, seed=seed)) for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("most", [3, 5])
def test_no_level_has_more_than_the_most_decisions(most):
    graphs = planted(next_to_a_blue_with_three_red_neighbours, 0)
    with warnings.catch_warnings(action="error"):
        recipe = refined(graphs, effort=0.05, max_decisions=most)
    assert max(recipe.level(n).decisions for n in range(len(recipe.levels))) <= most
    assert recipe.decisions > 0


def test_a_toy_dataset_keeps_its_flawless_recipe_with_a_warning():
    graphs = graphchef.load([nx.path_graph(3), nx.path_graph(4)] * 3).with_labels(["short", "long"] * 3)
    graphs = replace(graphs, columns=(Column("flag", np.resize([0.0, 0, 1, 0, 0, 0, 0], 21)),))
    with pytest.warns(graphchef.GraphChefWarning, match="too few"):
        assert accuracy(refined(graphs[:4], effort=0.02), graphs) == 1


def test_the_levels_are_a_front_that_holds_the_delivered_recipe():
    graphs = graphchef.load("ba-shapes")
    recipe = refined(graphs, effort=0.1)
    levels = [recipe.level(number) for number in range(len(recipe.levels))]
    assert len(levels) >= 4
    assert recipe in levels
    for larger, smaller in pairwise(levels):
        assert larger.decisions > smaller.decisions
        assert larger == recipe or accuracy(larger, graphs) > accuracy(smaller, graphs)
    validation = graphs[graphchef.Split.random(graphs, test=0).validation]
    assert [each.validation_accuracy for each in recipe.levels] == [
        pytest.approx(accuracy(level, validation)) for level in levels
    ]


@pytest.mark.parametrize("inside", ["rewrite", "keep", "undo"])
def test_ctrl_c_keeps_the_best_recipe_so_far(inside, monkeypatch):
    from graphchef.fit.evaluator import Evaluator

    graphs, calls, real = planted(three_red_neighbours, 0), iter(range(400)), getattr(Evaluator, inside)

    def interrupted(*arguments):
        real(*arguments)
        if next(calls, None) is None:
            monkeypatch.undo()
            raise KeyboardInterrupt

    monkeypatch.setattr(Evaluator, inside, interrupted)
    with pytest.warns(graphchef.GraphChefWarning, match="interrupted"):
        recipe = refined(graphs, effort=0.05)
    assert accuracy(recipe, graphs) > max(graphs.class_counts) / len(graphs)


def test_ctrl_c_at_once_keeps_the_recipe_that_was_given(monkeypatch):
    graphs = chains()
    pruned = (
        graphchef.GraphChefClassifier(layers=1, states=6, refine=False, random_state=0).fit(graphs).recipe_
    )

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Draft, "edit", interrupt)
    with pytest.warns(graphchef.GraphChefWarning, match="interrupted"):
        assert accuracy(graphchef.refine(pruned, graphs), graphs) == 1


def test_a_rare_class_keeps_its_rule():
    """Of the chains with the pattern only 40% are active, so plain accuracy would ignore it."""
    recipe = refined(chains(n=800, share=0.25, noise=0.6), effort=0.1)
    assert accuracy(recipe, chains(seed=1)) == 1


def test_a_few_telling_features_are_found_among_many():
    def dataset(seed):
        rng = np.random.default_rng(seed)
        words = rng.random((300, 900)) < 0.2
        graphs = random_graphs(np.random.default_rng(0), "node", 900).with_labels(words[7] | words[210])
        return replace(graphs, columns=tuple(Column(f"w{n}", each * 1.0) for n, each in enumerate(words)))

    recipe = refined(dataset(0), effort=0.05)
    assert (accuracy(recipe, dataset(1)), recipe.decisions) == (1, 3)


@pytest.mark.filterwarnings("ignore:The training data had")
def test_tox21_is_never_always_inactive(real_data):
    graphs = graphchef.load(real_data / "Tox21" / "tox21.csv", target="NR-AhR")
    split = graphchef.Split.random(graphs, test=0.2)
    scores = graphchef.score(
        refined(graphs[np.append(split.train, split.validation)], effort=0.1), graphs[split.test]
    )
    assert scores.balanced_accuracy > 0.65
    assert scores.roc_auc > 0.78


def test_mistakes_are_refused(refused):
    graphs = chains()
    with refused("effort must be a number from 0 to 100"):
        refined(graphs, effort=-1)
    with refused("max_decisions must be a whole number"):
        refined(graphs, max_decisions=2.5)
    with refused("Only refinement can hold"):
        graphchef.GraphChefClassifier(refine=False, max_decisions=5).fit(graphs)
