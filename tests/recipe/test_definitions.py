import numpy as np
import pytest

import graphchef
import twins
from english import Reader
from graphchef.recipe.names import code_of, state_names
from graphchef.recipe.words import describe
from planted import chains
from randomised import random_graphs, random_recipe


def check_words(recipe, graphs):
    reader = Reader(graphs).read(describe(recipe, trees=False))
    paths = twins.interpret(recipe, graphs)
    for number, layer in enumerate(recipe.layers):
        states = [twins.at(layer.tree, path).state for path in paths[number]]
        for state in set(states) if number or (recipe.encoding.features and paths[0][0]) else ():
            assert reader.codes[code_of(number, state)] == {n for n, own in enumerate(states) if own == state}
    fired, predicted = recipe.fire(graphs), recipe.predict(graphs)
    assert sorted(reader.rules) == list(range(1, len(recipe.rules) + 1))
    for number, (name, instances) in reader.rules.items():
        assert instances == set(np.flatnonzero(fired == number - 1).tolist())
        assert {str(predicted[each]) for each in instances} <= {name}


@pytest.mark.parametrize("seed", range(90))
def test_the_printed_definitions_and_rules_give_the_recipes_own_states_and_classes(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, instances=40)
    check_words(random_recipe(rng, graphs, height=3 + seed % 3), graphs)


@pytest.fixture(scope="module")
def cooked():
    return (
        graphchef.GraphChefClassifier(layers=1, states=6, refine=False, random_state=0).fit(chains()).recipe_
    )


def test_so_do_those_of_a_cooked_recipe_on_new_data(cooked):
    check_words(cooked, chains(seed=1))


def test_names_are_saved_and_change_no_prediction(cooked, tmp_path):
    cooked.renamed({"1a": "my motif", state_names(cooked)[0][0]: "first"}).save(tmp_path / "recipe.json")
    named = graphchef.Recipe.load(tmp_path / "recipe.json")
    assert (state_names(named)[1][0], state_names(named)[0][0]) == ("my motif", "first")
    assert named.level(0) == named
    assert named.renamed({"my motif": None, "first": ""}) == cooked
    check_words(named, chains(seed=1))


@pytest.mark.parametrize("seed", range(10))
def test_another_level_gets_a_name_only_for_the_same_nodes(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, instances=60)
    pruned = graphchef.prune(random_recipe(rng, graphs, height=4), graphs, criterion="training")
    codes = [code_of(n, s) for n, layer in enumerate(pruned.layers) for s in range(len(layer.states))]
    named = pruned.renamed({code: f"my{code}" for code in codes})
    members = Reader(graphs).read(describe(named, trees=False)).members
    for number in range(len(named.levels)):
        level = Reader(graphs).read(describe(named.level(number), trees=False)).members
        assert all(level[name] == members[name] for name in level.keys() & members.keys() if name[:2] == "my")


def test_an_unknown_state_is_refused_with_the_nearest(cooked, refused):
    with refused("no state '1z'. The nearest are '1"):
        cooked.renamed({"1z": "mine"})
    with refused("must be text"):
        cooked.renamed({"1a": 5})
    with refused("Two states would be called 'mine'"):
        cooked.renamed({"0a": "mine", "1a": "mine"})
    with refused("is a state's code"):
        cooked.renamed({"0a": "1a"})


def test_a_state_of_another_level_can_be_named(cooked):
    level = next(n for n in range(10) if cooked.level(n).layers != cooked.layers)
    assert state_names(cooked.renamed({"0a": "mine"}, level=level).level(level))[0][0] == "mine"
