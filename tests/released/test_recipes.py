"""The finished recipes in recipes/."""

import re
from pathlib import Path

import pytest
from pypdf import PdfReader

import graphchef

FOLDER = Path(__file__).parents[2] / "recipes"
GENERATED = ("infection", "negative-evidence", "ba-shapes", "tree-cycles", "tree-grid", "ba-2motifs")
PUBLIC = ("MUTAG", "Mutagenicity", "BBBP", "PROTEINS", "IMDB-BINARY", "REDDIT-BINARY", "COLLAB")


def listed(name):
    """The test accuracy and the decisions that the folder's page gives."""
    row = re.search(rf"^\| \[{name}\]\({name}\.pdf\) \| ([\d.]+) \|.*? \| (\d+) \|", page(), re.M)
    return float(row[1]), int(row[2])


def page():
    return (FOLDER / "README.md").read_text("utf-8")


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.json")), ids=lambda file: file.stem)
def test_it_loads_and_agrees_with_its_pdf_and_the_page(file):
    recipe, (accuracy, decisions) = graphchef.Recipe.load(file), listed(file.stem)
    assert recipe.decisions == decisions
    first_page = PdfReader(file.with_suffix(".pdf")).pages[0].extract_text()
    assert re.search(rf"{accuracy:.1%}\s+\S+%\s+\S+%\s+\S+\s+{decisions}\s", first_page)


def test_each_of_the_papers_datasets_has_one():
    assert {file.stem for file in FOLDER.glob("*.json")} == {*GENERATED, *PUBLIC}


@pytest.mark.filterwarnings("ignore::graphchef.errors.GraphChefWarning")
@pytest.mark.parametrize("name", [*GENERATED, *PUBLIC[:-2]])  # the last two are slow to read
def test_it_has_the_listed_test_accuracy(name, request):
    if name in PUBLIC:
        request.getfixturevalue("real_data")
    graphs = graphchef.load(name)
    scores = graphchef.score(
        graphchef.Recipe.load(FOLDER / f"{name}.json"), graphs[graphchef.Split.random(graphs).test]
    )
    assert scores.accuracy == pytest.approx(listed(name)[0], abs=5e-4)
