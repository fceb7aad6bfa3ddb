import copy
import json
import re
import subprocess
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from graphchef.data.encoding import Encoding, Feature, Relation
from graphchef.errors import GraphChefError
from graphchef.recipe.checking import check_recipe
from graphchef.recipe.reading import from_json, read_recipe
from graphchef.recipe.recipe import Layer, Level, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureAtMost, FeatureIn
from graphchef.recipe.tree import MAX_DEPTH, ClassLeaf, Decision, StateLeaf
from graphchef.recipe.writing import RECIPE_FILE, to_json, write_recipe
from randomised import random_graphs, random_recipe

# Files like this one are in users' hands: whatever else changes, it must go on loading as RECIPE.
VERSION_1 = """\
{
  "format": "graphchef-recipe",
  "version": 1,
  "name": "分子",
  "task": "graph",
  "classes": ["safe", "toxic"],
  "class_weights": [1.0, 2.5],
  "encoding": {
    "features": [
      {"name": "atom", "kind": "categorical", "categories": ["C", "N", "O"]},
      {"name": "mass", "kind": "numeric"}
    ],
    "directed": true,
    "edge_types": {"name": "bond", "kind": "categorical", "categories": ["single", "double"]},
    "unnamed_columns": 0
  },
  "layers": [
    {
      "states": ["light", null, null],
      "tree": [
        {"test": {"kind": "feature_in", "feature": "atom", "categories": ["N", "O"]}, \
"yes": 1, "no": 4, "cover": 9},
        {"test": {"kind": "feature_at_most", "feature": "mass", "threshold": 0.1, "if_missing": true}, \
"yes": 2, "no": 3, "cover": 5},
        {"state": 0, "cover": 2},
        {"state": 1, "cover": 3},
        {"state": 1, "cover": 4}
      ]
    },
    {
      "states": [null, null],
      "tree": [
        {"test": {"kind": "count_exceeds", "count": {"scope": "neighbours", "layer": 0, "states": [0, 2], \
"relation": {"direction": "in", "edge_type": "double"}}, \
"other": {"scope": "self", "layer": 0, "states": []}}, "yes": 1, "no": 2, "cover": 9},
        {"state": 0, "cover": 1},
        {"state": 1, "cover": 8}
      ]
    }
  ],
  "decoder": [
    {"test": {"kind": "count_at_least", "count": {"scope": "graph", "layer": 1, "states": [0]}, "least": 2}, \
"yes": 1, "no": 2, "cover": 3},
    {"counts": [2, 1], "cover": 0},
    {"counts": [2, 1], "cover": 3}
  ],
  "levels": [
    {
      "training_accuracy": 0.75,
      "validation_accuracy": 0.5,
      "layers": [
        {
          "states": [null],
          "tree": [
            {"state": 0, "cover": 9}
          ]
        }
      ],
      "decoder": [
        {"counts": [2, 1], "cover": 3}
      ]
    }
  ]
}
"""
LIGHT = Decision(FeatureAtMost("mass", 0.1, True), StateLeaf(0, 2), StateLeaf(1, 3))
DELTA = CountExceeds(
    Count("neighbours", 0, frozenset({0, 2}), Relation("in", "double")), Count("self", 0, frozenset())
)
RECIPE = Recipe(
    name="分子",
    task="graph",
    classes=("safe", "toxic"),
    class_weights=(1.0, 2.5),
    encoding=Encoding(
        (Feature("atom", "categorical", ("C", "N", "O")), Feature("mass", "numeric")),
        directed=True,
        edge_types=Feature("bond", "categorical", ("single", "double")),
    ),
    layers=(
        Layer(Decision(FeatureIn("atom", frozenset("ON")), LIGHT, StateLeaf(1, 4)), ("light", None, None)),
        Layer(Decision(DELTA, StateLeaf(0, 1), StateLeaf(1, 8)), (None, None)),
    ),
    decoder=Decision(
        CountAtLeast(Count("graph", 1, frozenset({0})), 2), ClassLeaf((2, 1), 0), ClassLeaf((2, 1), 3)
    ),
    levels=(Level((Layer(StateLeaf(0, 9), (None,)),), ClassLeaf((2, 1), 3), 0.75, 0.5),),
)
GONE = object()


def changed(document, path, value):
    document = holder = copy.deepcopy(document)
    for step in path[:-1]:
        holder = holder[step]
    if value is GONE:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return document


def edited(place, value):
    path = [int(step) if step.isdigit() else step for step in re.findall(r"\w+", place)]
    return json.dumps(changed(json.loads(VERSION_1), path, value))


def refusal(read, source):
    with pytest.raises(GraphChefError) as caught:
        read(source)
    assert str(caught.value).isprintable()
    return str(caught.value)


def chain(depth):
    tree = StateLeaf(0, 1)
    for step in range(depth):
        tree = Decision(FeatureAtMost("mass", step), tree, StateLeaf(1, 1))
    return replace(RECIPE, layers=(Layer(tree, (None,) * 3), RECIPE.layers[1]))


def test_version_1_is_frozen():
    assert from_json(VERSION_1) == RECIPE
    assert to_json(RECIPE) == VERSION_1


@pytest.mark.parametrize("seed", range(40))
def test_saving_and_loading_changes_nothing(seed, tmp_path):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng)
    recipe, smaller = random_recipe(rng, graphs), random_recipe(rng, graphs, height=1)
    level = Level(smaller.layers, smaller.decoder, rng.random(), rng.random())
    recipe = replace(recipe, levels=(level,), class_weights=tuple(rng.random(len(recipe.classes))))
    recipe.save(tmp_path / "r.json")
    loaded = Recipe.load(tmp_path / "r.json")
    assert (loaded, loaded.name) == (recipe, recipe.name)
    assert loaded.predict(graphs).tolist() == recipe.predict(graphs).tolist()


@pytest.mark.parametrize("name", ['a"\\', "\x1b[2J\x9b\x7f", "a\nb\u2028\x85", "caf\udce9", "🧪", ""])
def test_any_name_survives_and_stays_on_its_line(name, tmp_path):
    write_recipe(replace(RECIPE, name=name), tmp_path / "r.json")
    lines = (tmp_path / "r.json").read_text("utf-8").splitlines()
    assert read_recipe(tmp_path / "r.json").name == name
    assert len(lines) == len(VERSION_1.splitlines())
    assert all(line.isprintable() for line in lines)


def test_numpy_numbers_are_written_as_numbers():
    test = CountAtLeast(Count("graph", np.int64(1), frozenset({np.int32(0)})), np.int64(2))
    counts = tuple(np.array([2, 1]))
    decoder = Decision(test, ClassLeaf(counts, np.int64(0)), ClassLeaf(counts, np.int64(3)))
    assert to_json(replace(RECIPE, decoder=decoder, class_weights=tuple(np.float32([1, 2.5])))) == VERSION_1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"])
def test_a_file_saved_by_an_editor_reads_the_same(encoding, tmp_path):
    (tmp_path / "r.json").write_bytes(VERSION_1.replace("\n", "\r\n").encode(encoding))
    assert to_json(read_recipe(tmp_path / "r.json")) == VERSION_1


def test_notes_at_the_top_level_are_passed_over():
    assert from_json(edited("comment", {"by": "me"})) == RECIPE


def test_nodes_may_come_in_any_order_and_errors_use_the_files_indices():
    root, yes, no = json.loads(VERSION_1)["layers"][1]["tree"]
    root = {**root, "yes": 2, "no": 1}
    assert from_json(edited("layers[1].tree", [root, no, yes])) == RECIPE
    message = refusal(from_json, edited("layers[1].tree", [root, no, {**yes, "state": 5}]))
    assert "layers[1].tree[2].state is 5" in message


ENCODER_TEST, LAYER_TEST = "layers[0].tree[0].test", "layers[1].tree[0].test"
FAULTS = [
    ("version", 0, "1 or more"),
    ("version", True, "is true, but should be an integer"),
    ("task", "edge", '"graph" or "node"'),
    ("name", 3, "a string"),
    ("classes", ["safe", "safe"], '"safe" twice'),
    ("classes", [], "names of the classes"),
    ("class_weights", [1], "2 numbers"),
    ("class_weights[1]", 0, "above 0"),
    ("class_weights[1]", float("nan"), "is NaN"),
    ("class_weights[1]", 10**400, "too large"),
    ("encoding.directed", 1, "true or false"),
    ("encoding.features", [{"name": "x", "kind": "numeric"}] * 2, '"x" twice'),
    ("encoding.features[0].categories", ["N", "O", "N"], '"N" twice'),
    ("encoding.features[1].kind", "text", '"text"'),
    ("encoding.edge_types", {"name": "bond", "kind": "numeric"}, '"categorical"'),
    ("encoding.unnamed_columns", -1, "from 0"),
    ("layers", [], "the encoder"),
    ("layers[0].states[0]", 1, "a string or null"),
    ("layers[0].tree", [], "at least one node"),
    ("layers[0].tree[1].yes", 0, "cycle"),
    ("layers[0].tree[1].yes", 1, "cycle"),
    ("layers[0].tree[1].no", 4, "node 0 leads to already"),
    ("layers[0].tree[1].no", 2, "node 1 leads to already"),
    ("layers[0].tree[1].no", 5, "last is 4"),
    ("layers[0].tree[1].no", -1, "last is 4"),
    ("layers[0].tree[1].no", GONE, "is missing"),
    ("layers[0].tree[1].cover", 6, "branches' covers, 5"),
    ("layers[0].tree[1].test.threshold", float("inf"), "a finite number"),
    ("layers[0].tree[1].test.threshold", "0.1", "a number"),
    ("layers[0].tree[1].test.feature", "atom", "numeric or boolean"),
    ("layers[0].tree[2].state", 3, "from 0 to 2"),
    ("layers[0].tree[2].state", 1.0, "an integer"),
    ("layers[0].tree[2]", {"counts": [1, 1], "cover": 2}, "should have a state"),
    ("layers[0].tree[2]", {"cover": 2}, "needs one"),
    (f"{ENCODER_TEST}.kind", "feature_near", "count_exceeds"),
    (f"{ENCODER_TEST}.feature", "colour", "'atom', 'mass'"),
    (f"{ENCODER_TEST}.feature", "mass", "a categorical feature"),
    (f"{ENCODER_TEST}.categories", ["N", "\x1bS"], r'"\u001bS"'),
    (ENCODER_TEST, json.loads(VERSION_1)["decoder"][0]["test"], "only ask about features"),
    (LAYER_TEST, {"kind": "feature_in", "feature": "atom", "categories": []}, "only the encoder"),
    (f"{LAYER_TEST}.count.scope", "graph", '"self" or "neighbours"'),
    (f"{LAYER_TEST}.other.layer", 1, "sees: 0"),
    (f"{LAYER_TEST}.count.states", [0, 3], "is 3"),
    (f"{LAYER_TEST}.count.relation", {"direction": "in", "edge_type": "triple"}, '"triple"'),
    (f"{LAYER_TEST}.count.relation", {"direction": None, "edge_type": "double"}, "the encoding's"),
    (f"{LAYER_TEST}.other.relation", {"direction": "in", "edge_type": "double"}, "left out"),
    ("decoder[0].test.count.scope", "self", '"graph"'),
    ("decoder[0].test.count.layer", 2, "from 0 to 1"),
    ("decoder[0].test.least", 2**31, "2,147,483,647"),
    ("decoder[0].test.least", 10**30, "a smaller integer"),
    ("decoder[1]", {"state": 0, "cover": 0}, "should have counts"),
    ("decoder[1].counts", [0, 0], "above 0"),
    ("decoder[1].counts", [3, -1], "is -1"),
    ("decoder[1].counts", [3], "one per class"),
    ("decoder[2]", {"counts": [5, 1], "cover": 3}, "sum of its counts, 6"),
    ("levels", GONE, "is missing"),
    ("levels[0].validation_accuracy", 1.5, "from 0 to 1"),
    ("levels[0].layers[0].tree[0].state", 1, "is 1"),
    ("levels[0].layers[0].tree[0].cover", -1, "is -1"),
]


@pytest.mark.parametrize(("place", "value", "said"), FAULTS, ids=[place for place, *_ in FAULTS])
def test_a_fault_is_named_with_its_file_and_place(place, value, said, tmp_path):
    (tmp_path / "r.json").write_text(edited(place, value))
    message = refusal(read_recipe, tmp_path / "r.json")
    assert str(tmp_path / "r.json") in message
    assert place in message
    assert said in message


@pytest.mark.parametrize(
    "place", ["encoding", "layers[0]", "decoder[0]", "decoder[0].test", "decoder[0].test.count", "levels[0]"]
)
def test_an_unknown_key_is_never_ignored(place):
    assert f'{place} has the key "negate"' in refusal(from_json, edited(f"{place}.negate", True))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "empty"),
        (b"PK\x03\x04\xff\x00" * 2000, "binary"),
        (b"id,smiles\n1,CCO\n", 'begins with "id,smiles'),
        (b"[1, 2]", "a JSON object"),
        (b'{"layers": 3}', '"format" is missing'),
        (b'{"format": "other"}', '"format" is "other"'),
        (b'{"format": "graphchef-recipe", "version": 2, "trees": 1}', "Upgrade graphchef"),
        (b'{"format": "graphchef-recipe",\n "version": 1,, }', "line 2, column 15"),
        (b'{"a": ' + b"[" * 200_000, "nested"),
        (VERSION_1.encode().replace("分子".encode(), b"caf\xe9"), "UTF-8"),
        (
            VERSION_1.replace('"least": 2', '"least": 2, "least": 3').encode(),
            'test has the key "least" twice',
        ),
        (VERSION_1.replace('"least": 2', '"least": ' + "9" * 9000).encode(), "decoder[0].test.least"),
        (edited("decoder[0]", {"counts": [1, 1], "cover": 2}).encode(), "decoder[1] is unreachable"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_recipe_says_what_it_is(content, said, tmp_path):
    (tmp_path / "r.json").write_bytes(content)
    assert said in refusal(read_recipe, tmp_path / "r.json")


def test_a_file_cut_anywhere_is_called_truncated(tmp_path):
    content = VERSION_1.encode().rstrip()
    for length in [*range(1, 120), *range(120, len(content), 7)]:
        (tmp_path / "r.json").write_bytes(content[:length])
        assert "it is truncated" in refusal(read_recipe, tmp_path / "r.json")


def test_a_run_folder_gives_its_recipe_or_says_how_to_finish(tmp_path):
    assert "No such file" in refusal(read_recipe, tmp_path / "absent\n.json")
    assert f"has no {RECIPE_FILE}" in refusal(read_recipe, tmp_path)
    (tmp_path / "settings.json").write_text("{}")
    assert re.search("not finished.*graphchef distill.*graphchef prune", refusal(read_recipe, tmp_path))
    write_recipe(RECIPE, tmp_path / RECIPE_FILE)
    assert read_recipe(tmp_path) == RECIPE


def test_the_deepest_tree_loads_and_prints_and_a_deeper_one_is_refused():
    deepest = from_json(to_json(chain(MAX_DEPTH)))
    assert deepest == chain(MAX_DEPTH)
    assert len(re.findall(r"mass is at most.*\?", str(deepest))) == MAX_DEPTH
    assert f"{MAX_DEPTH + 1} decisions deep" in refusal(check_recipe, chain(MAX_DEPTH + 1))

    test = json.loads(VERSION_1)["layers"][0]["tree"][0]["test"]
    leaf = {"state": 0, "cover": 0}
    pairs = ([{"test": test, "yes": n + 1, "no": n + 2, "cover": 0}, leaf] for n in range(0, 6000, 2))
    nodes = [*(node for pair in pairs for node in pair), leaf]
    assert "3,000 decisions deep" in refusal(from_json, edited("layers[0].tree", nodes))


def test_a_recipe_that_could_not_be_read_back_is_not_written(tmp_path):
    broken = replace(RECIPE, decoder=ClassLeaf((0, 0)))
    assert "decoder[0].counts" in refusal(broken.save, tmp_path / "r.json")
    assert not list(tmp_path.iterdir())


def paths_in(value, path=()):
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for step, member in members:
        yield (*path, step), member
        yield from paths_in(member, (*path, step))


@pytest.mark.parametrize("seed", range(10))
def test_any_one_mutation_is_refused_or_gives_a_working_recipe(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, instances=8)
    text = to_json(random_recipe(rng, graphs, height=2))
    document = json.loads(text)
    paths, members = zip(*paths_in(document), strict=True)
    odd = [GONE, None, True, -1, 0, 1, 2, -(2**31), 2**53, 10**40, 0.5, 1e308, float("nan"), "", "x", [], {}]

    def mutant():
        if rng.random() < 0.25:
            at = rng.integers(len(text))
            return text[:at] + rng.choice([*'019-.e",:[]{}\\', ""]) + text[at + 1 :]
        values = odd if rng.random() < 0.6 else members
        return json.dumps(
            changed(document, paths[rng.integers(len(paths))], values[rng.integers(len(values))])
        )

    def outcome(text):
        try:
            recipe = from_json(text)
            assert from_json(to_json(recipe)) == recipe
            assert f"rule {len(recipe.rules)}:" in str(recipe)
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                assert np.allclose(recipe.predict_proba(graphs).sum(axis=1), 1)
                assert len(recipe.predict(graphs)) == len(graphs)
        except GraphChefError as error:
            return "refused" if str(error).isprintable() else str(error)
        return "worked"

    assert {outcome(mutant()) for _ in range(200)} == {"refused", "worked"}


def test_the_documented_example_loads_and_prints_as_documented():
    docs = Path(__file__).parents[2] / "docs"
    example = re.search(r"```json\n(.*?)```", (docs / "recipe-format.md").read_text("utf-8"), re.DOTALL)[1]
    assert to_json(from_json(example)) == example
    assert str(from_json(example)) in (docs / "reading-a-recipe.md").read_text("utf-8")


def test_reading_and_printing_import_nothing_heavy(tmp_path):
    write_recipe(RECIPE, tmp_path / "r.json")
    script = (
        "import sys, graphchef.workflow.rendering; from graphchef.recipe.reading import read_recipe;"
        "str(read_recipe(sys.argv[1])); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, tmp_path / "r.json"], text=True).split()
    assert not {"torch", "sklearn", "numba", "pandas", "matplotlib", "typst", "pygraphviz"} & set(modules)
