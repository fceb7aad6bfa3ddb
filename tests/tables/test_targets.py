"""Targets as assays and surveys record them."""

import pandas as pd
import pytest

import graphchef
from graphchef.errors import GraphChefWarning

pytestmark = pytest.mark.filterwarnings("error::graphchef.errors.GraphChefWarning")
VALUES, SIGNS = [10, 100, 5000, 5000, 20000], ["=", ">", "=", "<", ">"]


def load(target, values, others=None, **options):
    smiles = ["C" * (n + 4) for n in range(len(values))]
    frame = pd.DataFrame({"smiles": smiles, **(others or {}), target: values})
    return graphchef.load(frame, target=target, **options)


@pytest.mark.parametrize(
    ("target", "column", "form"),
    [("Standard Value", "Standard Relation", "'{}'"), ("IC50 (nM)", "IC50_qualifier", "{}")],
)
def test_a_bound_whose_sign_has_a_column_of_its_own_is_not_taken_as_exact(target, column, form):
    signs = {column: [form.format(sign) for sign in SIGNS]}
    assert load(target, VALUES, signs, threshold=1000).labels.tolist() == [0, -1, 1, -1, 1]
    assert load(target, VALUES, signs, threshold=1000, ignore=column).labels.tolist() == [0, 0, 1, 1, 1]


def test_signs_that_may_be_another_columns_are_warned_of():
    with pytest.warns(GraphChefWarning, match="The signs in 'relation'.* not applied to 'pIC50'"):
        assert load("pIC50", VALUES, {"relation": SIGNS}, threshold=1000).labels.tolist() == [0, 0, 1, 1, 1]
    load("pChEMBL Value", [8, None, 5.3, None, None], {"Standard Relation": SIGNS}, threshold=6)


def test_one_threshold_for_several_units_is_warned_of():
    load("Standard Value", VALUES, {"Standard Units": ["nM"] * 4 + [""]}, threshold=1000)
    with pytest.warns(GraphChefWarning, match="several units .*'nM', 'ug/mL'"):
        load("Standard Value", VALUES, {"Standard Units": ["nM"] * 4 + ["ug/mL"]}, threshold=1000)


def test_a_threshold_that_divides_nothing_is_named_as_the_cause(refused):
    graphs = load("inhibition", ["10%", "55%", "80%"], threshold=50)
    assert any("50% is --threshold 0.5" in note for note in graphs.notes)
    with refused("only one class.* another --threshold"):
        graphchef.Split.random(graphs)
    with refused("no numbers to compare .*'10 nM'.* without its unit"):
        load("IC50", ["10 nM", "50 nM"], threshold=20)


def test_the_spellings_of_yes_and_no_are_two_classes():
    graphs = load("toxic", ["yes", "Y", "no", "N", "", "TRUE", "no", "yes"])
    assert graphs.y.tolist() == ["yes", "yes", "no", "no", None, "yes", "no", "yes"]


@pytest.mark.parametrize(
    ("values", "warning"),
    [
        ([10, 50, 3, 2000, ">10000", 4, 7], "If they are measurements, give --threshold"),
        ([*range(20, 60)] * 5, "If they are measurements, give --threshold"),
        (["active", "inactive", "ND", "not tested"], "include 'ND', 'not tested'"),
        ([0, 1, "n.t."], "include 'n.t.'"),
    ],
)
def test_classes_that_are_probably_none_are_warned_of(values, warning):
    with pytest.warns(GraphChefWarning, match=warning):
        load("result", values)


@pytest.mark.parametrize("values", [[*range(12)] * 5, ["+", "-", "++"], ["x", "-"], [1, 2, ">2"]])
def test_codes_and_signs_are_classes(values):
    assert len(load("result", values).classes) == len(set(values))
