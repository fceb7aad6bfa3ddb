"""Naming a table's columns, and removing the rows and columns that hold no data."""

from __future__ import annotations

import re

import numpy as np

from graphchef.arrays import Array
from graphchef.data.tables.cells import MISSING
from graphchef.data.tables.numbers import is_number
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError

_UNNAMED = re.compile(r"|Unnamed: [0-9]+(\.[0-9]+)?")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|\(?[0-9,]+ rows?( affected)?\)?", re.IGNORECASE)
_GUARDED = re.compile(r"^(?:=\"(.*)\"|'([-=+@].*|[0-9]+))$", re.MULTILINE)  # kept as text in a spreadsheet
_MOST_FOOTER_ROWS = 5
_SAMPLE = 50  # rows


def tidy(name: str, header: list[str] | None, cells: list[Array], lines: Array, *, is_file: bool) -> Table:
    titles = [" ".join(title.split()) for title in header] if header else [""] * len(cells)
    titles = ["" if _UNNAMED.fullmatch(title) else title for title in titles]
    kept, notes = _data_rows(name, header, cells, lines) if is_file else (np.ones(len(lines), bool), [])
    found = [(title, _unguarded(each[kept])) for title, each in zip(titles, cells, strict=True)]
    found = [(title, each) for title, each in found if title or any(each)]
    index = None
    while header and len(found) > 1 and not found[0][0] and _numbers_rows(found[0][1]):
        index = found.pop(0)[1]
    columns: dict[str, Array] = {}
    for position, (title, each) in enumerate(found, start=1):
        if not np.array_equal(columns.setdefault(title or f"column {position}", each), each):
            raise GraphChefError(f"{name} has two different columns called {title!r}. Rename one.")
    return Table(name, columns, lines[kept], header is not None, tuple(notes), index=index)


def _numbers_rows(cells: Array) -> bool:
    return all(map(str.isdecimal, cells))


def _unguarded(cells: Array) -> Array:
    joined = "\n" + "\n".join(cells)
    if '\n="' not in joined and "\n'" not in joined:
        return cells
    return np.array([_GUARDED.sub(lambda match: match[1] or match[2] or "", cell) for cell in cells], object)


def _data_rows(
    name: str, header: list[str] | None, cells: list[Array], lines: Array
) -> tuple[Array, list[str]]:
    """A mask without the header's repeats and what stands below the table."""
    kept, notes = np.ones(len(lines), bool), list[str]()
    if header is None:
        return kept, notes
    repeats = np.arange(len(lines))
    for title, each in zip(header, cells, strict=True):
        repeats = repeats[each[repeats] == title]
    if len(repeats):
        kept[repeats] = False
        notes.append(f"Repeats of the header in {name}, passed over: {len(repeats):,}.")
    if len(lines) > 2 and _holds_units([each[:_SAMPLE].tolist() for each in cells]):
        kept[0] = False
        notes.append(f"Passed over line {lines[0]:,} of {name}, which seems to hold units.")
    if (end := _end_of_data(cells, lines)) < len(lines):
        kept[end:] = False
        text = next(each[end] for each in cells if each[end])
        notes.append(f"Passed over the end of {name}, from {text[:40]!r} on line {lines[end]:,}.")
    return kept, notes


def _holds_units(columns: list[list[str]]) -> bool:
    """Whether the first row has something only above numbers, and there a word without digits."""
    filled = [(first, [cell for cell in rest if cell not in MISSING]) for first, *rest in columns if first]
    return len(columns) > 1 and all(
        not re.match(r"\W*[0-9]", first) and first not in MISSING and below and all(map(is_number, below))
        for first, below in filled
    )


def _end_of_data(cells: list[Array], lines: Array) -> int:
    """A footer is a row of totals, or sentences in the first column after a blank line."""
    end = len(lines)
    for row in range(len(lines) - 1, max(len(lines) - 1 - _MOST_FOOTER_ROWS, 1), -1):
        first, *rest = (each[row] for each in cells)
        is_set_off = lines[row] - lines[row - 1] > lines[row - 1] - lines[row - 2]
        is_sentence = bool(rest) and not any(rest) and (first.count(" ") > 2 or ": " in first)
        if _TOTAL.fullmatch(first) and not any(re.search(r"[^\W\d]", cell) for cell in rest):
            end = row
        elif not is_sentence:
            break
        elif is_set_off:
            end = row
    return end
