"""From text to rows of cells, finding the separator on the way."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from graphchef.data.tables.limits import LONGEST_CELL
from graphchef.errors import GraphChefError

Row = tuple[int, list[str]]  # its first line, from 1, and its cells
SPACES = " "  # any run of spaces and tabs
SEPARATORS = ("\t", ";", "|", ",")  # of two that fit equally, the later is likelier to stand inside cells
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": SPACES, "pipe": "|"}
FENCE = "```"  # around a table that was copied from Markdown
_SAMPLE = 200  # lines
COMMENT = ("#", "%", "//")
_WITH_DICTIONARY = re.compile(r"^(\S+ \S+) \{.*\}$", re.MULTILINE)


def named_separator(given: str) -> str:
    separator = _NAMED.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n':
        raise GraphChefError(
            f"{given!r} cannot separate cells. Give --separator one character, tab or space."
        )
    return separator


def lines_of(text: str) -> Iterator[str]:
    """One at a time, and split only at \\n, which `str.splitlines` does not."""
    return (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))


def without_dictionaries(name: str, text: str) -> tuple[str, list[str]]:
    """networkx ends each line of an edge list with a Python dictionary, which is never evaluated."""
    if not _WITH_DICTIONARY.match(text):
        return text, []
    notes = [f"The attributes in braces in {name}, weights included, are not used."] * ("{'" in text)
    return _WITH_DICTIONARY.sub(r"\1", text), notes


def find_separator(text: str) -> str:
    """The separator that gives most of the first lines the same number of cells."""
    lines = list(
        islice((line for line in lines_of(text) if line.strip() and not line.startswith(FENCE)), _SAMPLE)
    )
    if lines and (declared := re.match(r'"?sep=(.)', lines[0], re.IGNORECASE)):
        return declared[1]
    lines = [line for line in lines if not line.startswith(COMMENT)] or lines
    fits = {separator: _fit(lines, separator) for separator in SEPARATORS}
    best = max(fits, key=lambda separator: fits[separator])
    spaced = _fit(lines, SPACES)
    has_decimal_commas = best == "," and not any(re.search(r"(?<![0-9]),|,(?![0-9])", line) for line in lines)
    has_some_tabs = best == "\t" and fits[best][0] < 1
    if fits[best][0] >= 0.5 and not (spaced[0] == 1 and (has_decimal_commas or has_some_tabs)):
        return best
    # One column of names such as "Ann Lee" is told from two by its header, which has no space.
    is_titled = spaced[0] > 0.5 and len(lines[0].split()) > spaced[1]
    return SPACES if spaced[0] == 1 or is_titled else best if fits[best][0] > 0.2 else ","


def _fit(lines: list[str], separator: str) -> tuple[float, int]:
    """The share of rows that have the commonest number of cells above one, and that number."""
    try:
        widths = Counter(len(cells) for cells in _reader(lines, separator, strict=False))
    except csv.Error:
        return 0, 0
    count, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
    return count / max(widths.total(), 1), width if separator == SPACES else 0


def _reader(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def split_rows(name: str, text: str, separator: str) -> Iterator[Row]:
    if '"' not in text:
        cut = None if separator == SPACES else separator
        return enumerate((line.split(cut) for line in lines_of(text)), start=1)
    return _quoted_rows(name, text, separator)


def _quoted_rows(name: str, text: str, separator: str) -> Iterator[Row]:
    taken: list[str] = []  # the lines of the row in hand

    def feed() -> Iterator[str]:
        for each in lines_of(text):
            taken.append(each)
            yield each

    line = 1
    try:
        for cells in _reader(feed(), separator, strict=False):
            if len(taken) > 1:  # a stray quote would swallow the rows after it
                next(_reader(taken, separator, strict=True))
            yield line, cells
            line += len(taken)
            taken.clear()
    except csv.Error:
        raise GraphChefError(
            f"A quote opens on line {line:,} of {name} and does not close at the end of a cell within "
            f"{LONGEST_CELL:,} characters. Close it, or remove it."
        ) from None
