"""What the text in a cell can stand for: nothing, a truth value or a category."""

from __future__ import annotations

import datetime
import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from graphchef.arrays import Array
from graphchef.data.graphs import Column, natural_order

# Letter case matters here: Na is sodium, and "none" can be an answer.
MISSING = frozenset(
    ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "\\N", "?")
) | {"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
# Among numbers or truth values these can mean nothing else. In lower case.
NO_VALUE = frozenset(
    {text.lower() for text in MISSING}
    | {"none", "nil", "-", "--", "\u2013", "\u2014", ".", "n.a.", "nd", "n.d.", "missing"}
)
TRUTH = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "1.0"), 1.0),
    **dict.fromkeys(("false", "no", "n", "f", "0", "0.0"), 0.0),
}
_WHOLE_FLOAT = re.compile(r"(-?(?:0|[1-9][0-9]*))[.,]0{1,2}")
_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")


def text_of(value: Any) -> str:
    """A spreadsheet's or a DataFrame's value as a cell."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).strip()
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        return _float_text(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value).strip()


def _float_text(value: float | np.floating[Any]) -> str:
    if value != value:
        return ""
    if float(value).is_integer() and abs(float(value)) < 1e17:
        return str(int(value))
    text = str(value)
    return f"{text}0" if _LIKE_THOUSANDS.fullmatch(text) else text  # 1.234 could be read as 1234


def plain(cell: str) -> str:
    """1 for the 1.0 that a whole number becomes beside an empty cell."""
    return match[1] if (match := _WHOLE_FLOAT.fullmatch(cell)) else cell


def distinct(cells: Array) -> tuple[Array, list[str]]:
    """Each cell's position among the distinct texts, and those in order of appearance."""
    codes, found = pd.factorize(cells)
    return codes.astype(np.int32), found.tolist()


def as_written(name: str, cells: Array) -> Column:
    """A column with a category for each text, nothing merged and nothing missing."""
    codes, texts = distinct(cells)
    return Column(name, codes, tuple(texts))


def truth_values(texts: Sequence[str]) -> Array | None:
    """1, 0 or NaN for each text, if none is anything else."""
    if not all(text.lower() in TRUTH or text.lower() in NO_VALUE for text in texts):
        return None
    return np.array([TRUTH.get(text.lower(), np.nan) for text in texts], dtype=float)


def categories_of(written: Column, known: Collection[str] = ()) -> tuple[Column, list[str]]:
    """`written` with one name for the spellings of a category, and notes on what was merged.

    A spelling of one of the `known` categories takes its name.
    """
    texts = written.categories or ()
    counts = np.bincount(written.values, minlength=len(texts))
    spelling = {_category_key(name): name for name in known}
    for position in sorted(range(len(texts)), key=lambda each: (-counts[each], texts[each])):
        spelling.setdefault(_category_key(texts[position]), " ".join(plain(texts[position]).split()))
    missing = MISSING - {"NA"} if _are_codes(texts) and not known else MISSING
    named = [
        text if text in known else None if text in missing else spelling[_category_key(text)]
        for text in texts
    ]
    names = tuple(sorted({name for name in named if name is not None}, key=natural_order))
    code = {name: index for index, name in enumerate(names)}
    recoded = np.array([-1 if name is None else code[name] for name in named], np.int32)
    changes = [
        f"{text!r} as {'missing' if name is None else repr(name)}"
        for text, name in zip(texts, named, strict=True)
        if text and plain(text) != name and text != name
    ]
    more = f" and {len(changes) - 4:,} more" if len(changes) > 4 else ""
    notes = [f"In {written.name!r}, read {', '.join(changes[:4])}{more}."] if changes else []
    return Column(written.name, recoded[written.values], names), notes


def _category_key(text: str) -> str:
    """Letter case tells short codes apart, such as CO and Co or Aa and AA, but not words."""
    words = " ".join(plain(unicodedata.normalize("NFKC", text)).split()).removesuffix(".")
    return words.casefold() if len(words) > 2 or words.lower() == "no" else words


def _are_codes(texts: Sequence[str]) -> bool:
    """Beside EU and AS, NA is a place."""
    others = [text for text in texts if text not in MISSING]
    return len(others) > 1 and all(re.fullmatch(r"[A-Z]{2}", text) for text in others)
