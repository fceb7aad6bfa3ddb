"""Signs and units that a table keeps beside its measurements, as ChEMBL's exports do."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from graphchef.arrays import Array
from graphchef.data.names import key_of
from graphchef.data.tables.cells import MISSING
from graphchef.data.tables.numbers import is_number
from graphchef.data.tables.table import Table
from graphchef.errors import listing, warn

_SIGN = re.compile(r"[<>]=?|<<|>>|[=~≈≤≥]")
_OF_SIGNS = re.compile(r"relation|qualifier|operator|modifier|prefix|sign")
_OF_UNITS = re.compile(r"units?")
_OF_VALUES = re.compile(r"[(\[].*|value")


def with_signs(table: Table, target: str, free: Collection[str]) -> tuple[Table, str | None]:
    """`table` with >100 for the target's 100 where one of the `free` columns says so, and that column.

    Only a column named after the target is used, since the sign of an IC50 is the opposite of its pIC50's.
    """
    values = table.cells(target)
    bounds = {
        name: signs
        for name in free
        if (signs := _signs(table.cells(name))) is not None
        and any(map(is_number, values[(signs != "") & (signs != "=")]))
    }
    own = [name for name in bounds if _stem(name, _OF_SIGNS) == _stem(target, _OF_VALUES)]
    if len(own) == 1:
        signs = bounds[own[0]]
        pairs = zip(signs, values, strict=True)
        signed = np.array([sign + value if is_number(value) else value for sign, value in pairs], object)
        return replace(table, columns={**table.columns, target: signed}), own[0]
    if bounds:
        name = next(iter(bounds))
        warn(
            f"The signs in {name!r}, such as > or <, are not applied to {target!r}. If they belong to it, "
            f"write them in its cells, as in >100; if not, give --ignore {name!r}."
        )
    return table, None


def warn_of_mixed_units(table: Table, target: str, free: Collection[str]) -> None:
    is_measured = np.array([cell not in MISSING for cell in table.cells(target)], bool)
    for name in free:
        if _OF_UNITS.search(key_of(name)) and _stem(name, _OF_UNITS) in ("", _stem(target, _OF_VALUES)):
            units = [unit for unit in dict.fromkeys(table.cells(name)[is_measured]) if unit not in MISSING]
            if len(units) > 1:
                warn(
                    f"{name!r} holds several units ({listing(units, most=4)}), but one threshold divides all "
                    f"of {target!r}. Convert the values to one unit."
                )


def _signs(cells: Array) -> Array | None:
    """Each cell without its quotes, if the column holds nothing but signs of comparison."""
    bare = {text: "" if text in MISSING else text.strip("'\"") for text in set(cells)}
    if not all(_SIGN.fullmatch(sign) for sign in bare.values() if sign):
        return None
    return np.array([bare[cell] for cell in cells], object)


def _stem(name: str, role: re.Pattern[str]) -> str:
    return re.sub(r"\W", "", role.sub("", key_of(name)))
