"""Colours, signs and the examples of states."""

import base64
import itertools
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb

import graphchef
import twins
from documents import chain_recipe, one_rule_a_class, recipe_of, squeezed, text_in
from graphchef.data.encoding import Encoding
from graphchef.recipe.tests import Count, CountAtLeast, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf
from graphchef.report.chemistry import GROUPS, group_members, molecules_of
from graphchef.report.palette import FILLS, GREY, palettes
from graphchef.report.signs import signs_of
from graphchef.report.specimens import Specimens
from graphchef.report.wording import Wording, plain
from planted import chains
from randomised import random_graphs, random_recipe

SIGHTS = {  # Machado, Oliveira and Fernandes (2009), on linear RGB
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def molecules(smiles, labels=None):
    table = pd.DataFrame({"smiles": smiles, "class": labels or ["safe", "toxic"] * (len(smiles) // 2)})
    return graphchef.load(table, target="class")


@pytest.mark.parametrize("sight", SIGHTS)
def test_the_fills_stay_apart_for_colour_blind_readers_and_take_black_text(sight):
    rgb = np.array([*map(to_rgb, (*FILLS, GREY, "white"))])
    linear = np.clip(((rgb + 0.055) / 1.055) ** 2.4 @ np.transpose(SIGHTS[sight]), 0, 1)
    x, y, z = np.cbrt(linear @ TO_XYZ.T / TO_XYZ.sum(axis=1)).T
    lab = np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(lab, 2)) > 9
    assert (y.min() ** 3 + 0.05) / 0.05 > 7  # WCAG's strictest contrast


def test_a_state_keeps_its_colour_in_a_level_that_numbers_it_differently():
    recipe = chain_recipe()
    encoder = Decision(FeatureIn("atom", frozenset("O")), StateLeaf(0, 9), StateLeaf(1, 45))
    only_oxygen = replace(
        recipe, layers=(replace(recipe.layers[0], tree=encoder),), decoder=ClassLeaf((1, 1), 2)
    )
    whole, small = palettes([recipe, only_oxygen])
    assert small[0, 0] == whole[0, 1] != whole[0, 0]
    assert len(set(whole.values()) - {GREY}) == 3


EXAMPLES = {  # for each group, a molecule and the positions of the atoms in it
    "nitro group": ("CC[N+](=O)[O-]", [2, 3, 4]),
    "nitroso group": ("CN(C)N=O", [3, 4]),
    "azo or azide group": ("CN=NCN", [1, 2]),
    "nitrile": ("NCC#N", [2, 3]),
    "aromatic amine": ("NCc1ccccc1N", [8]),
    "aliphatic amine": ("NCC(=O)Nc1ccccc1N", [0]),
    "amide": ("NCC(=O)N", [2, 3, 4]),
    "β-lactam": ("O=C1CCN1C(=O)C", [0, 1, 2, 3, 4]),
    "epoxide or aziridine": ("COCC1CO1", [3, 4, 5]),
    "carboxylic acid": ("COC(=O)CC(=O)O", [5, 6, 7]),
    "ester": ("COC(=O)CC(=O)O", [1, 2, 3]),
    "ketone or aldehyde": ("CC(=O)CC(=O)O", [1, 2]),
    "phenol": ("OCc1ccccc1O", [8]),
    "alcohol": ("OCc1c(O)cccc1C(=O)O", [0]),
    "ether": ("COCC(=O)OC", [1]),
    "aliphatic halide": ("ClCc1ccccc1Br", [0]),
    "aromatic halide": ("ClCc1ccccc1Br", [8]),
    "fluorine": ("FCCl", [0]),
    "sulfonyl group": ("CSCS(=O)(=O)C", [3, 4, 5]),
    "sulfide or thiol": ("CSCS(=O)(=O)C", [1]),
    "phosphorus group": ("CP(C)(C)=O", [1, 4]),
    "fused aromatic rings": ("c1ccc2ccccc2c1-c1ccccc1", [3, 8]),
    "aromatic nitrogen": ("Nc1ccncc1", [4]),
    "benzene ring": ("c1ccccc1C1CCCCC1", [0, 1, 2, 3, 4, 5]),
    "alkene": ("C=CC=O", [0, 1]),
    "saturated carbon": ("CC(=O)c1ccccc1", [0]),
    "quaternary carbon": ("CC(C)(C)C(C)(C)O", [1]),
}


def test_each_group_is_found_where_it_is_and_not_in_its_lookalikes():
    assert set(EXAMPLES) == set(GROUPS)
    for name, (smiles, atoms) in EXAMPLES.items():
        graphs = molecules([smiles, "C"])[0]
        assert np.flatnonzero(group_members(graphs, molecules_of(graphs))[name]).tolist() == atoms, name


def test_groups_are_found_in_graphs_with_hydrogens_and_no_charges(real_data):
    graphs = graphchef.load("Mutagenicity")[:150]
    marked, elements = graphs.truth.nodes.sum(axis=0) > 0, np.array(graphs.columns[0].names(""))
    found = group_members(graphs, molecules_of(graphs))
    # The published ground truth marks every NO2 and NH2.
    assert np.array_equal(found["nitro group"] & (elements == "O"), marked & (elements == "O"))
    assert (found["aromatic amine"] & (elements == "H")).any()
    assert not (found["aromatic amine"] & (elements == "H") & ~marked).any()


def test_page_one_names_the_group_that_the_recipe_counts_and_not_one_that_only_goes_with_it(tmp_path):
    toxic = [f"Cl{'C' * n}[N+](=O)[O-]" for n in range(1, 13)]
    safe = [f"{'C' * n}O" for n in range(1, 13)]
    graphs = molecules([*toxic, *safe, "CCC[N+](=O)[O-]"], ["toxic"] * 12 + ["safe"] * 13)
    recipe = recipe_of()
    encoder = replace(recipe.layers[0].tree, test=FeatureIn("element", frozenset("O")))
    recipe = replace(recipe, encoding=Encoding.fit(graphs), layers=(replace(recipe.layers[0], tree=encoder),))
    graphchef.render(recipe, tmp_path / "r.pdf", data=graphs)
    text = text_in(tmp_path / "r.pdf")
    assert squeezed("Signs of toxic nitro group") in text
    assert squeezed("in 13 molecules 92% of them are of this class without it: 0% effect: +90 points") in text
    assert "halide" not in text


def test_without_a_group_the_sign_is_a_state():
    graphs = chains()
    plain_graphs = replace(
        graphs, columns=(replace(graphs.columns[0], name="kind", categories=("C", "N", "O")),)
    )
    recipe = chain_recipe()
    encoder = recipe.layers[0].tree
    encoder = Decision(
        FeatureIn("kind", frozenset("N")),
        encoder.yes,
        replace(encoder.no, test=FeatureIn("kind", frozenset("O"))),
    )
    recipe = replace(
        recipe,
        encoding=Encoding.fit(plain_graphs),
        layers=(replace(recipe.layers[0], tree=encoder), recipe.layers[1]),
    )
    (sign,), note = signs_of(Specimens(Wording(recipe), plain_graphs), "")
    assert (sign.label, plain(sign.name)) == (0, "N next to O (1a)")
    assert sign.facts[0] == f"in {(graphs.labels == 0).sum()} graphs"
    assert "Nothing speaks for inactive" in note


@pytest.mark.parametrize("seed", range(8))
def test_an_example_of_a_state_is_in_that_state(seed):
    rng = np.random.default_rng(seed)
    recipe = random_recipe(rng, graphs := random_graphs(rng))
    specimens = Specimens(Wording(recipe), graphs)
    for layer, states in enumerate(twins.states(recipe, graphs)):
        for state in set(states):
            found = specimens.of_state(layer, state, 2)
            assert {states[int(re.match(r"node (\d+)", each.caption)[1])] for each in found} == {state}


def test_an_explanation_draws_itself_in_a_notebook():
    shown = graphchef.explain(chain_recipe(), chains(), 3)._repr_html_()
    assert base64.b64decode(re.search('base64,([^"]*)', shown)[1]).count(b"<path") > 20
    assert "Molecule 3 is" in shown


def test_a_class_that_is_only_a_number_is_named_with_its_column():
    graphs = molecules(["CO", "OCO"], [0, 1])
    decoder = Decision(
        CountAtLeast(Count("graph", 0, frozenset({0})), 2), ClassLeaf((0, 1), 1), ClassLeaf((1, 0), 1)
    )
    encoding = replace(recipe_of().encoding, reading=Encoding.fit(graphs).reading)
    assert (
        Wording(replace(recipe_of(decoder=decoder), classes=("0", "1"), encoding=encoding)).class_name(1)
        == "class = 1"
    )


def test_an_atom_of_no_known_element_leaves_the_graphs_molecules():
    graphs = chains()
    values = graphs.columns[0].values.copy()
    values[0] = -1
    graphs = replace(graphs, columns=(replace(graphs.columns[0], values=values),))
    specimens = Specimens(Wording(chain_recipe()), graphs)
    assert molecules_of(graphs)[0].GetAtomWithIdx(0).GetSymbol() == "*"
    assert specimens.around(0, 1).caption == "molecule 0"


def test_without_rdkit_molecules_are_drawn_as_graphs(monkeypatch, tmp_path):
    monkeypatch.setattr("graphchef.report.chemistry.find_spec", lambda name: None)
    graphchef.render(chain_recipe(), tmp_path / "r.pdf", data=chains())
    assert re.search(r"NnexttoO\(1a\).*?atom\d+", text_in(tmp_path / "r.pdf"))


@pytest.mark.parametrize("is_dense", [True, False])
def test_a_crowded_example_has_its_codes_and_the_neighbours_that_its_caption_counts(is_dense):
    recipe, graphs = one_rule_a_class(["a", "b", "c", "d"])
    pairs = [(0, n) for n in range(1, 13)] + [(n, n + 11) for n in range(2, 13)]
    edges = np.array(np.triu_indices(graphs.n_nodes, 1) if is_dense else np.transpose(pairs), np.int32)
    graphs = replace(graphs, edges=edges, n_graphs=1, node_graph=np.zeros(graphs.n_nodes, np.int32))
    drawing, caption, _ = Specimens(Wording(recipe), graphs).around(0, 0, 2)
    assert ", 9 of " in caption
    assert drawing.svg.count("<text") == 10
