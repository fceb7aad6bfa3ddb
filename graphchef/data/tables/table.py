"""`Table`: named columns of text, whatever file they came from."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.data.names import key_of, matching
from graphchef.data.tables.cells import text_of
from graphchef.errors import GraphChefError, listing

# Numbers that only one convention can have written: 1,234 and 1.234 fit both.
_ONLY = (
    r"^[-+]?(?:[0-9]*{0}(?:[0-9]{{1,2}}|[0-9]{{4,}})|(?:0|[0-9]{{4,}}|[0-9]+(?:{1}[0-9]{{3}})+){0}[0-9]+)$"
)
_SHOWS_DECIMAL = {
    ".": re.compile(_ONLY.format(r"\.", ","), re.MULTILINE),
    ",": re.compile(_ONLY.format(",", r"\."), re.MULTILINE),
}


@dataclass(frozen=True, eq=False)
class Table:
    """Every cell is stripped text, and "" where empty. Without a header, the columns are `column 1`, ..."""

    name: str
    columns: Mapping[str, Array]
    lines: Array  # per row: its line in the file, from 1
    has_header: bool = True
    notes: tuple[str, ...] = ()
    separator: str | None = None  # None unless it was a text file
    given_decimal: str | None = None
    index: Array | None = field(default=None, repr=False)  # an unnamed first column of row numbers
    unit: str = "line"  # what `lines` counts

    @classmethod
    def of(cls, name: str, columns: Mapping[str, Iterable[Any]], *, decimal: str | None = None) -> Table:
        """From values of any type; None and NaN are empty. The rows count as lines 1, 2, ..."""
        cells = {key: np.array([text_of(v) for v in values], dtype=object) for key, values in columns.items()}
        rows = max(map(len, cells.values()), default=0)
        return cls(name, cells, np.arange(1, rows + 1), given_decimal=decimal)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.columns)

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark as given, or as the cells show it; None if they show neither or both."""
        if self.given_decimal:
            return self.given_decimal
        texts = ("\n".join(cells) for cells in self.columns.values())
        shown = {mark for text in texts for mark, pattern in _SHOWS_DECIMAL.items() if pattern.search(text)}
        return shown.pop() if len(shown) == 1 else None

    def __len__(self) -> int:
        return len(self.lines)

    def cells(self, name: str) -> Array:
        return self.columns[name]

    def get(self, name: str | None) -> str | None:
        """The column of this name, whatever its letter case and spacing."""
        return None if name is None else matching(name, self.names)

    def find(self, name: str, flag: str) -> str:
        """`get`, for a column that the user named with `flag` and that must be there."""
        if (found := self.get(name)) is not None:
            return found
        by_key = {key_of(each): each for each in self.names}
        near = [by_key[key] for key in get_close_matches(key_of(name), by_key, n=3)]
        remedy = f"Did you mean {listing(near)}?" if near else f"Choose from {listing(self.names, most=15)}."
        if not self.has_header:
            remedy += " Its first row was read as data; if that holds the names, add --header."
        raise GraphChefError(f"{self.name} has no column {name!r} for {flag}. {remedy}")

    def take(self, rows: Array) -> Table:
        """Some of the rows, by position or mask."""
        return replace(
            self,
            columns={name: cells[rows] for name, cells in self.columns.items()},
            lines=self.lines[rows],
            index=None if self.index is None else self.index[rows],
        )

    def place(self, row: int | np.integer[Any]) -> str:
        return f"{self.unit} {self.lines[row]:,} of {self.name}"
