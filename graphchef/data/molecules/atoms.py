"""Atoms as nodes and bonds as edges, with the columns that a recipe can ask about."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import Column
from graphchef.data.molecules.parsing import chem

if TYPE_CHECKING:
    from rdkit.Chem import Mol

# Named for the sentences that they stand in: "element is N", "is aromatic", "charge is positive".
FEATURES = ELEMENT, AROMATIC, IN_RING, HYDROGENS, CHARGE = (
    "element",
    "aromatic",
    "in a ring",
    "number of hydrogens",
    "charge",
)
SHORT_NAMES = {"ring": IN_RING, "hydrogens": HYDROGENS}
CHARGES = ("negative", "neutral", "positive")
BOND = "bond"
BONDS = ("single", "double", "triple", "aromatic", "other")
N_ELEMENTS = 118


class Atoms:
    """The atoms and bonds of one molecule after another, as plain numbers, so that no molecule is kept."""

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self._atoms, self._bonds = array("i"), array("i")
        self._kinds = {getattr(chem().BondType, name.upper()): code for code, name in enumerate(BONDS[:-1])}

    def add(self, molecule: Mol) -> None:
        first = len(self._atoms) // len(FEATURES)
        self.sizes.append(molecule.GetNumAtoms())
        # By index, which takes half the time of RDKit's own iterators.
        for atom in map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())):
            self._atoms.extend(
                (
                    atom.GetAtomicNum(),
                    atom.GetIsAromatic(),
                    atom.IsInRing(),
                    atom.GetTotalNumHs(),
                    atom.GetFormalCharge(),
                )
            )
        for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
            kind = self._kinds.get(bond.GetBondType(), len(BONDS) - 1)
            self._bonds.extend((first + bond.GetBeginAtomIdx(), first + bond.GetEndAtomIdx(), kind))

    @property
    def node_graph(self) -> Array:
        return np.repeat(np.arange(len(self.sizes), dtype=np.int32), self.sizes)

    @property
    def node_ids(self) -> Array:
        """Each atom's position in its molecule, from 0."""
        starts = np.cumsum(self.sizes) - self.sizes
        return np.asarray(np.arange(sum(self.sizes)) - np.repeat(starts, self.sizes), np.int32)

    @property
    def edges(self) -> Array:
        return np.asarray(self._bonds).reshape(-1, 3)[:, :2].T

    def bond_column(self) -> Column:
        return Column(BOND, np.array(self._bonds[2::3]), BONDS)

    def columns(self) -> tuple[Column, ...]:
        """The categories are fixed, so that all files share them, whichever elements they hold."""
        number, aromatic, in_ring, hydrogens, charge = np.asarray(self._atoms).reshape(-1, len(FEATURES)).T
        table = chem().GetPeriodicTable()
        symbols = ("*", *map(table.GetElementSymbol, range(1, N_ELEMENTS + 1)))
        return (
            Column(ELEMENT, number.copy(), symbols),
            Column(AROMATIC, aromatic.astype(np.float32)),
            Column(IN_RING, in_ring.astype(np.float32)),
            Column(HYDROGENS, hydrogens.astype(np.float32)),
            Column(CHARGE, np.sign(charge) + 1, CHARGES),
        )


def feature_called(name: str) -> str | None:
    """The atom feature that a user means by `name`."""
    key = " ".join(name.lower().replace("_", " ").replace("-", " ").split())
    return key if key in FEATURES else SHORT_NAMES.get(key)
