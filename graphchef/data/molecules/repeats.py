"""Keeping the repeats of a molecule on one side of a split, except in the published benchmarks."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import UNLABELLED
from graphchef.data.grouping import merged

# By a digest of the SMILES in order, which holds however the file is named or saved.
_BENCHMARKS = {"65205fc920562568cc2681aa9859dcd9": "BBBP", "2071b2a6ce40bd026a8fc431b94f071f": "Tox21"}
USUAL_TARGETS = {"BBBP": "p_np"}


def benchmark_of(smiles: Iterable[str]) -> str | None:
    return _BENCHMARKS.get(hashlib.sha256("\n".join(smiles).encode(errors="replace")).hexdigest()[:32])


def group_repeats(
    identities: Array, labels: Array, given: Array | None, benchmark: str | None
) -> tuple[Array | None, list[str]]:
    """The groups, None if no two molecules share one, and a note. `identities` are equal for repeats."""
    repeats = len(identities) - len(np.unique(identities))
    if not repeats:
        return given, []
    labelled = np.unique(np.column_stack([identities, labels])[labels != UNLABELLED], axis=0)
    torn = int((np.bincount(labelled[:, 0]) > 1).sum())
    note = f"Rows that repeat a molecule, stereochemistry aside: {repeats:,}"
    note += f" (molecules with differing labels: {torn:,})" * (torn > 0)
    if benchmark and given is None:
        return None, [f"{note}. This is the {benchmark} benchmark, so splits may divide them, as published."]
    return merged(identities, given), [
        f"{note}. A split keeps them together." if len(labelled) else f"{note}."
    ]
