"""Telling SMILES from names, ids and codes by their spelling alone, so that it needs no RDKit."""

from __future__ import annotations

import re
from collections.abc import Sequence

ATOM = r"\[[0-9]*(?:[A-Z][a-z]?|se|as|te|[bcnops*])(?:@[@A-Z0-9]*)?(?:H[0-9]?)?[-+0-9]*(?::[0-9]+)?\]|Cl|Br|[BCNOPSFIbcnops*]"  # noqa: E501
TOKEN = re.compile(rf"(?P<atom>{ATOM})|(?P<ring>[0-9]|%[0-9]{{2}})|->|<-|[-=#$:/\\.~()]")
# "NO", "F", "BBB" and "CCC" are molecules too, but a column of such cells is more likely codes.
TELLING = re.compile(r"[(=#\[0-9]|CCCC|CC[NOSFB]|[NOSFlr]CC|C[NOS]C")
LEAST_VALID, LEAST_TELLING = 0.5, 0.2


def is_smiles(text: str) -> bool:
    """Whether the first word of `text` is spelt like a SMILES. Valences are not checked."""
    word = next(iter(text.split(maxsplit=1)), "")
    position, n_atoms, depth = 0, 0, 0
    open_rings: dict[str, int] = {}
    while token := TOKEN.match(word, position):
        position = token.end()
        n_atoms += token.lastgroup == "atom"
        depth += (token[0] == "(") - (token[0] == ")")
        if depth < 0 or n_atoms == 0:
            return False
        if token.lastgroup == "ring":
            if token[0] not in open_rings:
                open_rings[token[0]] = n_atoms
            elif open_rings.pop(token[0]) == n_atoms:  # an id such as C11 would bond an atom to itself
                return False
    is_whole = n_atoms > 0 and position == len(word) and depth == 0 and not open_rings
    return is_whole and word[-1] not in "-=#$:/\\.~" and not _is_aromatic_chain(word)


def is_like_smiles(text: str) -> bool:
    """Whether `text` is a SMILES or a mistyped one, such as C1CC(, rather than a heading."""
    spelt = sum(len(token[0]) for token in TOKEN.finditer(text))
    is_near = 4 * spelt >= 3 * len(text) and text.lower().count("c") > 1 and TELLING.search(text) is not None
    return is_near or is_smiles(text)


def _is_aromatic_chain(word: str) -> bool:
    """Words such as "no" and "Bob" have aromatic atoms but no ring."""
    bare = re.sub(r"\[[^\]]*\]", "", word)
    return re.search(r"[bcnops]", bare) is not None and re.search(r"[0-9]", bare) is None


def are_smiles(cells: Sequence[str]) -> bool:
    """Whether these cells, none of them empty, are mostly SMILES, and not just codes that parse as such."""
    valid = [cell.split(maxsplit=1)[0] for cell in cells if is_smiles(cell)]
    telling = sum(TELLING.search(word) is not None and re.search("[Cc]", word) is not None for word in valid)
    return telling > 0 and len(valid) >= LEAST_VALID * len(cells) and telling >= LEAST_TELLING * len(cells)


def is_structure_name(heading: str) -> bool:
    key = heading.casefold().strip("#\"' ")
    return "smiles" in key or key in ("smi", "smile", "structure")
