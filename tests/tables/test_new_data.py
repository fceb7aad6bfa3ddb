"""A recipe reads new files as it read those it was cooked from, whether it loads them or the user does."""

import csv
import gzip
import io
import json

import pytest

import graphchef
from graphchef import GraphChefWarning, Recipe
from graphchef.data.encoding import Encoding, Relation
from graphchef.recipe.recipe import Layer
from graphchef.recipe.tests import Count, CountAtLeast, FeatureAtMost, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf
from graphchef.workflow.predictions import predictions_csv

PEOPLE = "id,grade,member,age,score\n" + "".join(
    f"p{n},{['1', '2', '2b', 'none'][n % 4]},{['yes', 'no', 'maybe'][n % 3]},{20 + n % 9},{n}.5\n"
    for n in range(24)
)
LINKS = "fan,idol,kind\np0,p1,kin\np1,p2,work\n"


def recipe_of(graphs, test, relation=None):
    """The last class is for the nodes that pass `test` or, given a relation, have such a neighbour."""
    states = (None, None)
    layers = [Layer(Decision(test, StateLeaf(1, 1), StateLeaf(0, 1)), states)]
    if relation:
        has_one = CountAtLeast(Count("neighbours", 0, frozenset({1}), relation), 1)
        layers.append(Layer(Decision(has_one, StateLeaf(1, 1), StateLeaf(0, 1)), states))
    passed = CountAtLeast(Count("self", len(layers) - 1, frozenset({1})), 1)
    decoder = Decision(passed, ClassLeaf((0, 1), 1), ClassLeaf((1, 0), 1))
    return Recipe("node", graphs.classes, (1.0, 1.0), Encoding.fit(graphs), tuple(layers), decoder)


@pytest.fixture
def cook(write, tmp_path):
    def cook(test, relation=None, **options):
        options = {"target": "score", "threshold": 10, **options}
        graphs = graphchef.load(write("people.csv", PEOPLE), edges=write("links.csv", LINKS), **options)
        recipe_of(graphs, test, relation).save(tmp_path / "recipe.json")
        return Recipe.load(tmp_path / "recipe.json")

    return cook


@pytest.fixture(params=["by the recipe", "by the user"])
def passing(request, write):
    def passing(recipe, nodes, edges="fan,idol\na,b\n"):
        nodes, edges = write("new.csv", nodes), write("new_links.csv", edges)
        is_hinted = request.param == "by the recipe"
        graphs = recipe.fitting(nodes, edges=edges) if is_hinted else graphchef.load(nodes, edges=edges)
        return graphs.ids[recipe.predict(graphs) == recipe.classes[1]].tolist()

    return passing


@pytest.mark.parametrize(
    ("test", "rows", "expected"),
    [
        (FeatureIn("grade", frozenset({"2"})), "1,yes,20\nb,2,no,21\nc,2.0,no,22", "bc"),
        (FeatureIn("grade", frozenset({"2b"})), "1,yes,20\nb,2b,no,21\nc,none,no,22", "b"),
        (FeatureIn("member", frozenset({"yes"})), "1,YES,20\nb,1,no,21\nc,1,no,22", "a"),
        (FeatureIn("member", frozenset({"yes"})), "1,,20\nb,1,,21\nc,1,,22", ""),
        (FeatureAtMost("age", 0.5, False), "1,yes,0\nb,1,no,1\nc,1,no,", "a"),
        (FeatureAtMost("age", 25, True), "1,yes,\nb,1,no,\nc,1,no,", "abc"),
        (FeatureAtMost("age", 8.5, False), "1,yes,08\nb,1,no,09\nc,1,no,30", "a"),
    ],
    ids=["numeric", "id-like", "boolean", "empty", "zero and one", "empty number", "padded"],
)
def test_a_column_that_looks_different_in_three_rows_is_read_as_known(cook, passing, test, rows, expected):
    assert passing(cook(test), f"ID,Grade,MEMBER,Age\na,{rows}\n") == list(expected)


def test_unseen_categories_in_a_small_file_are_a_warning(cook, passing):
    recipe = cook(FeatureIn("grade", frozenset({"2"})))
    with pytest.warns(GraphChefWarning, match="no 'grade' of '7', '8'"):
        assert passing(recipe, "age,member,grade,id\n20,no,7,a\n20,no,8,b\n") == []


def test_what_does_not_fit_is_refused(cook, passing, refused):
    recipe = cook(FeatureIn("grade", frozenset({"2"})))
    with refused("needs .*'age'"):
        passing(recipe, "id,grade,member\na,1,no\nb,1,no\n")
    with refused("needs 'age' to be a number, but .* has 'old'"):
        passing(recipe, "id,grade,member,age\na,1,no,old\nb,1,no,3\n")


FOUR = "id,grade,member,age\na,1,no,20\nb,1,no,20\nc,2,no,20\nd,1,no,20\n"


@pytest.mark.parametrize(
    "edges", ["fan,idol,kind\nc,a,kin\nb,c,kin\nc,d,work\n", "KIND,IDOL,FAN\nkin,a,c\nkin,c,b\nwork,d,c\n"]
)
def test_direction_and_edge_type_are_remembered(cook, passing, edges):
    test = FeatureIn("grade", frozenset({"2"}))
    assert passing(cook(test, Relation("in", "kin"), directed=True, edge_type="kind"), FOUR, edges) == ["a"]
    assert passing(cook(test, Relation("out"), directed=True), FOUR, edges) == ["b"]
    assert passing(cook(test, Relation(None, "kin"), edge_type="kind"), FOUR, edges) == ["a", "b"]


def test_the_ends_that_the_user_names_win_and_a_wrong_guess_is_refused(cook, write, refused):
    recipe = cook(FeatureIn("grade", frozenset({"2"})), Relation("in"), directed=True)
    nodes = write("new.csv", FOUR)
    graphs = recipe.fitting(nodes, edges=write("e.csv", "fan,idol\na,c\n"), from_column="idol")
    assert graphs.ids[recipe.predict(graphs) == "score > 10"].tolist() == ["a"]
    with refused("edges go from 'fan' to 'idol'"):
        recipe.predict(graphchef.load(nodes, edges=write("e.csv", "from,to,fan,idol\na,b,c,d\n")))


@pytest.mark.filterwarnings("ignore:.*has no edges")
def test_new_nodes_may_have_no_edges(cook, passing):
    recipe = cook(FeatureIn("grade", frozenset({"2"})), directed=True, edge_type="kind")
    assert passing(recipe, FOUR, "fan,idol,kind\n") == ["c"]


def test_selected_and_joined_graphs_keep_their_direction(write):
    nodes = write("n.csv", "graph,id,k\np,a,1\np,b,2\nq,c,1\nq,d,2\n")
    graphs = graphchef.load(nodes, edges=write("e.csv", "from,to\nb,a\nc,d\n"))
    recipe = Recipe("graph", ("x",), (1.0,), Encoding(directed=True), (), ClassLeaf((1,), 1))
    again = recipe.fitting(graphchef.load([graphs[1], graphs[0]]))
    assert again.node_ids[again.edges].T.tolist() == [["c", "d"], ["b", "a"]]


def test_a_direction_that_loading_dropped_is_refused(tmp_path, refused):
    (raw := tmp_path / "cites" / "raw").mkdir(parents=True)
    for name, text in {"edge": "1,0\n", "num-node-list": "2\n", "num-edge-list": "1\n"}.items():
        (raw / f"{name}.csv.gz").write_bytes(gzip.compress(text.encode()))
    recipe = Recipe("node", ("x",), (1.0,), Encoding(directed=True), (), ClassLeaf((1,), 1))
    assert recipe.fitting(raw.parent).edges.tolist() == [[1], [0]]
    with refused("loaded without their direction"):
        recipe.fitting(graphchef.load(raw.parent))


def test_target_and_threshold_are_remembered_for_scoring(cook, write):
    recipe = cook(FeatureIn("grade", frozenset({"2"})))
    nodes = write(
        "new.csv", "SCORE,id,grade,member,age\n>50,a,2,no,1\n3,b,1,no,1\n12,c,1,no,1\ntbd,d,1,no,1\n"
    )
    graphs = recipe.fitting(nodes, edges=write("e.csv", "a,b\n"))
    assert graphs.y.tolist() == ["score > 10", "score <= 10", "score > 10", None]


def test_one_against_the_rest_holds_where_only_two_classes_occur(cook, write):
    recipe = cook(FeatureIn("grade", frozenset({"2"})), target="member", threshold=None, positive="yes")
    nodes = write("new.csv", "id,grade,member,age,score\na,2,yes,1,1\nb,1,no,1,1\n")
    edges = write("e.csv", "a,b\n")
    for graphs in (recipe.fitting(nodes, edges=edges), graphchef.load(nodes, edges=edges, target="member")):
        assert graphchef.score(recipe, graphs).accuracy == 1


def test_a_wrongly_guessed_target_is_not_scored(cook, write, refused):
    graphs = graphchef.load(write("new.csv", FOUR), edges=write("e.csv", "a,b\n"))
    assert graphs.classes == ("1", "2")
    with refused("no labels|recipe's target is 'score'"):
        graphchef.score(cook(FeatureIn("grade", frozenset({"2"}))), graphs)


def test_the_file_holds_how_the_data_was_read(cook, tmp_path, refused):
    cook(FeatureIn("grade", frozenset({"2"})))
    document = json.loads((tmp_path / "recipe.json").read_text())
    assert document["encoding"]["reading"] == {
        "format": "nodes",
        "from_column": "fan",
        "id_column": "id",
        "target": "score",
        "threshold": "10.0",
        "to_column": "idol",
    }
    for reading, message in [([], "an object"), ({"target": 1}, "a string"), ({"decimal": ";"}, "decimal")]:
        document["encoding"]["reading"] = reading
        (tmp_path / "recipe.json").write_text(json.dumps(document))
        with refused(message):
            Recipe.load(tmp_path / "recipe.json")


def test_predictions_keep_every_row_and_hold_no_formula(cook, write):
    recipe = cook(FeatureIn("grade", frozenset({"2"})))
    nodes = write("new.csv", "id,grade,member,age\n=A1,2,no,1\n,1,no,1\n-1,1,no,1\n")
    graphs = recipe.fitting(nodes, edges=write("e.csv", "fan,idol\n"))
    rows = list(csv.DictReader(io.StringIO(predictions_csv(recipe, graphs))))
    assert [(row["id"], row["prediction"], row["reason"]) for row in rows] == [
        ("'=A1", "score > 10", ""),
        ("", "", "its 'id' is empty"),
        ("-1", "score <= 10", ""),
    ]


def test_an_edge_table_without_the_recipes_edge_type_is_named(cook, write, refused):
    recipe = cook(FeatureAtMost("age", 24), edge_type="kind")
    with refused("by the column 'kind', but bare.csv has 'fan', 'idol'"):
        recipe.fitting(write("new.csv", PEOPLE), edges=write("bare.csv", "fan,idol\np0,p1\n"))
