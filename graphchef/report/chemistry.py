"""Graphs as RDKit molecules, and the functional groups in them."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import Column, Graphs
from graphchef.data.molecules.parsing import chem, from_smiles, quietly
from graphchef.recipe.qualities import ATOM_FEATURES

BONDS = ("single", "double", "triple", "aromatic")
NODE = "node"  # the property with an atom's position among its graph's nodes
_PLAIN_CARBON = "C;!$(C=*);!$(C#*)"
# Matched without hydrogens, and by degree rather than by charge or valence, which many files do not have.
GROUPS = {
    "nitro group": "[#7;D3](~[O;D1])~[O;D1]",
    "nitroso group": "[#7;D2]=[O;D1]",
    "azo or azide group": "[N]=[N]",
    "nitrile": "C#[N;D1]",
    "aromatic amine": "[N;D1;$(N-a)]",
    "aliphatic amine": f"[N;$(N-[{_PLAIN_CARBON}]);!$(N~[!#6]);!$(N-a);!$(N-C=*);!$(N=*)]",
    "amide": "NC=O",
    "β-lactam": "O=C1CCN1",
    "epoxide or aziridine": "[O,N]1~C~C~1",
    "carboxylic acid": "O=C-[O;D1]",
    "ester": "O=C-[O;D2]",
    "ketone or aldehyde": "O=[C;!$(C(=O)~[!#6])]",
    "phenol": "[O;D1;$(O-a)]",
    "alcohol": f"[O;D1;$(O-[{_PLAIN_CARBON}])]",
    "ether": "[O;D2;!r3;$(O([#6])[#6]);!$(O-C=O)]",
    "aliphatic halide": "[Cl,Br,I;$(*-C)]",
    "aromatic halide": "[Cl,Br,I;$(*-a)]",
    "fluorine": "F",
    "sulfonyl group": "S(~[O;D1])~[O;D1]",
    "sulfide or thiol": "[S;D1,D2]",
    "phosphorus group": "P~[O,S]",
    "fused aromatic rings": "[a;$(a(:a)(:a):a)]",
    "aromatic nitrogen": "n",
    "benzene ring": "c1ccccc1",
    "alkene": "C=C",
    "saturated carbon": f"[{_PLAIN_CARBON}]",
    "quaternary carbon": "[C;D4;$(C([#6])([#6])([#6])[#6])]",
}


def molecules_of(graphs: Graphs) -> list[Any] | None:
    """One for each of a selection of graphs, with an atom per node. None if they are no molecules."""
    if graphs.task != "graph" or not find_spec("rdkit"):
        return None
    with quietly():
        found = (
            _from_columns(graphs) if graphs.smiles is None else [*map(from_smiles, map(str, graphs.smiles))]
        )
    for molecule in found or ():
        for index in range(molecule.GetNumAtoms()):
            molecule.GetAtomWithIdx(index).SetIntProp(NODE, index)
    return found


def without_hydrogens(molecule: Any, kept: Collection[int] = ()) -> Any:
    """Hydrogens that are nodes, but for those `kept`, become part of their atoms' labels."""
    if molecule.GetNumAtoms() == molecule.GetNumHeavyAtoms():
        return molecule
    edited = chem().RWMol(molecule)
    edited.BeginBatchEdit()
    for (index,) in molecule.GetSubstructMatches(_pattern("[#1]"), maxMatches=molecule.GetNumAtoms()):
        if index not in kept:
            for parent in edited.GetAtomWithIdx(index).GetNeighbors():
                parent.SetNumExplicitHs(parent.GetNumExplicitHs() + 1)
            edited.RemoveAtom(index)
    edited.CommitBatchEdit()
    return _perceived(edited)


def nodes_of(molecule: Any) -> Array:
    """Each atom's position among its graph's nodes."""
    atoms = map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))
    return np.array([atom.GetIntProp(NODE) for atom in atoms], int)


def group_members(graphs: Graphs, molecules: list[Any]) -> dict[str, Array]:
    """For each of `GROUPS`, which nodes belong to one. A hydrogen goes with its atom."""
    found = {name: np.zeros(graphs.n_nodes, bool) for name in GROUPS}
    is_hydrogen, start = np.ones(graphs.n_nodes, bool), 0
    for molecule in molecules:
        skeleton = without_hydrogens(molecule)
        is_hydrogen[nodes := start + nodes_of(skeleton)] = False
        for name, pattern in GROUPS.items():
            if matches := skeleton.GetSubstructMatches(_pattern(pattern)):
                found[name][nodes[np.ravel(matches)]] = True
        start += molecule.GetNumAtoms()
    ends = np.hstack([graphs.edges, graphs.edges[::-1]])
    hydrogens, parents = ends[:, is_hydrogen[ends[0]]]
    for is_member in found.values():
        is_member[hydrogens] = is_member[parents]
    return found


@cache
def _pattern(smarts: str) -> Any:
    return chem().MolFromSmarts(smarts)


def _from_columns(graphs: Graphs) -> list[Any] | None:
    """If a column names each node's element. Nothing is checked or added, since charges are not known.

    Where most of its categories are symbols, any other value is a wildcard atom.
    """
    symbols = {chem().GetPeriodicTable().GetElementSymbol(number) for number in range(1, 119)}
    column = _categorical(graphs.columns, ATOM_FEATURES)
    if (
        not column
        or not graphs.n_nodes
        or np.mean([each in symbols for each in column.categories or ()]) <= 0.5
    ):
        return None
    elements = [name if name in symbols else "*" for name in column.names("")]
    atoms = {symbol: chem().Atom(symbol) for symbol in set(elements)}
    for atom in atoms.values():
        atom.SetNoImplicit(True)
    molecules = [chem().RWMol() for _ in range(graphs.n_graphs)]
    owners = [molecules[graph] for graph in graphs.node_graph.tolist()]
    places = [owner.AddAtom(atoms[symbol]) for owner, symbol in zip(owners, elements, strict=True)]
    kinds = {name: getattr(chem().BondType, name.upper()) for name in BONDS}
    typed = _categorical(graphs.edge_columns, ["bond"])
    bonds = typed.names("") if typed else ["single"] * graphs.edges.shape[1]
    for start, end, bond in zip(*graphs.edges.tolist(), bonds, strict=True):
        if owners[start].GetBondBetweenAtoms(places[start], places[end]) is None:
            owners[start].AddBond(places[start], places[end], kinds.get(bond, kinds["single"]))
    return [*map(_perceived, molecules)]


def _perceived(molecule: Any) -> Any:
    molecule.UpdatePropertyCache(strict=False)
    chem().GetSymmSSSR(molecule)
    chem().SetAromaticity(molecule)
    return molecule


def _categorical(columns: Iterable[Column], called: Collection[str]) -> Column | None:
    """The first such column with one of these names."""
    return next((each for each in columns if each.name in called and each.categories), None)
