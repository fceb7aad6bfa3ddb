"""A molecule drawn by RDKit, with its atoms coloured."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import Column, Graphs
from graphchef.data.molecules.parsing import chem, from_smiles, quietly
from graphchef.recipe.qualities import ATOM_FEATURES
from graphchef.report.drawing import Drawing
from graphchef.report.heat import rgb_of
from graphchef.report.labels import short_labels

MOST_ATOMS = 250  # a larger one is clearer as its most important part
BOND_LENGTH = 30  # points
BONDS = ("single", "double", "triple", "aromatic")


def draw_molecule(graphs: Graphs, values: Array) -> Drawing | None:
    """One graph, with `values` from -1 to 1 and its atoms' ids. None if it is no molecule."""
    if graphs.task != "graph" or not 0 < graphs.n_nodes <= MOST_ATOMS:
        return None
    with quietly():
        molecule = _from_columns(graphs) if graphs.smiles is None else from_smiles(str(graphs.smiles[0]))
        return (
            None if molecule is None else _drawn(molecule, graphs.node_ids, values, graphs.smiles is not None)
        )


def _from_columns(graphs: Graphs) -> Any:
    """If a column names each node's element. Nothing is checked or added, since charges are not known."""
    symbols = {chem().GetPeriodicTable().GetElementSymbol(number) for number in range(1, 119)}
    atoms = _categories(graphs.columns, ATOM_FEATURES)
    if not atoms or not set(atoms) <= symbols:
        return None
    bonds = _categories(graphs.edge_columns, ["bond"])
    molecule = chem().RWMol()
    for symbol in atoms:
        molecule.GetAtomWithIdx(molecule.AddAtom(chem().Atom(symbol))).SetNoImplicit(True)
    for row, (start, end) in enumerate(graphs.edges.T.tolist()):
        if molecule.GetBondBetweenAtoms(start, end) is None:
            kind = bonds[row] if bonds and bonds[row] in BONDS else "single"
            molecule.AddBond(start, end, getattr(chem().BondType, kind.upper()))
    molecule.UpdatePropertyCache(strict=False)
    chem().FastFindRings(molecule)
    return molecule


def _categories(columns: Iterable[Column], called: Collection[str]) -> list[str]:
    """Each value of the first categorical column with one of these names."""
    return next((each.names("") for each in columns if each.name in called and each.categories), [])


def _notes(ids: Array) -> list[str]:
    """RDKit draws only ASCII, and reads tags in it."""
    names = short_labels(ids.tolist())
    return names if all(name.isascii() and "<" not in name for name in names) else [""] * len(names)


def _drawn(molecule: Any, ids: Array, values: Array, is_checked: bool) -> Drawing:
    from rdkit.Chem.Draw import rdMolDraw2D

    module: Any = rdMolDraw2D
    for atom, name in zip(molecule.GetAtoms(), _notes(ids), strict=True):
        atom.SetProp("atomNote", name)
    prepared = module.PrepareMolForDrawing(molecule, kekulize=is_checked, addChiralHs=False, wedgeBonds=False)
    canvas = module.MolDraw2DSVG(-1, -1)
    style = canvas.drawOptions()
    style.useBWAtomPalette()
    style.prepareMolsBeforeDrawing, style.scalingFactor, style.highlightRadius = (
        False,
        BOND_LENGTH / 1.5 * 1.3,
        0.45,
    )
    style.annotationFontScale, style.bondLineWidth = 0.5, 1.2
    colours = {int(atom): rgb_of(values[atom]) for atom in np.flatnonzero(np.abs(values) > 0.02)}
    canvas.DrawMolecule(
        prepared, highlightAtoms=list(colours), highlightAtomColors=colours, highlightBonds=[]
    )
    canvas.FinishDrawing()
    svg = canvas.GetDrawingText()
    return Drawing(svg[svg.index("<svg") :], canvas.Width(), canvas.Height())
