"""Molecules drawn by RDKit."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import Graphs
from graphchef.data.molecules.parsing import chem, quietly
from graphchef.report.chemistry import molecules_of, nodes_of
from graphchef.report.drawing import Drawing
from graphchef.report.heat import rgb_of
from graphchef.report.labels import short_labels
from graphchef.report.sketches import Sketch

MOST_ATOMS = 250  # a larger one is clearer as its most important part
RDKIT_BOND = 1.5  # the length of a bond in RDKit's coordinates
BOND, SKETCH_BOND = 39, 24  # in points


def draw_molecule(graphs: Graphs, values: Array) -> Drawing | None:
    """One graph, with `values` from -1 to 1 and its atoms' ids. None if it is no molecule."""
    if not 0 < graphs.n_nodes <= MOST_ATOMS or not (molecules := molecules_of(graphs)):
        return None
    for atom, name in zip(molecules[0].GetAtoms(), _notes(graphs.node_ids), strict=True):
        atom.SetProp("atomNote", name)
    colours = {int(atom): rgb_of(values[atom]) for atom in np.flatnonzero(np.abs(values) > 0.02)}
    return _drawn(molecules[0], BOND, colours)[0]


def sketch_molecule(molecule: Any, nodes: Array) -> Sketch:
    """`nodes` are those of the molecule's graph."""
    drawing, points = _drawn(molecule, SKETCH_BOND, {})
    return Sketch(nodes[nodes_of(molecule)], points, SKETCH_BOND * 0.4, ink=drawing)


def _notes(ids: Array) -> list[str]:
    """RDKit draws only ASCII, and reads tags in it."""
    names = short_labels(ids.tolist())
    return names if all(name.isascii() and "<" not in name for name in names) else [""] * len(names)


def _drawn(molecule: Any, bond: float, colours: dict[int, tuple[float, ...]]) -> tuple[Drawing, Array]:
    """And where each atom is."""
    from rdkit.Chem.Draw import rdMolDraw2D

    module: Any = rdMolDraw2D
    canvas = module.MolDraw2DSVG(-1, -1)
    style = canvas.drawOptions()
    style.useBWAtomPalette()
    style.prepareMolsBeforeDrawing = style.clearBackground = style.includeRadicals = False
    style.scalingFactor, style.baseFontSize = bond / RDKIT_BOND, 0.7
    style.highlightRadius, style.annotationFontScale, style.bondLineWidth = 0.45, 0.5, 1.2
    with quietly():
        prepared = module.PrepareMolForDrawing(
            _kekulised(molecule), kekulize=False, addChiralHs=False, wedgeBonds=False
        )
        canvas.DrawMolecule(
            prepared, highlightAtoms=list(colours), highlightAtomColors=colours, highlightBonds=[]
        )
    canvas.FinishDrawing()
    svg, points = canvas.GetDrawingText(), map(canvas.GetDrawCoords, range(prepared.GetNumAtoms()))
    drawing = Drawing(svg[svg.index("<svg") :], canvas.Width(), canvas.Height())
    return drawing, np.array([(point.x, point.y) for point in points])


def _kekulised(molecule: Any) -> Any:
    """With alternating double bonds, unless unknown charges or hydrogens prevent that."""
    copy = chem().Mol(molecule)
    for atom in copy.GetAromaticAtoms():
        atom.SetNoImplicit(atom.GetNoImplicit() and atom.GetSymbol() != "C")
    copy.UpdatePropertyCache(strict=False)
    try:
        chem().Kekulize(copy, clearAromaticFlags=True)
    except ValueError:
        return molecule
    return copy
