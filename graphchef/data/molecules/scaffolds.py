"""Grouping molecules by their Bemis-Murcko scaffold: the rings, and the chains between them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from graphchef import progress
from graphchef.data.graphs import Graphs
from graphchef.data.grouping import merged
from graphchef.data.molecules.parsing import canonical, chem, from_smiles, quietly
from graphchef.errors import GraphChefError


def by_scaffold(graphs: Graphs) -> Graphs:
    """The same molecules, with those of one scaffold in one group. Groups that they had stay whole too."""
    if graphs.smiles is None:
        raise GraphChefError(
            f"A scaffold split needs molecules read from SMILES or SDF, and {graphs.name} is not. "
            "Use a random split, or name groups with --group."
        )
    numbers: dict[str, int] = {}
    scaffolds = []
    with quietly(), progress.bar("Finding scaffolds", len(graphs)) as advance:
        for smiles in graphs.smiles:
            scaffolds.append(numbers.setdefault(scaffold_of(str(smiles)), len(numbers)))
            advance(1)
    groups = merged(np.array(scaffolds), graphs.groups)
    sizes = np.bincount(groups)
    note = (
        f"Scaffolds divide the molecules into {len(sizes):,} groups, which a split keeps whole; "
        f"the largest has {sizes.max():,}."
    )
    return replace(graphs, groups=groups, notes=(*graphs.notes, note))


def scaffold_of(smiles: str) -> str:
    """That of the largest fragment, so that salts go with their parent.

    A fragment without rings stands for itself: the empty scaffold would lump unrelated molecules together.
    """
    from rdkit.Chem.Scaffolds import MurckoScaffold

    fragments = chem().GetMolFrags(from_smiles(smiles), asMols=True, sanitizeFrags=False)
    parent = max(fragments, key=lambda fragment: (fragment.GetNumAtoms(), canonical(fragment)))
    chem().FastFindRings(parent)
    scaffold = MurckoScaffold.GetScaffoldForMol(parent)  # type: ignore[no-untyped-call]
    return canonical(scaffold if scaffold.GetNumAtoms() else parent)
