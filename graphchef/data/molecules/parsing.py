"""SMILES and mol blocks as RDKit molecules, or the reason why they are none."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from graphchef.errors import GraphChefError

if TYPE_CHECKING:
    from rdkit.Chem import Mol

# RDKit writes a SMILES by recursion and in quadratic time, so a far larger molecule can end the process.
MOST_ATOMS = 5_000
MOST_CHARACTERS = 20 * MOST_ATOMS
TOO_LARGE = f"it has more than {MOST_ATOMS:,} atoms"
EXTENSION = re.compile(r"(?<=\S)[ \t]+\|[^|]*\|$")  # what CXSMILES adds: labels, coordinates, stereo groups


class Unreadable(Exception):
    """Text that is no molecule. The message is the reason."""


@cache
def chem() -> Any:
    """The module `rdkit.Chem`."""
    try:
        from rdkit import Chem
    except ImportError as error:
        raise GraphChefError(
            "Reading molecules needs RDKit. Install graphchef's extra `chem`, or run: pip install rdkit"
        ) from error
    return Chem


@contextmanager
def quietly() -> Iterator[None]:
    """Keep RDKit's log off standard error, and leave its settings as they were."""
    chem()
    from rdkit import rdBase

    with rdBase.BlockLogs():
        yield


def from_smiles(text: str) -> Mol:
    """The molecule whose atoms, in order, are a graph's nodes. Call it within `quietly`."""
    if len(text) > MOST_CHARACTERS:
        raise Unreadable(TOO_LARGE)
    smiles = EXTENSION.sub("", text.strip()) if "|" in text else text.strip()
    if not smiles:
        raise Unreadable("the structure is empty")
    if odd := re.search(r"[^!-~]", smiles):  # RDKit would drop all that follows, without a word
        what = "a space or line break" if odd[0].isspace() else f"the character {odd[0]!a}"
        raise Unreadable(f"it has {what} at position {odd.start() + 1}")
    return _without_hydrogens(_parsed(chem().MolFromSmiles, smiles))


def smiles_of_block(block: str) -> str:
    """The SMILES of an MDL mol block, with its atoms as near to the block's order as a SMILES allows."""
    molecule = _without_hydrogens(_parsed(chem().MolFromMolBlock, block))
    return str(chem().MolToSmiles(molecule, canonical=False))


def canonical(molecule: Mol) -> str:
    """Equal for repeats of a molecule, stereoisomers and isotopes included: their graphs are equal."""
    return str(chem().MolToSmiles(molecule, isomericSmiles=False))


def _parsed(parse: Any, text: str) -> Mol:
    molecule: Mol | None = parse(text)
    if molecule is None:
        raise Unreadable(_reason(parse, text))
    if molecule.GetNumAtoms() == 0:
        raise Unreadable("it has no atoms")
    if molecule.GetNumAtoms() > MOST_ATOMS:
        raise Unreadable(TOO_LARGE)
    return molecule


def _reason(parse: Any, text: str) -> str:
    """RDKit returns no reason, but logs one."""
    from rdkit import rdBase

    with rdBase.CaptureErrorLog() as log:
        parse(text)
    logged = re.sub(r"(?m)^\[[0-9:]+\] *(SMILES Parse Error: )?", "", log.messages).strip()
    reason = re.sub(r"( while parsing| for input)\b.*", "", logged.partition("\n")[0])
    if not reason or reason.startswith("*"):
        return "RDKit cannot parse it"
    if position := re.search(r"around position ([0-9]+)", logged):
        reason += f" near position {position[1]}"
    return " ".join(reason.split())[:120].rstrip(".")


def _without_hydrogens(molecule: Mol) -> Mol:
    """RDKit keeps deuterium and hydrogens that fix a double bond's geometry, which depends on the format."""
    if molecule.GetNumAtoms() == molecule.GetNumHeavyAtoms():
        return molecule
    settings = chem().RemoveHsParameters()
    settings.removeIsotopes = settings.removeDefiningBondStereo = settings.removeDummyNeighbors = True
    stripped: Mol = chem().RemoveHs(molecule, settings)
    return stripped
