"""What a column holds, judged by its cells."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import Column
from graphchef.data.tables.cells import MISSING, NO_VALUE, as_written, truth_values
from graphchef.data.tables.numbers import numbers_of, settler
from graphchef.data.tables.table import Table

MOST_CATEGORIES = 1_000
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uid|key|idx|index)|#|no\.?|nr\.?|num|number|row|phone|telephone)|.*[a-z](Id|ID)"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"([0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}"
    rf"|([0-9]{{1,2}}[- ]{_MONTH}[- ]|{_MONTH} [0-9]{{1,2}},? )[0-9]{{2,4}})([ T].*)?"
)
_CODE = re.compile(r"^0[0-9]+$", re.MULTILINE)


def is_id_name(name: str) -> bool:
    return _ID_NAME.fullmatch(name) is not None


@dataclass(frozen=True, eq=False)
class Profile:
    """One column of a table. Whatever is "per text" has an entry for each distinct text in it."""

    table: Table
    name: str
    decimal: str | None = None  # for a number such as 1,234 that the table leaves open

    @cached_property
    def written(self) -> Column:
        return as_written(self.name, self.table.cells(self.name))

    @property
    def texts(self) -> tuple[str, ...]:
        return self.written.categories or ()

    @cached_property
    def counts(self) -> Array:
        """Per text, its rows."""
        return np.bincount(self.written.values, minlength=len(self.texts))

    @cached_property
    def is_filled(self) -> Array:
        return np.array([text not in MISSING for text in self.texts], bool)

    @property
    def n_distinct(self) -> int:
        return int(self.is_filled.sum())

    @property
    def n_filled(self) -> int:
        return int(self.counts[self.is_filled].sum())

    @cached_property
    def numbers(self) -> Array:
        """Per text, its value or NaN. Raises if the decimal mark is in doubt."""
        values, is_in_doubt = self._as_if_points
        return numbers_of(self.texts, settler(self.table, self.name, self.decimal)) if is_in_doubt else values

    @cached_property
    def _as_if_points(self) -> tuple[Array, bool]:
        doubts: list[str] = []

        def assume(text: str) -> str:
            doubts.append(text)
            return "."

        return numbers_of(self.texts, assume), bool(doubts)

    @cached_property
    def is_number(self) -> Array:
        """Per text."""
        return ~np.isnan(self._as_if_points[0])

    @cached_property
    def strays(self) -> list[int]:
        """The texts that are neither a number nor a way to write that there is none."""
        others = np.flatnonzero(~self.is_number).tolist()
        return [position for position in others if self.texts[position].lower() not in NO_VALUE]

    @cached_property
    def has_leading_zeros(self) -> bool:
        """As postcodes do, which are no quantities."""
        return _CODE.search("\n".join(self.texts)) is not None

    @property
    def is_numeric(self) -> bool:
        return bool(self.is_number.any()) and not self.strays and not self.has_leading_zeros

    @property
    def is_mostly_numeric(self) -> bool:
        """Quantities with a few slips among them, as opposed to categories that are mostly digits."""
        numbers = int(self.is_number.sum())
        is_few = 4 * len(self.strays) <= numbers and 4 * self.counts[self.strays].sum() <= self.n_filled
        return numbers > 5 and is_few and not self.has_leading_zeros

    @cached_property
    def truths(self) -> Array | None:
        """Per text, if the column is boolean. A lone F or N could be anything."""
        truths = truth_values(self.texts)
        if truths is None or np.isnan(truths).all():
            return None
        letters = {text.lower() for text in self.texts} & set("yntf")
        return truths if letters in (set(), set("yn"), set("tf")) else None

    @cached_property
    def useless_as(self) -> str | None:
        """Why the column can describe no kind of instance, if it cannot."""
        if not self.n_filled:
            return "empty"
        if self.truths is not None:
            return None
        if self.is_numeric:
            return "id-like" if self._is_numeric_id() else None
        if self.is_mostly_numeric and not is_id_name(self.name):
            return None
        sample = [text for text in self.texts[:200] if text not in MISSING]
        if all(_DATE.fullmatch(text) for text in sample):
            return "dates"
        is_varied = self.n_distinct == self.n_filled > 2 or self.n_distinct > max(20, self.n_filled / 2)
        if is_varied:
            return "free text" if np.mean([text.count(" ") for text in sample]) >= 3 else "id-like"
        return f"over {MOST_CATEGORIES:,} categories" if self.n_distinct > MOST_CATEGORIES else None

    def _is_numeric_id(self) -> bool:
        if self.n_distinct < max(self.n_filled, 2) or not all(map(str.isdecimal, filter(None, self.texts))):
            return False
        counts_up = self.n_distinct == len(self.table) > 4 and bool((np.diff(self.numbers) == 1).all())
        return is_id_name(self.name) or (counts_up and self.numbers[0] <= 1)

    def first_row(self, text: int) -> int:
        return int((self.written.values == text).argmax())
