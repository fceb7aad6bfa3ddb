import re
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from graphchef.data.encoding import Encoding, Feature, Relation
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureAtMost, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf
from graphchef.recipe.words import describe, printable, question, state_name
from randomised import random_graphs, random_recipe

DOUBLE_IN, SINGLE_OUT = Relation("in", "double"), Relation("out", "single")


def own(*states, layer=1):
    return Count("self", layer, frozenset(states))


def around(*states, layer=1, relation=None):
    return Count("neighbours", layer, frozenset(states), relation or Relation())


def pooled(*states, layer=1):
    return Count("graph", layer, frozenset(states))


def atom(*categories):
    return FeatureIn("atom", frozenset(categories))


def chain(*tests):
    """State n for the first test n that answers yes, and one more state for the rest."""
    tree = StateLeaf(len(tests), 1000)
    for state, test in reversed(list(enumerate(tests))):
        tree = Decision(test, StateLeaf(state, state + 1), tree)
    return Layer(tree, (None,) * (len(tests) + 1))


def with_encoder(encoder, categories=("C", "N", "O", "S", "H")):
    features = (Feature("atom", "categorical", categories), Feature("mass", "numeric"))
    bonds = Feature("bond", "categorical", ("single", "double"))
    layer = chain(CountAtLeast(around(0, layer=0), 2), CountAtLeast(own(0, layer=0), 1))
    return Recipe(
        task="graph",
        classes=("safe", "toxic"),
        class_weights=(1.0, 1.0),
        encoding=Encoding((*features, Feature("aromatic", "boolean")), True, bonds),
        layers=(encoder, replace(layer, states=(None,) * 4)),  # 1d is never given
        decoder=Decision(CountAtLeast(pooled(0), 1), ClassLeaf((1, 999), 1000), ClassLeaf((3, 2), 5)),
        name="molecules",
    )


def names_of(recipe):
    return [
        state_name(recipe, number, state)
        for number, layer in enumerate(recipe.layers)
        for state in range(len(layer.states))
    ]


RECIPE = with_encoder(chain(atom("O"), atom("S", "N")))
PHRASES = {
    "atom is O": atom("O"),
    "atom is C, O or H": atom("H", "O", "C"),
    "mass is at most 12": FeatureAtMost("mass", 12.0),
    "mass is at most 0.30000000000000004 or missing": FeatureAtMost("mass", 0.1 + 0.2, True),
    "mass is not missing": FeatureAtMost("mass", sys.float_info.max),
    "is not aromatic": FeatureAtMost("aromatic", 0.5),
    "is not aromatic (or that is missing)": FeatureAtMost("aromatic", 0.5, True),
    "aromatic is at most 1": FeatureAtMost("aromatic", 1),
    "has at least 2 neighbours in O": CountAtLeast(around(0, layer=0), 2),
    "has at least 1 neighbour in N or S or (other)": CountAtLeast(around(1, 2, layer=0), 1),
    "has at least 46 neighbours": CountAtLeast(around(0, 1, 2), 46),
    "has at least 2 incoming neighbours in 1a (bond: double)": CountAtLeast(around(0, relation=DOUBLE_IN), 2),
    "is in 1a or 1c": CountAtLeast(own(0, 2), 1),
    "the graph has at least 3 nodes in 1b": CountAtLeast(pooled(1), 3),
    "the graph has at least 1,000 nodes": CountAtLeast(pooled(0, 1, 2, 3), 1000),
    "has more neighbours in 1a than in 1b": CountExceeds(around(0), around(1)),
    "has more incoming neighbours in 1a (bond: double) than outgoing neighbours (bond: single)": CountExceeds(
        around(0, relation=DOUBLE_IN), around(0, 1, 2, relation=SINGLE_OUT)
    ),
    "the graph has more nodes in 1a than in O": CountExceeds(pooled(0), pooled(0, layer=0)),
    "is in 1a and is not in O": CountExceeds(own(0), own(0, layer=0)),
    "never": CountAtLeast(around(3), 1),
    "always": CountAtLeast(around(0), 0),
}


@pytest.mark.parametrize("phrase", PHRASES)
def test_a_test_reads_as_plain_english(phrase):
    assert question(RECIPE, PHRASES[phrase]) == phrase


def holds(phrase, state, neighbours):
    """Read a phrase back, knowing only English, for a node in `state` with neighbours in these states."""

    def among(states):
        return sum(states is None or each in states for each in neighbours)

    if " and has " in phrase:
        first, second = phrase.split(" and ")
        return holds(first, state, neighbours) and holds(second, state, neighbours)
    if found := re.fullmatch("(.*), and at least 2 if it is itself in (.*)", phrase):
        return holds(
            found[1].replace("least 1", "least 2") if state in found[2] else found[1], state, neighbours
        )
    if found := re.fullmatch(r"has at least (\d) neighbours?( in .*)?", phrase):
        return among(found[2]) >= int(found[1])
    if found := re.fullmatch("has no neighbours( in .*)?", phrase):
        return among(found[1]) == 0
    if found := re.fullmatch("has more neighbours in (.*) than in (.*)", phrase):
        return among(found[1]) > among(found[2])
    if found := re.fullmatch("is in (.*)", phrase):
        return state in found[1]
    return {"always": True, "never": False}[phrase]


def test_every_phrase_about_counts_is_true_exactly_when_its_test_is():
    names = ["1a", "1b", "1c"]
    sets = [(), (0,), (1,), (3,), (0, 1), (1, 2, 3), (0, 1, 2)]
    counts = [make(*states) for make in (own, around) for states in sets]
    tests = [
        *(CountAtLeast(count, least) for count in counts for least in range(-1, 4)),
        *(CountExceeds(count, other) for count in counts for other in counts),
    ]

    def value(count, state, tally):
        return state in count.states if count.scope == "self" else sum((*tally, 0)[s] for s in count.states)

    for test in tests:
        phrase = question(RECIPE, test)
        for state, tally in product(range(3), product(range(3), repeat=3)):
            least = test.least if isinstance(test, CountAtLeast) else value(test.other, state, tally) + 1
            neighbours = [name for name, times in zip(names, tally, strict=True) for _ in range(times)]
            assert holds(phrase, names[state], neighbours) == (value(test.count, state, tally) >= least), (
                phrase
            )


def test_a_whole_recipe():
    assert describe(RECIPE).splitlines() == [
        "Recipe for molecules: graph classification, 1 layer, 5 decisions  [counts from the training data]",
        "",
        "Encoder: a node's first state",
        "  atom is O?  [1,003 nodes]",
        "  ├ yes → O  [1 node]",
        "  └ no: atom is N or S?  [1,002 nodes]",
        "    ├ yes → N or S  [2 nodes]",
        "    └ no → (other)  [1,000 nodes]",
        "",
        "Layer 1: a node's next state",
        "  has at least 2 neighbours in O?  [1,003 nodes]",
        "  ├ yes → 1a  [1 node]",
        "  └ no: is in O?  [1,002 nodes]",
        "    ├ yes → 1b  [2 nodes]",
        "    └ no → 1c  [1,000 nodes]",
        "",
        "Decoder: the graph's class",
        "  the graph has at least 1 node in 1a?  [1,005 graphs]",
        "  ├ yes → rule 1: toxic  [1,000 graphs, >99% right]",
        "  └ no → rule 2: safe  [5 graphs, 60% right]",
    ]


def test_weights_are_explained_and_decide_the_class_shown():
    lines = describe(replace(RECIPE, class_weights=(1.0, 2.0))).splitlines()
    assert "safe 1, toxic 2" in lines[1]
    assert lines[-1].endswith("rule 2: toxic  [5 graphs, 40% right]")


def test_a_rule_that_nothing_reaches_claims_no_share():
    assert describe(replace(RECIPE, decoder=ClassLeaf((1, 3), 0))).endswith(
        "\n  → rule 1: toxic  [no graphs]"
    )


def test_without_features_there_is_no_encoder_to_show_and_a_count_is_the_degree():
    text = describe(with_encoder(chain()))
    assert "Encoder" not in text
    assert "has at least 2 neighbours?" in text


@pytest.mark.parametrize(
    ("if_missing", "asked"), [(True, "is aromatic?"), (False, "is aromatic (or that is missing)?")]
)
def test_a_boolean_is_asked_the_positive_way_round(if_missing, asked):
    lines = describe(with_encoder(chain(FeatureAtMost("aromatic", 0.5, if_missing)))).splitlines()
    assert lines[3:6] == [f"  {asked}  [1,001 nodes]", "  ├ yes → 0b  [1,000 nodes]", "  └ no → 0a  [1 node]"]


@pytest.mark.parametrize(
    ("tests", "categories", "names"),
    [
        ([atom("N", "O"), atom("O", "S")], "NOS", ["N or O", "S", "(other)"]),
        ([atom("O"), FeatureAtMost("mass", 3), atom("N")], "NO", ["O", "0b", "0c", "0d"]),
        ([FeatureAtMost("mass", 3), atom("N")], "NO", ["0a", "0b", "0c"]),
        ([atom(*"CNOS")], "CNOS", ["0a", "0b"]),
        ([atom("1", "2"), atom("1a")], ["1", "2", "1a"], ["atom 1 or 2", "atom 1a", "(other)"]),
        ([atom("N", "O"), atom("N or O")], ["N", "O", "N or O"], ["N or O", '"N or O"', "(other)"]),
        ([atom("n" * 80)], ["n" * 80], ["0a", "0b"]),
    ],
)
def test_an_encoder_state_is_named_by_categories_only_if_it_is_exactly_those(tests, categories, names):
    assert names_of(with_encoder(chain(*tests), tuple(categories)))[: len(names)] == names


def test_users_names_are_used_and_kept_apart():
    layer = replace(RECIPE.layers[1], states=("nitro", "O", "1d", None))
    names = names_of(replace(RECIPE, layers=(RECIPE.layers[0], layer)))
    assert names == ["0a", "N or S", "(other)", "nitro", "O (1b)", "1d (1c)", "1d"]


def test_automatic_names_stay_distinct_with_many_states_and_layers():
    names = names_of(replace(RECIPE, layers=(Layer(StateLeaf(0), (None,) * 30),) * 12))
    assert len(set(names)) == 360
    assert max(map(len, names)) == 4


def test_names_cannot_act_on_a_terminal():
    name = "\x1b[2J\r\n\x9b\u202e\udc80"
    recipe = replace(with_encoder(chain(atom(name)), (name,)), name=name, classes=(name, "Жук 分子"))
    lines = describe(replace(recipe, class_weights=(1.0, 2.0))).split("\n")
    assert printable(name) == r"\x1b[2J\r\n\x9b\u202e\udc80"
    assert all(line.isprintable() for line in lines)
    assert "Жук 分子" in lines[-1]


@pytest.mark.parametrize("seed", range(20))
def test_the_printed_rule_is_the_one_that_predicts(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng)
    recipe = replace(random_recipe(rng, graphs), class_weights=tuple(rng.random(len(graphs.classes))))
    printed = dict(re.findall(r"rule (\d+): (\w+)", str(recipe)))
    assert [printed[str(rule + 1)] for rule in recipe.apply(graphs)] == recipe.predict(graphs).tolist()
    assert str(recipe).count("?") == recipe.decisions
