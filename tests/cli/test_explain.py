import csv
import io
import json

import networkx as nx
import pandas as pd
import pytest
from matplotlib.image import imread
from pypdf import PdfReader

import graphchef
from documents import text_in
from graphchef.data.encoding import Encoding
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf

ODD = ["=1+1", "<b>&amp;", 'a"b\\N', "$x$ #let", "Жук"]


def at_least(scope, layer, least, yes, no):
    return Decision(CountAtLeast(Count(scope, layer, frozenset({0})), least), yes, no)


def words_in(path):
    return " ".join(PdfReader(path).pages[0].extract_text().split())


@pytest.fixture
def molecules(tmp_path):
    """A recipe for "has an atom with two O neighbours", and a table with a bad row."""
    table = pd.DataFrame(
        {"name": ["ethanol", "broken", "nitromethane"], "smiles": ["CCO", "C(", "C[N+](=O)[O-]"]}
    )
    table.to_csv(tmp_path / "new.csv", index=False)
    encoder = Decision(FeatureIn("element", frozenset("O")), StateLeaf(0, 20), StateLeaf(1, 80))
    layer = at_least("neighbours", 0, 2, StateLeaf(0, 8), StateLeaf(1, 92))
    decoder = at_least("graph", 1, 1, ClassLeaf((9, 1), 10), ClassLeaf((0, 5), 5))
    layers = (Layer(encoder, (None, None)), Layer(layer, ("nitro N", None)))
    encoding = Encoding.fit(graphchef.load(table))
    Recipe("graph", ("toxic", "safe"), (1.0, 1.0), encoding, layers, decoder).save(tmp_path / "recipe.json")
    return tmp_path / "recipe.json", tmp_path / "new.csv"


def hub_recipe():
    layers = (
        Layer(StateLeaf(0), (None,)),
        Layer(at_least("neighbours", 0, 3, StateLeaf(0, 1), StateLeaf(1, 9)), (None,) * 2),
    )
    decoder = at_least("self", 1, 1, ClassLeaf((1, 0), 1), ClassLeaf((0, 9), 9))
    return Recipe("node", (ODD[1], "plain"), (1.0, 1.0), Encoding(), layers, decoder)


def test_the_text_goes_from_the_rule_down_to_the_features(command, molecules):
    out = command("explain", *molecules, "--index", 2).out
    assert out.splitlines() == [
        "Molecule nitromethane is toxic",
        "",
        "By rule 1 (in training: 10 molecules, 90% right):",
        "  the molecule has 1 'nitro N' atom (1), and the rule needs at least 1",
        "",
        "Why the states are so:",
        "  atom 1 is 'nitro N': has at least 2 O neighbours  [2 (2, 3)]",
        "  atoms 2, 3 are O: element is O",
        "",
        "Importance for toxic (+) or against it (-):",
        "  atoms: 2 (+0.5), 3 (+0.5)",
        "  edges: 1-2 (+0.5), 1-3 (+0.5)",
        "  features: element (+1)",
    ]
    assert command("explain", *molecules, "--id", "nitromethane").out == out


def test_json_has_the_fixed_keys_and_the_csv_agrees_with_it(command, molecules, tmp_path):
    assert command("explain", *molecules, "--all", "--class", "safe", "-o", tmp_path / "all.csv").out == ""
    rows = list(csv.DictReader(io.StringIO((tmp_path / "all.csv").read_text())))
    assert rows == list(
        csv.DictReader(io.StringIO(command("explain", *molecules, "--all", "--class", "safe").out))
    )
    for index, prediction in ((0, "safe"), (2, "toxic")):
        found = json.loads(command("explain", *molecules, "--index", index, "--class", "safe", "--json").out)
        own = [row for row in rows if row["index"] == str(index) and row["kind"] == "node"]
        assert found["prediction"] == own[0]["prediction"] == prediction
        scores = {node: score for node, score in found["importance"].items() if score}
        assert {row["item"]: float(row["importance"]) for row in own} == pytest.approx(scores, abs=1e-5)
    assert found["trace"]["reasons"][0]["facts"][0]["tallies"][0]["nodes"] == ["2", "3"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--index 3", "no index 3. Choose one from 0 to 2"),
        ("--index -1", "no index -1. Choose one from 0 to 2"),
        ("--index 1", "Row 1 of new was left out"),
        ("--id broken", "Row 1 of new was left out"),
        ("--id Nitromethan", "The nearest are 'nitromethane'"),
        ("--index 0 --class harmless", "Choose from 'toxic', 'safe'"),
        ("--all --class harmless", "Choose from 'toxic', 'safe'"),
        ("", "one of --index, --id and --all"),
        ("--index 0 --all", "one of --index, --id and --all"),
        ("--index 0 -o x.jpg", ".png, .svg, .pdf"),
        ("--all -o new.csv", "the data itself"),
        ("--index 0 -o recipe.json", "is a recipe"),
    ],
)
def test_mistakes_get_one_line(arguments, message, refusal, molecules, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in refusal("explain", *molecules, *arguments.split())


def test_a_molecule_is_drawn_with_its_atoms_highlighted(command, molecules, tmp_path):
    for suffix in ("png", "svg", "pdf"):
        assert command("explain", *molecules, "--index", 2, "-o", tmp_path / f"m.{suffix}").status == 0
    pixels = imread(tmp_path / "m.png")[..., :3]
    is_orange = (abs(pixels - (0.96, 0.52, 0.13)) < 0.02).all(axis=2)
    assert is_orange[:-70].sum() > 1000  # above the legend
    assert "Molecule nitromethane is toxic" in words_in(tmp_path / "m.pdf")
    assert (tmp_path / "m.svg").read_text().startswith("<svg")


def test_a_hub_is_drawn_with_a_few_neighbours_and_a_box_for_the_rest(tmp_path):
    found = graphchef.explain(hub_recipe(), nx.star_graph(3000), id=0)
    found.draw(tmp_path / "hub.pdf")
    assert found.importance[0] == pytest.approx(0.5)
    assert "+2,990 50%" in words_in(tmp_path / "hub.pdf")
    assert len(str(found)) < 1000


def test_users_ids_stay_text(command, tmp_path):
    hub_recipe().save(tmp_path / "recipe.json")
    pd.DataFrame({"from": ODD[0], "to": ODD[1:]}).to_csv(tmp_path / "links.csv", index=False)
    files = tmp_path / "recipe.json", tmp_path / "links.csv"
    assert command("explain", *files, "--id", ODD[0], "-o", tmp_path / "p.pdf").status == 0
    assert all(each in words_in(tmp_path / "p.pdf") for each in ODD)
    rows = list(csv.reader(io.StringIO(command("explain", *files, "--all").out)))
    assert {row[5] for row in rows[1:]} == {"'=1+1", *ODD[1:]}
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_long_ids_stay_apart_in_a_picture(tmp_path):
    names = [f"customer of the north, number {number} in the book" for number in (17, 23, 58, 90)]
    graphchef.explain(hub_recipe(), nx.star_graph(names), 0).draw(tmp_path / "p.pdf")
    assert all(f" {number} " in words_in(tmp_path / "p.pdf").split("rule")[-1] for number in (23, 58, 90))


def test_renaming_is_saved_in_the_run_and_keeps_its_scores(command, refusal, run, data):
    assert command("rename", run, "1a", "-N by O").status == 0
    out = command("show", run, "--no-trees").out
    assert ("N by O" in out, "Test accuracy" in out, "├" in out) == (True, True, False)
    assert "NbyO" in text_in(run / "recipe.pdf")
    assert "N by O" in (run / "recipe.html").read_text("utf-8")
    assert "a new name after each state" in refusal("rename", run, "1a")
    assert "part of its run" in refusal("explain", run, data, "--index", 0, "-o", run / "recipe.pdf")
    assert "recipe-edited-1.json" in command("prune", run).err


def test_python_warns_of_rows_without_a_prediction(molecules):
    with pytest.warns(graphchef.GraphChefWarning, match="The rows '1' are unreadable"):
        assert Recipe.load(molecules[0]).predict(molecules[1]).tolist() == ["safe", "toxic"]
