"""What the layouts of several headerless files share: numbers from a file, and lengths that must agree."""

from __future__ import annotations

from pathlib import Path

from graphchef import progress
from graphchef.arrays import Array
from graphchef.data.readers.archives import open_limited
from graphchef.data.readers.failures import decoding
from graphchef.data.readers.numbers import read_numbers
from graphchef.errors import GraphChefError


def numbers_in(path: Path, *, ids: bool = False, width: int | None = None) -> Array:
    with decoding(path), progress.bar(f"Reading {path.name}"), open_limited(path) as file:
        return read_numbers(file, str(path), ids=ids, width=width)


def one_each(path: Path, rows: Array, n: int, owners: str) -> Array:
    """`rows`, read from `path`, if there is one for each of `n` owners."""
    if len(rows) != n:
        raise GraphChefError(
            f"{path} has {len(rows):,} rows, but there are {n:,} {owners}. "
            "Check whether a file is cut short, and get it again."
        )
    return rows
