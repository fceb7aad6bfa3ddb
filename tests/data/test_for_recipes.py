"""New data without named columns, read the way that a recipe's training data was."""

import warnings

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.data import Data

import graphchef
from graphchef.data.encoding import Encoding, Feature, Relation
from graphchef.errors import GraphChefError, GraphChefWarning
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, FeatureAtMost, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf

pytestmark = pytest.mark.filterwarnings("error::graphchef.errors.GraphChefWarning")


def marking(test=None):
    """State 0 for the nodes that pass, or for all."""
    tree = Decision(test, StateLeaf(0, 1), StateLeaf(1, 1)) if test else StateLeaf(0, 2)
    return Layer(tree, (None, None))


def recipe_for(graphs, *tests):
    """Answers the second class where a node passes the last test, and else the first."""
    layers = tuple(map(marking, tests or [None]))
    count = Count("graph" if graphs.task == "graph" else "self", len(layers) - 1, frozenset({0}))
    decoder = Decision(CountAtLeast(count, 1), ClassLeaf((0, 1), 1), ClassLeaf((1, 0), 1))
    encoding = Encoding.fit(graphs)
    return Recipe(graphs.task, graphs.classes, (1.0, 1.0), encoding, layers, decoder, name=graphs.name)


def star(outward, inward, y=0):
    edges = torch.tensor([[0, 0, 1, 2], [1, 2, 0, 0]])
    types = torch.tensor([outward] * 2 + [inward] * 2)
    return Data(edge_index=edges, edge_type=types, y=torch.tensor([y]), num_nodes=3)


TWO_OUT = CountAtLeast(Count("neighbours", 0, frozenset({0}), Relation("out", "1")), 2)


def test_a_reverse_of_another_type_is_no_reverse():
    assert graphchef.load([star(0, 1)]).directed
    assert not graphchef.load([star(0, 0), star(1, 1)]).directed


def test_a_directed_recipe_predicts_each_graph_alike_in_any_batch(tmp_path):
    stars = [star(0, 1, 0), star(1, 0, 1), star(1, 1, 1), star(0, 0, 0)]
    recipe = recipe_for(graphchef.load(stars, directed=True, edge_type="edge_type"), None, TWO_OUT)
    assert recipe.predict(stars).tolist() == [0, 1, 1, 0]
    assert [recipe.predict([each])[0] for each in stars] == [0, 1, 1, 0]
    assert [recipe.predict(graphchef.load([each]))[0] for each in stars] == [0, 1, 1, 0]
    np.savez(tmp_path / "one.npz", edge_index=stars[0].edge_index, edge_type=stars[0].edge_type)
    assert recipe.predict(tmp_path / "one.npz").tolist() == [0]


def test_a_recipe_settles_a_mix_of_directed_and_undirected_networks():
    out = CountAtLeast(Count("neighbours", 0, frozenset({0}), Relation("out")), 2)
    inward, outward = nx.DiGraph([(1, 0), (2, 0)], y=0), nx.DiGraph([(0, 1), (0, 2)], y=1)
    recipe = recipe_for(graphchef.load([inward, outward]), None, out)
    assert recipe.predict([inward, outward, nx.star_graph(2)]).tolist() == [0, 1, 1]


def test_a_guessed_direction_comes_from_the_training_graphs_and_a_given_one_holds():
    one_way = Data(edge_index=torch.tensor([[0], [1]]), edge_type=torch.tensor([0]), y=torch.tensor([1]))
    graphs = [star(0, 0), star(0, 1), one_way]
    guessed, typed = graphchef.load(graphs), graphchef.load(graphs, edge_type="edge_type")
    assert [Encoding.fit(guessed[:n]).directed for n in (1, 2, 3)] == [False, False, True]
    assert [Encoding.fit(typed[:n]).directed for n in (1, 2, 3)] == [False, True, True]
    assert Encoding.fit(graphchef.load(graphs, directed=True)[:1]).directed


def test_a_recipe_remembers_that_edges_were_said_to_be_undirected(tmp_path, write_tu, toy_texts, refused):
    folder = write_tu(tmp_path / "tu", A=toy_texts["A"].removesuffix("7, 6\n"), edge_labels=None)
    recipe_for(graphchef.load(folder, directed=False)).save(tmp_path / "recipe.json")
    assert len(Recipe.load(tmp_path / "recipe.json").predict(folder)) == 3
    with refused("seems cut short"):
        recipe_for(graphchef.load(write_tu(tmp_path / "whole"))).predict(folder)


@pytest.mark.parametrize("name", ["NEW", "MUTAG"])
@pytest.mark.parametrize("positive", [None, "mutagen"])
def test_new_codes_of_a_known_dataset(tmp_path, write_tu, refused, name, positive):
    known = graphchef.load(write_tu(tmp_path / "old", "MUTAG"), positive=positive)
    recipe = recipe_for(known, FeatureIn("atom", frozenset({"O"})))
    expected = [known.classes[has_oxygen] for has_oxygen in (1, 0, 1)]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The codes in NEW|The codes in MUTAG")
        assert recipe.predict(write_tu(tmp_path / "a", name, graph_labels="0\n0\n0\n")).tolist() == expected
        odd = write_tu(tmp_path / "b", name, node_labels="0\n2\n0\n1\n99\n2\n2\n")
        with pytest.warns(GraphChefWarning, match="no 'atom' of '99'"):
            graphs = recipe.fitting(odd)
    assert recipe.predictions_of(recipe.fire(graphs)).tolist() == expected
    assert graphs.y.tolist() == ["mutagen", "non-mutagen", "mutagen"]
    with refused("needs the node features 'atom'"):
        recipe.predict(write_tu(tmp_path / "c", name, node_labels="0\n20\n21\n22\n23\n24\n25\n"))


@pytest.mark.parametrize("y", [[0.37], [[1.0, 0.0, 1.0]], [0, 1, 0], [0, 1]])
def test_predicting_passes_over_labels_that_scoring_refuses(y):
    recipe = recipe_for(graphchef.load([star(0, 0, 0), star(0, 0, 1)]))
    new = [star(0, 0).update({"y": torch.tensor(y)}) for _ in range(2)]
    assert recipe.predict(new).tolist() == [1, 1]
    with pytest.raises(GraphChefError):
        graphchef.score(recipe, new)
    with pytest.raises(GraphChefError, match="class"):
        recipe.fitting(new).check_target()


def test_predicting_passes_over_the_labels_of_files_and_networks(tmp_path, write_tu, refused):
    recipe = recipe_for(graphchef.load(write_tu(tmp_path / "old")))
    new = write_tu(tmp_path / "new", graph_labels="0.5\n1.5\n2\n")
    assert len(recipe.predict(new)) == 3
    with refused("holds 0.5"):
        recipe.fitting(new).check_target()
    recipe = recipe_for(graphchef.load([nx.Graph([(0, 1)], y=y) for y in (0, 1)]))
    assert len(recipe.predict([nx.Graph([(0, 1)], y=0.5), nx.Graph([(0, 1)], y=[0, 1])])) == 2


@pytest.mark.parametrize("feature", ["label", "y"])
def test_a_feature_of_a_network_is_not_taken_for_its_class(feature, refused):
    club = nx.karate_club_graph()
    nx.set_node_attributes(club, {node: node % 2 for node in club}, feature)
    graphs = graphchef.load(club, target="club")
    recipe = recipe_for(graphs, FeatureAtMost(feature, 0.5))
    expected = ["Officer", "Mr. Hi"] * 17
    assert recipe.predict(club).tolist() == expected
    assert recipe.fitting(club).y.tolist() == [club.nodes[node]["club"] for node in club]
    for node in club:
        del club.nodes[node]["club"]
    assert recipe.predict(club).tolist() == expected
    with refused("no attribute 'club', the recipe's target"):
        recipe.fitting(club).check_target()
    with refused(f"needs the node features '{feature}'"):
        recipe.predict(graphchef.load(club))


def path(y=0, everywhere=None, **first):
    network = nx.Graph([(0, 1), (1, 2)], y=y)
    for node in network:
        network.nodes[node].update({key: value[node] for key, value in (everywhere or {}).items()})
    network.nodes[0].update(first)
    return network


@pytest.mark.parametrize(
    ("value", "test"), [(1.5, FeatureAtMost("mark", 2)), ("a", FeatureIn("mark", frozenset("a")))]
)
@pytest.mark.parametrize("new", [path(), path(mark=None)])
def test_an_attribute_that_a_new_network_lacks_is_missing(value, test, new):
    graphs = graphchef.load([path(0), path(1, mark=value)])
    assert recipe_for(graphs).predict([new]).tolist() == [1]
    recipe = recipe_for(graphs, test)
    assert recipe.predict([new, path(mark=value)]).tolist() == [0, 1]
    with pytest.warns(GraphChefWarning, match="No node .* has 'mark'"):
        assert recipe.predict([new]).tolist() == [0]


def test_networks_that_plainly_do_not_fit_are_refused(refused):
    full = {"atom": "CNO", "pos": [(0, 1), (2, 3), (4, 5)]}
    recipe = recipe_for(graphchef.load([path(0, full), path(1, full, charge=1.0)]))
    assert len(recipe.predict([path(0, full)])) == 1
    for other in ({}, {"age": [1, 2, 3]}, full | {"pos": [(0,), (1,), (2,)]}, full | {"atom": [6, 7, 8]}):
        with refused("The recipe needs"):
            recipe.predict([path(0, other)])


@pytest.mark.parametrize(("ages", "words"), [([30, 50, 70], "60?"), ([30, None, 70], "60 or missing?")])
def test_words_mention_gaps_only_if_training_had_them_and_new_ones_are_warned_of(tmp_path, ages, words):
    graphs = graphchef.load([path(0, {"age": ages}), path(1, {"age": ages})])
    recipe_for(graphs, FeatureAtMost("age", 60, if_missing=True)).save(tmp_path / "recipe.json")
    recipe = Recipe.load(tmp_path / "recipe.json")
    assert recipe.encoding.features == (Feature("age", "numeric", complete=None not in ages),)
    assert f"age is at most {words}" in str(recipe)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert recipe.predict([path(0, {"age": [70, None, 80]})]).tolist() == [1]
    assert ["had no missing 'age'" in str(each.message) for each in caught] == [True] * (None not in ages)


@pytest.mark.parametrize("number", [1.5, 0.0, "0", None])
def test_a_level_is_a_whole_number(number, refused):
    with refused("There is no level"):
        recipe_for(graphchef.load([path(0), path(1)])).level(number)
