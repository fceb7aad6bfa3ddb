"""Molecules from tables, .smi and SDF."""

import gzip
import shutil
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem, rdBase
from rdkit.Chem import AllChem

from graphchef import Split
from graphchef.data.loading import load
from graphchef.data.molecules.recognising import is_smiles
from graphchef.data.molecules.scaffolds import by_scaffold
from graphchef.data.options import Options
from graphchef.data.readers.molecules import structure_column
from graphchef.data.splits import folds_of
from graphchef.data.tables.table import Table

PIECES = [
    "C",
    "CC",
    "N",
    "O",
    "C(=O)",
    "c1ccccc1",
    "c1ccncc1",
    "C1CC1",
    "C(F)",
    "C#C",
    "C(=N)",
    "[C@H](Cl)",
    "S",
]
ENDS = ["", "", ".[Na+]", "C(=O)[O-]", "[N+](=O)[O-]", "*", "[2H]", ".Cl", "[Se]C"]


def random_smiles(rng, n):
    return ["".join(rng.choice(PIECES, rng.integers(1, 6))) + rng.choice(ENDS) for _ in range(n)]


@pytest.fixture
def read(tmp_path):
    def write_and_load(text, name="set.csv", **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return load(tmp_path / name, **options)

    return write_and_load


def of(*smiles, **columns):
    return load(pd.DataFrame({"smiles": smiles, **columns}))


def sdf_record(smiles, title="", hydrogens=False, v3000=False, **properties):
    molecule = Chem.MolFromSmiles(smiles, sanitize=False)
    if hydrogens:
        molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
        AllChem.Compute2DCoords(molecule)
    molecule.SetProp("_Name", title)
    block = Chem.MolToMolBlock(molecule, forceV3000=v3000, kekulize=hydrogens)
    return block + "".join(f">  <{key}>  (1) \n{value}\n\n" for key, value in properties.items()) + "$$$$\n"


def test_atoms_and_bonds_of_a_salt(content):
    found = content(of("N#Cc1cc[nH]c1C(=O)[O-].[Na+]"))
    assert found["columns"] == {
        "element": ["N", "C", "C", "C", "C", "N", "C", "C", "O", "O", "Na"],
        "aromatic": [0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0],
        "in a ring": [0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0],
        "number of hydrogens": [0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0],
        "charge": ["neutral"] * 9 + ["negative", "positive"],
    }
    assert dict(zip(found["edges"], found["edge_columns"]["bond"], strict=True)) == {
        **dict.fromkeys([(1, 2), (6, 7), (7, 9)], "single"),
        **dict.fromkeys([(2, 3), (3, 4), (4, 5), (5, 6), (2, 6)], "aromatic"),
        (0, 1): "triple",
        (7, 8): "double",
    }


@pytest.mark.parametrize(
    ("smiles", "elements", "hydrogens"),
    [
        ("[Og]", ["Og"], [0]),
        ("*C", ["*", "C"], [0, 3]),
        ("[H+]", ["H"], [0]),
        ("[H][H]", ["H", "H"], [0, 0]),
        ("[2H]OC([H])([H])[H]", ["O", "C"], [1, 3]),
        ("N->[Pt]", ["N", "Pt"], [3, 0]),
        ("C* |$;_R1$|", ["C", "*"], [3, 0]),
    ],
)
def test_unusual_molecules(content, smiles, elements, hydrogens):
    columns = content(of(smiles))["columns"]
    assert (columns["element"], columns["number of hydrogens"]) == (elements, hydrogens)


def test_bad_rows_are_left_out_with_their_reason_and_rdkit_stays_quiet(capfd):
    bad = {
        "C1CC": "unclosed ring",
        "": "empty",
        "CC O": "a space or line break at position 3",
        "CC\nO": "line break",
        "CCé": r"character '\xe9'",
        "CN(C)(C)(C)C": "Explicit valence for atom # 1 N, 5",
        "c1cccc1": "kekulize",
        "CCX": "syntax error near position 3",
        "C" * 5_001: "more than 5,000 atoms",
    }
    graphs = of("CCO", *bad, "N", name=[f"m{row}" for row in range(11)], label=["a"] * 10 + ["b"])
    assert (graphs.rows.tolist(), graphs.ids.tolist(), graphs.y.tolist()) == (
        [0, 10],
        ["m0", "m10"],
        ["a", "b"],
    )
    assert [(each.row, each.id, each.text) for each in graphs.left_out] == [
        (row, f"m{row}", text) for row, text in enumerate(bad, 1)
    ]
    for each in graphs.left_out:
        assert bad[each.text] in each.reason
    assert capfd.readouterr().err == ""


def test_a_file_of_only_bad_rows_is_refused(read, refused):
    with refused("No molecule could be read; on line 2 of set.csv, unclosed ring"):
        read("smiles,y\nC1CC,0\nC2CC,1\n")


@pytest.mark.parametrize(
    "cells",
    [
        ["C1", "C2", "C11", "C22", "C001"],
        ["CO", "NO", "CN", "IN", "NC"],
        ["BBB", "CCC", "BB", "B", "CC"],
        ["Bob", "Nico", "Con", "Cocoon", "Isis"],
        ["no", "no", "OFF", "ON", "N"],
        ["C2H6O", "C6H6", "CO2", "CH4", "NO2"],
        ["CCNO", "CCND1", "TP53", "SOCS1", "FOS"],
        ["C (1)", "B (2)", "F", "C+", "B-"],
    ],
)
def test_names_and_codes_are_not_taken_for_smiles(cells):
    table = Table.of("t", {"code": cells, "n": range(5)})
    assert structure_column(table, Options()) is None
    with_molecules = Table.of("t", {"code": cells, "x": ["CCO", "c1ccccc1", "O", "oops", ""]})
    assert structure_column(with_molecules, Options()) == "x"


def test_two_columns_of_smiles_need_a_choice(refused):
    frame = pd.DataFrame({"educt": ["CCO", "CC=O"], "product": ["CC=O", "CC(=O)O"]})
    with refused("SMILES in 'educt', 'product'. Choose one with --smiles"):
        load(frame)
    assert load(frame, smiles="Product").smiles.tolist() == ["CC=O", "CC(=O)O"]
    assert load(frame.rename(columns={"educt": "SMILES"})).smiles.tolist() == ["CCO", "CC=O"]


@given(
    st.lists(
        st.sampled_from([*"CCCNOcn()12=#.*/", "Cl", "[NH4+]", "[13C@@H]", "%10", "H", "[se]"]), max_size=9
    )
)
def test_whatever_rdkit_reads_is_spelt_like_a_smiles(tokens):
    with rdBase.BlockLogs():
        is_molecule = bool(tokens) and Chem.MolFromSmiles("".join(tokens)) is not None
    assert is_smiles("".join(tokens)) or not is_molecule


@pytest.mark.parametrize("first", ["CO,methanol", "CC(=O)O,acetic acid", "C", "CCO"])
def test_a_table_without_a_header_keeps_its_first_row(read, first):
    rest = "\nCCN,ethylamine\nc1ccccc1,benzene\nCCCC,butane\n" if "," in first else "\nCCN\nc1ccccc1\nCCCC\n"
    assert read(first + rest).smiles.tolist() == [first.partition(",")[0], "CCN", "c1ccccc1", "CCCC"]


def test_one_smiles_alone_is_a_file(read):
    assert read("CCO\n", "one.smi").smiles.tolist() == ["CCO"]
    assert read("CCO\n", "one.csv", header=False).smiles.tolist() == ["CCO"]


@pytest.mark.parametrize("seed", range(16))
def test_a_smi_file_reads_the_same_however_it_is_laid_out(read, content, seed):
    rng = np.random.default_rng(seed)
    smiles, gap = random_smiles(rng, 8), ["\t", " ", "   ", ","][seed % 4]
    names = [f"acid no {row}" if rng.random() < 0.5 else f"m{row}" for row in range(8)]
    y = [0, 1] * 4
    has_header = seed % 8 < 4
    rows = [("SMILES", "Name", "active"), *zip(smiles, names, y, strict=True)]
    lines = [gap.join(map(str, row)) if has_header else gap.join(row[:2]) for row in rows[not has_header :]]
    lines.insert(int(rng.integers(2, 7)), str(rng.choice(["", "# a remark"])))
    text = str(rng.choice(["\n", "\r\n"])).join(lines).encode(rng.choice(["utf-8-sig", "utf-16"]))
    graphs = read(gzip.compress(text), "set.smi.gz") if seed > 7 else read(text, "set.smi")
    assert (graphs.smiles.tolist(), graphs.ids.tolist(), graphs.skipped) == (smiles, names, 0)
    assert content(graphs) == content(of(*smiles, **({"active": y} if has_header else {})))


def test_a_bad_first_line_of_a_smi_file_is_no_header(read):
    graphs = read("C1CC broken one\nCCO\nC* |$;_R1$| radical\n", "set.smi")
    assert [(each.row, each.id) for each in graphs.left_out] == [(0, "broken one")]
    assert graphs.ids.tolist() == ["1", "radical"]


def test_a_smi_row_whose_gap_cannot_be_placed_is_refused(read, refused):
    with refused("Line 3 of set.smi has 2 cells, not 3"):
        read("smiles id active\nCCO 7 1\nCCN 0\n", "set.smi")


def as_network(content, molecule):
    found, network = content(molecule), nx.Graph()
    network.add_nodes_from(
        (n, {"atom": atom}) for n, atom in enumerate(zip(*found["columns"].values(), strict=True))
    )
    bonds = zip(found["edges"], found["edge_columns"]["bond"], strict=True)
    network.add_edges_from((*pair, {"bond": bond}) for pair, bond in bonds)
    return network


@pytest.mark.parametrize("seed", range(6))
def test_an_sdf_with_explicit_hydrogens_gives_the_graphs_of_its_smiles(read, content, capfd, seed):
    smiles = [*random_smiles(np.random.default_rng(seed), 11), "CC(=N)N"]
    records = (
        sdf_record(each, f"mol {row}", hydrogens=True, v3000=seed % 2 == 1, active=row % 2)
        for row, each in enumerate(smiles)
    )
    text = ["", "\n"][seed > 3].join(records).replace("\n", "\r\n" if seed % 3 else "\n")
    graphs = read(gzip.compress(text.encode()), "set.sdf.gz", target="active")
    assert (graphs.ids.tolist(), graphs.y.tolist()) == ([f"mol {row}" for row in range(12)], [0, 1] * 6)
    for ours, theirs in zip(graphs, of(*smiles), strict=True):
        pair = (as_network(content, ours), as_network(content, theirs))
        assert nx.is_isomorphic(*pair, node_match=dict.__eq__, edge_match=dict.__eq__)
    assert content(of(*graphs.smiles))["edges"] == content(graphs)["edges"]
    assert capfd.readouterr().err == ""


def test_a_bad_sdf_record_keeps_its_row_and_name(read):
    records = [
        sdf_record("CCO", ID="a", IC50=">10000"),
        sdf_record("CN(C)(C)(C)C", ID="b", IC50=5),
        sdf_record("", ID="c"),
        sdf_record("CCN", ID="d").replace("M  END\n", ""),
        sdf_record("CCCl", ID="e", IC50=12.5),
    ]
    graphs = read("".join(records).lstrip(), "set.sdf", target="IC50", threshold=100)
    assert (graphs.ids.tolist(), graphs.y.tolist()) == (["a", "e"], ["IC50 > 100", "IC50 <= 100"])
    assert [(each.row, each.id) for each in graphs.left_out] == [(1, "b"), (2, "c"), (3, "d")]
    for each, reason in zip(graphs.left_out, ("valence", "no atoms", "M  END"), strict=True):
        assert reason in each.reason


def test_a_cut_sdf_is_warned_of_and_a_mol_file_is_not(read, refused):
    one = sdf_record("CCO", active=1)
    with pytest.warns(UserWarning, match="cut short"):
        assert read(one + one[:150], "set.sdf").skipped == 1
    assert read(one.partition(">")[0], "one.mol").smiles.tolist() == ["CCO"]
    with refused("no SDF file"):
        read("CCO ethanol\n", "set.sdf")


def test_atom_features_and_bonds_can_be_switched(refused):
    frame = pd.DataFrame({"smiles": ["CCO", "C=O"], "mass": [46.1, 30.0]})
    graphs = load(frame, ignore=["hydrogens", "In a ring", "mass"], edge_type="bond")
    assert ([column.name for column in graphs.columns], graphs.edge_type) == (
        ["element", "aromatic", "charge"],
        "bond",
    )
    assert load(frame, edge_type="none").edge_type is None
    assert any("not used: 'mass'" in note for note in load(frame).notes)
    with refused("atom features are 'element'"):
        load(frame, ignore="valence")
    with refused("--edge-type bond or none"):
        load(frame, edge_type="mass")


def together(groups):
    return sorted(np.flatnonzero(groups == group).tolist() for group in np.unique(groups))


def test_repeats_share_a_group_that_merges_with_the_users():
    smiles = ["CCO", "C1CC", "c1ccccc1", "OCC", "C1=CC=CC=C1", "CCN", "C[C@H](N)O", "C[C@@H](N)O"]
    frame = pd.DataFrame({"smiles": smiles, "y": [0, 1] * 4, "series": [*"abcdea", "", ""]})
    assert together(load(frame).groups) == [[0, 2], [1, 3], [4], [5, 6]]
    assert together(load(frame, group="series").groups) == [[0, 2, 4], [1, 3], [5, 6]]
    assert of("CCO", "CCN").groups is None


def test_scaffolds(refused):
    smiles = ["Cc1ccccc1", "Cl.NCCc1ccccc1O", "c1ccncc1", "c1ccccc1Cc1ccccc1", "CCO", "CCN", "CCN.Cl"]
    smiles += ["OCc1ccc(Cc2ccccc2)cc1.c1ccncc1", "O=C1CCCC1", "O=C1CCC(C)C1", "C1CCCC1", "*c1ccccc1"]
    assert together(by_scaffold(of(*smiles)).groups) == [[0, 1, 11], [2], [3, 7], [4], [5, 6], [8, 9], [10]]
    frame = pd.DataFrame({"smiles": smiles[:4], "series": list("abbc")})
    assert together(by_scaffold(load(frame, group="series")).groups) == [[0, 1, 2], [3]]
    with refused("needs molecules"):
        by_scaffold(load(nx.path_graph(3)))


def test_without_rdkit_the_message_says_how_to_get_it(tmp_path):
    (tmp_path / "set.csv").write_text("name,structure,y\nethanol,CCO,0\nbenzene,c1ccccc1,1\n")
    script = "import sys, graphchef; sys.modules['rdkit'] = None; graphchef.load(sys.argv[1])"
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "set.csv"], capture_output=True, text=True
    )
    assert "GraphChefError: Reading molecules needs RDKit" in result.stderr
    assert "pip install rdkit" in result.stderr


def test_bbbp_under_any_name_follows_the_published_protocol(real_data, tmp_path):
    graphs = load(shutil.copy(real_data / "BBBP/BBBP.csv", tmp_path / "copy.csv"))
    assert (len(graphs), graphs.skipped, graphs.groups) == (2039, 11, None)
    assert dict(zip(graphs.classes, graphs.class_counts, strict=True)) == {"0": 479, "1": 1560}
    assert (graphs.n_nodes / 2039, graphs.n_edges / 2039) == pytest.approx((24.06, 25.95), abs=0.005)
    grouped = by_scaffold(graphs)
    for split in (Split.random(grouped), folds_of(grouped, 10, 0)[0]):
        assert not set(grouped.groups[split.test]) & set(grouped.groups[[*split.train, *split.validation]])
        assert len(split.test) == pytest.approx(204, abs=5)


def test_tox21_by_name(real_data):
    graphs = load("tox21", target="NR-AhR")
    assert (graphs.name, len(graphs), graphs.skipped, graphs.groups) == ("Tox21", 7823, 8, None)
    assert graphs.class_counts[1] == 768
    assert (graphs.n_nodes / 7823, graphs.n_edges / 7823) == pytest.approx((18.57, 19.29), abs=0.005)


@pytest.mark.parametrize("text", ["CCO\n", "CC(=O)O,acetic acid\n", "ethanol;CCO"])
def test_a_table_of_one_molecule_needs_no_header(tmp_path, text):
    (tmp_path / "one.csv").write_text(text)
    graphs = load(tmp_path / "one.csv")
    assert len(graphs) == 1
    assert graphs.smiles[0] in text
