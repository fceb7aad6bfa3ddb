"""Splits, the positive class and the warning of leaks, as a chemist and an analyst meet them."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

import graphchef

QUICK = ("--layers", 1, "--states", 4, "--epochs", 60)
RINGS = [f"C1{'C' * n}{atom}1" for n in range(1, 8) for atom in "CSO"]


@pytest.fixture
def assay(tmp_path):
    """A molecule is active if it has a nitrogen."""
    heads = {"NC": "active", "NCC": "active", "CC": "inactive", "OCC": "inactive", "ClC": "inactive"}
    rows = [(head + ring, label) for ring in RINGS for head, label in heads.items()]
    table = pd.DataFrame(rows, columns=["smiles", "outcome"])
    table.to_csv(tmp_path / "assay.csv", index=False)
    return tmp_path / "assay.csv", table


def parts_of(run):
    return [row["split"] for row in csv.DictReader((run / "split.csv").read_text().splitlines())]


def test_no_scaffold_is_on_two_sides_and_the_split_can_be_used_again(command, assay, tmp_path):
    (file, table), first, second = assay, tmp_path / "first", tmp_path / "second"
    assert command("train", file, "-o", first, "--split", "scaffold", *QUICK).status == 0
    sides = table.assign(part=parts_of(first)).groupby(table.smiles.map(MurckoScaffoldSmiles)).part
    assert (sides.nunique().max(), set(parts_of(first))) == (1, {"train", "validation", "test"})
    assert (
        command("train", file, "-o", second, "--split", first / "split.csv", "--seed", 9, *QUICK).status == 0
    )
    assert parts_of(second) == parts_of(first)


def test_a_split_column_is_followed(command, refusal, assay, tmp_path):
    file, table = assay
    parts = np.resize(["train", "train", "train", "train", "validation", "test"], len(table))
    table.assign(part=parts).to_csv(file, index=False)
    arguments = ("train", file, "-o", tmp_path / "run", "--split-column", "part", *QUICK)
    assert "--test-share" in refusal(*arguments, "--test-share", 0.2)
    assert command(*arguments).status == 0
    assert parts_of(tmp_path / "run") == parts.tolist()


def test_the_positive_class_gets_its_recall_and_precision(command, assay, tmp_path):
    file, table = assay
    options = ("--positive", "active", "--effort", 0.02, *QUICK)
    assert "recall 1.000, precision 1.000" in command("cook", file, "-o", tmp_path / "run", *options).out
    table.loc[table.smiles.str.contains("Cl"), "outcome"] = "active"
    table.to_csv(file, index=False)
    scores = json.loads(command("score", tmp_path / "run", file, "--json").out)
    assert (scores["recall"], scores["precision"]) == (pytest.approx(2 / 3), 1)


def test_a_column_that_gives_the_label_away_is_named_before_training():
    party = np.resize(["left", "right"], 200)
    people = pd.DataFrame({"id": range(200), "party": party, "badge": np.where(party == "left", "L", "R")})
    graphs = graphchef.load(people, edges=pd.DataFrame({"from": [0], "to": [1]}), target="party")
    with pytest.warns(graphchef.GraphChefWarning, match="'badge'.*--ignore"):
        graphchef.train(graphs, layers=0, states=2, epochs=1)
