import re
import sys
from dataclasses import replace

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
    "has at least 2 O neighbours": CountAtLeast(around(0, layer=0), 2),
    "has at least 1 ('N or S' or 'C etc. (0c)') neighbour": CountAtLeast(around(1, 2, layer=0), 1),
    "has degree at least 46": CountAtLeast(around(0, 1, 2), 46),
    "has in-degree at least 1": CountAtLeast(around(0, 1, 2, relation=Relation("in")), 1),
    "has at least 2 incoming A neighbours (bond: double)": CountAtLeast(around(0, relation=DOUBLE_IN), 2),
    "is A or Z": CountAtLeast(own(0, 2), 1),
    "the molecule has at least 3 B atoms": CountAtLeast(pooled(1), 3),
    "the molecule has at least 1,000 atoms": CountAtLeast(pooled(0, 1, 2, 3), 1000),
    "has more A than B neighbours": CountExceeds(around(0), around(1)),
    "has more incoming A neighbours (bond: double) than outgoing neighbours (bond: single)": CountExceeds(
        around(0, relation=DOUBLE_IN), around(0, 1, 2, relation=SINGLE_OUT)
    ),
    "the molecule has more A than O atoms": CountExceeds(pooled(0), pooled(0, layer=0)),
    "never": CountAtLeast(around(3), 1),
    "always": CountAtLeast(around(0), 0),
}


@pytest.mark.parametrize("phrase", PHRASES)
def test_a_test_reads_as_plain_english(phrase):
    assert question(RECIPE.renamed({"1a": "A", "1b": "B", "1c": "Z"}), PHRASES[phrase]) == phrase


def test_a_whole_recipe():
    assert describe(RECIPE).splitlines() == [
        "Recipe for molecules: graph classification, 1 layer, 5 decisions  [counts from the training data]",
        "",
        "Encoder: an atom's first state",
        "  atom is O?  [1,003 atoms]",
        "  ├ yes → O  [1 atom]",
        "  └ no: atom is N or S?  [1,002 atoms]",
        "    ├ yes → N or S  [2 atoms]",
        "    └ no → C etc. (0c)  [1,000 atoms]",
        "  States",
        "    O (0a): atom is O  [1 atom]",
        "    'N or S' (0b): atom is N or S  [2 atoms]",
        "    'C etc. (0c)': otherwise, that is, atom is not (N, O or S)  [1,000 atoms]",
        "",
        "Layer 1: an atom's next state",
        "  has at least 2 O neighbours?  [1,003 atoms]",
        "  ├ yes → with at least 2 O  [1 atom]",
        "  └ no: is O?  [1,002 atoms]",
        "    ├ yes → O with at most 1 O  [2 atoms]",
        "    └ no → other (1c)  [1,000 atoms]",
        "  States",
        "    'with at least 2 O' (1a): has at least 2 O neighbours  [1 atom]",
        "    'O with at most 1 O' (1b): is O and has at most 1 O neighbour  [2 atoms]",
        "    'other (1c)': otherwise  [1,000 atoms]",
        "",
        "Decoder: the molecule's class",
        "  the molecule has at least 1 'with at least 2 O' atom?  [1,005 molecules]",
        "  ├ yes → rule 1: toxic  [1,000 molecules, >99% right]",
        "  └ no → rule 2: safe  [5 molecules, 60% right]",
        "",
        "Rules for safe",
        "  rule 2: the molecule has no 'with at least 2 O' atoms  [5 molecules, 60% right]",
        "",
        "Rules for toxic",
        "  rule 1: the molecule has at least 1 'with at least 2 O' atom  [1,000 molecules, >99% right]",
    ]


def stacked(*layers):
    return replace(RECIPE, layers=(chain(atom("O"), atom("N")), *layers))


def test_names_build_on_the_layer_before():
    terminal_o = Decision(CountAtLeast(own(0, layer=0), 1), StateLeaf(0, 5), StateLeaf(1, 5))
    first = Decision(CountAtLeast(around(0, 1, 2, layer=0), 2), StateLeaf(1, 5), terminal_o)
    first = Decision(CountAtLeast(own(1, layer=0), 1), StateLeaf(2, 5), first)
    nitro = Decision(CountAtLeast(around(0), 2), StateLeaf(0, 1), StateLeaf(1, 5))
    second = Decision(CountAtLeast(own(2), 1), nitro, StateLeaf(1, 5))
    recipe = stacked(Layer(first, (None,) * 3), Layer(second, (None,) * 2))
    assert names_of(recipe)[3:7] == ["terminal O", "other (1b)", "N (1c)", "N with at least 2 terminal O"]
    assert state_name(recipe.renamed({"terminal O": "oxo"}), 2, 0) == "N with at least 2 oxo"


def test_bounds_on_the_degree_are_merged():
    text = describe(stacked(chain(*(CountAtLeast(around(0, 1, 2, layer=0), k) for k in (46, 5, 4, 2)))))
    for line in (
        "'hub (46 or more neighbours)' (1a): has degree at least 46  ",
        "'degree 5-45' (1b): has degree 5 to 45  ",
        "'degree 4' (1c): has degree 4  ",
        "terminal (1e): otherwise, that is, has degree at most 1  ",
        "the molecule has at least 1 hub atom",
    ):
        assert line in text


def test_two_neighbours_in_a_name_are_both_the_nodes_own():
    by_o, by_n = (CountAtLeast(around(state, layer=0), 1) for state in (0, 1))
    tree = Decision(by_o, Decision(by_n, StateLeaf(0, 1), StateLeaf(1, 9)), StateLeaf(1, 9))
    assert state_name(stacked(Layer(tree, (None, None))), 1, 0) == "next to O and next to N"


def test_a_condition_that_changes_nothing_is_left_out():
    """The tree asks about O first, but an atom next to N is 1a whatever the answer."""
    by_n = CountAtLeast(around(1, layer=0), 1)
    branches = (Decision(by_n, StateLeaf(0, 1), StateLeaf(state, 9)) for state in (1, 2))
    recipe = stacked(Layer(Decision(CountAtLeast(own(0, layer=0), 1), *branches), (None,) * 3))
    assert "'next to N' (1a): has at least 1 N neighbour  [2 atoms]" in describe(recipe)


def test_weights_are_explained_and_decide_the_class_shown():
    lines = describe(replace(RECIPE, class_weights=(1.0, 2.0))).splitlines()
    assert "1 for safe, 2 for toxic" in lines[1]
    assert "  └ no → rule 2: toxic  [5 molecules, 40% right]" in lines
    assert lines[lines.index("Rules for safe") + 1] == "  none"


def test_a_rule_that_nothing_reaches_claims_no_share():
    assert describe(replace(RECIPE, decoder=ClassLeaf((1, 3), 0))).endswith("rule 1: always  [no molecules]")


def test_without_features_there_is_no_encoder_to_show_and_a_count_is_the_degree():
    text = describe(with_encoder(chain()))
    assert "Encoder" not in text
    assert "has degree at least 2?" in text


@pytest.mark.parametrize(
    ("if_missing", "asked"), [(True, "is aromatic?"), (False, "is aromatic (or that is missing)?")]
)
def test_a_boolean_is_asked_the_positive_way_round(if_missing, asked):
    lines = describe(with_encoder(chain(FeatureAtMost("aromatic", 0.5, if_missing)))).splitlines()
    yes, no = ("aromatic", "other (0a)") if if_missing else ("aromatic (0b)", "non-aromatic")
    assert lines[3:6] == [
        f"  {asked}  [1,001 atoms]",
        f"  ├ yes → {yes}  [1,000 atoms]",
        f"  └ no → {no}  [1 atom]",
    ]


@pytest.mark.parametrize(
    ("tests", "categories", "names"),
    [
        ([atom("N", "O"), atom("O", "S")], "NOS", ["N or O", "S", "other (0c)"]),
        (
            [atom("O"), FeatureAtMost("mass", 3), atom("N")],
            "NO",
            ["O", "non-O, mass ≤ 3", "N, mass > 3 (0c)"],
        ),
        ([atom(*"CNOS")], "CNOS", ["C etc. (0a)", "other (0b)"]),
        ([atom("1", "2"), atom("1a")], ["1", "2", "1a"], ["atom 1 or 2", "atom 1a", "other (0c)"]),
        ([atom("n" * 80)], ["n" * 80], ["mixed (0a)", "other (0b)"]),
    ],
)
def test_an_encoder_state_has_its_code_in_its_name_unless_that_says_it_all(tests, categories, names):
    assert names_of(with_encoder(chain(*tests), tuple(categories)))[: len(names)] == names


def test_users_names_are_used_and_kept_apart():
    layer = replace(RECIPE.layers[1], states=("nitro", "O", "1d", None))
    names = names_of(replace(RECIPE, layers=(RECIPE.layers[0], layer)))
    assert names == ["O (0a)", "N or S", "C etc. (0c)", "nitro", "O", "1d (1c)", "1d"]


def test_automatic_names_stay_distinct_with_many_states_and_layers():
    names = names_of(replace(RECIPE, layers=(Layer(StateLeaf(0), (None,) * 30),) * 12))
    assert len(set(names)) == 360


def test_names_cannot_act_on_a_terminal():
    name = "\x1b[2J\r\n\x9b\u202e\udc80"
    recipe = replace(with_encoder(chain(atom(name)), (name,)), name=name, classes=(name, "Жук 分子"))
    lines = describe(replace(recipe, class_weights=(1.0, 2.0))).split("\n")
    assert printable(name) == r"\x1b[2J\r\n\x9b\u202e\udc80"
    assert all(line.isprintable() for line in lines)
    assert "Жук 分子" in lines[-3]


@pytest.mark.parametrize("seed", range(20))
def test_the_printed_rule_is_the_one_that_predicts(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng)
    recipe = replace(random_recipe(rng, graphs), class_weights=tuple(rng.random(len(graphs.classes))))
    printed = dict(re.findall(r"→ rule (\d+): (\w+)", str(recipe)))
    assert [printed[str(rule + 1)] for rule in recipe.apply(graphs)] == recipe.predict(graphs).tolist()
    assert str(recipe).count("?") == recipe.decisions
