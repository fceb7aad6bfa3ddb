"""The largest table that is read. Each limit is checked before the memory is spent."""

from __future__ import annotations

from graphchef.errors import GraphChefError

MOST_BYTES = 2**31  # of text, once unpacked
MOST_CELLS = 200_000_000
MOST_COLUMNS = 20_000
LONGEST_CELL = 1_000_000  # characters


def check_bytes(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise GraphChefError(
            f"{name} holds more than {MOST_BYTES:,} bytes, the limit for a table. Give a part of it."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise GraphChefError(
            f"{name} has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. Keep only those that matter."
        )
    if rows * columns > MOST_CELLS:
        raise GraphChefError(
            f"{name} has {rows:,} rows of {columns:,} cells, and the limit is {MOST_CELLS:,} cells. "
            "Give a part of it."
        )
