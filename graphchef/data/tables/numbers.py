"""Numbers as people write them: either decimal mark, grouped thousands, per cent and currency signs."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import numpy as np

from graphchef.arrays import Array
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError

_NUMBER = (
    r"(?P<whole>[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}})+"
    r"|[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}"
    r"|[0-9]+|(?=[{mark}][0-9]))(?:[{mark}](?P<part>[0-9]*))?(?:[eE](?P<power>[-+]?[0-9]{{1,3}}))?"
)
_CONVENTIONS = {
    ".": re.compile(_NUMBER.format(mark=".", group=",")),
    ",": re.compile(_NUMBER.format(mark=",", group=r"\.")),
}
_DRESSED = re.compile(
    r"(?P<sign>[-+]?) ?[$€£¥₹]? ?(?P<inner>-?)(?P<digits>[0-9.,][-+0-9.,' eE]*?) ?(?P<unit>[%$€£¥₹]?)"
)
_TYPOGRAPHY = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\u2019": "'", "\xa0": " ", "\u202f": " ", "\u2009": " "}
    | {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
)
_LONGEST = 64  # characters
_PLAIN = re.compile(r"[-+.0-9eE\n]*")
_SURELY_A_POINT = re.compile(r"\.(?:[0-9]{1,2}|[0-9]{4,})$|^-?0\.", re.MULTILINE)


def is_number(text: str) -> bool:
    return any(value == value for value in _readings(text))


def numbers_of(texts: Sequence[str], settle: Callable[[str], str]) -> Array:
    """Each text's value, NaN where it is no number.

    Where the others do not show what a text such as 1,234 means, `settle` is asked for its decimal mark.
    """
    if (simple := _plain_numbers(texts)) is not None:
        return simple
    readings = np.array([_readings(text) for text in texts], dtype=float).reshape(-1, 2)
    point, comma = readings[:, 0], readings[:, 1]
    has_point, has_comma = ~np.isnan(point), ~np.isnan(comma)
    values = np.where(has_point, point, comma)
    if (doubtful := has_point & has_comma & (point != comma)).any():
        only_point, only_comma = (has_point & ~has_comma).any(), (has_comma & ~has_point).any()
        mark = settle(texts[doubtful.argmax()]) if only_point == only_comma else "." if only_point else ","
        values[doubtful] = (point if mark == "." else comma)[doubtful]
    return values


def settler(table: Table, column: str, remembered: str | None = None) -> Callable[[str], str]:
    """For `numbers_of`: the mark that was given or that the other columns show, or else an error."""

    def settle(text: str) -> str:
        mark = table.decimal or remembered
        is_continental = table.separator == ";"
        if "." in text and not table.given_decimal and not is_continental:
            mark = None if mark == "," else "."
        if mark is None:
            row = next((row for row, cell in enumerate(table.cells(column)) if text in cell), 0)
            raise GraphChefError(
                f"{text!r} in {column!r}, on {table.place(row)}, could be a decimal or thousands. "
                "Say which mark is the decimal one with --decimal point or --decimal comma."
            )
        return mark

    return settle


def _plain_numbers(texts: Sequence[str]) -> Array | None:
    """The usual case, without a pattern match for each cell."""
    joined = "\n".join(texts)
    if not _PLAIN.fullmatch(joined) or ("." in joined and not _SURELY_A_POINT.search(joined)):
        return None
    try:
        values = np.array([text or "nan" for text in texts], dtype=object).astype(float)
    except ValueError:
        return None
    return np.where(np.isinf(values), np.nan, values)


def _readings(text: str) -> tuple[float, float]:
    """The value with a decimal point, and with a decimal comma."""
    if len(text) > _LONGEST:
        return np.nan, np.nan
    text = text.translate(_TYPOGRAPHY)
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = f"-{text[1:-1]}"
    elif re.fullmatch(r"[0-9.,]*[.,][0-9]+-", text):  # likewise; but 2- is a grade or a charge
        text = f"-{text[:-1]}"
    if not (dressed := _DRESSED.fullmatch(text)) or (dressed["sign"] and dressed["inner"]):
        return np.nan, np.nan
    sign, shift = dressed["sign"] or dressed["inner"], -2 if dressed["unit"] == "%" else 0
    point, comma = (
        _value(pattern.fullmatch(dressed["digits"]), sign, shift) for pattern in _CONVENTIONS.values()
    )
    return point, comma


def _value(match: re.Match[str] | None, sign: str, shift: int) -> float:
    if match is None:
        return np.nan
    whole = re.sub(r"[^0-9]", "", match["whole"])
    value = float(f"{sign}0{whole}.{match['part'] or 0}e{int(match['power'] or 0) + shift}")
    return np.nan if np.isinf(value) else value
