"""Where a table lies among the rows of a file: below any title, with or without a header."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from graphchef.data.tables.cells import NO_VALUE
from graphchef.data.tables.numbers import is_number
from graphchef.data.tables.splitting import COMMENT, Row

IsHeader = Callable[[Sequence[str]], bool | None]
MOST_TITLE_ROWS = 50


@dataclass(frozen=True)
class Layout:
    above: int  # rows before the table
    header: list[str] | None


def find_layout(rows: list[Row], header: bool | None, is_header: IsHeader | None) -> Layout:
    """From the first rows that are not blank, with their cells stripped."""
    cells = [row for _, row in rows]
    width = _usual_width(cells)

    def heads(position: int, row: list[str]) -> bool:
        said = is_header(row) if header is None and is_header else header
        return _looks_like_header(row, cells[position + 1 :]) if said is None else said

    start = 0
    while start < min(len(rows) - 1, MOST_TITLE_ROWS) and _is_comment(cells[start], width):
        start += 1
    first = start
    while start < min(len(rows) - 1, MOST_TITLE_ROWS) and _is_title(rows, start, width):
        start += 1
    if start + 2 < len(rows) and _groups_columns(cells[start], cells[start + 1]):
        below = cells[start + 1]
        start += bool((is_header and is_header(below)) or _heads_numbers(below, cells[start + 2 :]))
    if heads(start, cells[start]):
        return Layout(start + 1, _uncommented(cells[start]))
    if (
        first
        and header is None
        and _is_commented_header(names := _uncommented(cells[first - 1]), cells[first])
    ):
        return Layout(first, names)
    # Without a header to end it, a short first row may be data, unless it reads as a sentence.
    while first < start and " " in cells[first][0] and not any(cells[first][1:]):
        first += 1
    return Layout(first, None)


def reach(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return max((position + 1 for position, cell in enumerate(cells) if cell), default=0)


def _is_value(cell: str) -> bool:
    """A number, or a bound such as >100."""
    return is_number(cell.lstrip("<>=~≤≥ "))


def _usual_width(rows: list[list[str]]) -> int:
    """The commonest number of filled cells; the larger of two."""
    data = [row for row in rows if not row[0].startswith(COMMENT)] or rows
    counts = Counter(sum(map(bool, row)) for row in data)
    return max(counts, key=lambda width: (counts[width], width))


def _is_comment(cells: list[str], width: int) -> bool:
    """`#id,age` and `#,name` are headers, and `#python,#rust` is an edge."""
    if cells[0].lower().startswith("sep="):
        return True
    is_marked = cells[0].startswith(COMMENT)
    return is_marked and (reach(cells) < max(width, 2) or re.match(r"[#%/]+ ", cells[0]) is not None)


def _is_title(rows: list[Row], position: int, width: int) -> bool:
    cells = rows[position][1]
    filled = sum(map(bool, cells))
    if filled == 1 and cells[0] == "" and reach(cells) == reach(rows[position + 1][1]) == 2:
        return False  # the header of an index and one column
    if filled == 1:
        return width > 1 or reach(rows[position + 1][1]) > 1 or _gap_follows(rows, position)
    is_narrow = reach(cells) < width and not any(map(_is_value, rows[position + 1][1]))
    return (is_narrow and filled < width - 1) or (filled != width and _gap_follows(rows, position))


def _gap_follows(rows: list[Row], position: int) -> bool:
    """Whether a blank line sets this row off from a header, in a file that is not double-spaced."""
    if len(rows) < position + 3:
        return False
    (line, cells), (below, header), (third, _) = rows[position : position + 3]
    is_prose = any(" " in cell or cell.endswith(":") for cell in cells)
    is_named = not any(map(_is_value, header)) and reach(header) >= min(reach(cells), 2)
    is_header = len(cells) == len(header) > 1 and all(cells)
    return below > line + 1 and third == below + 1 and is_prose and is_named and not is_header


def _uncommented(header: list[str]) -> list[str]:
    return [header[0].removeprefix("#").strip() or header[0], *header[1:]]


def _is_commented_header(names: list[str], below: list[str]) -> bool:
    """As NumPy writes one: `# source,target`."""
    is_word = all(re.fullmatch(r"[^\W\d][\w.-]*", name) for name in names)
    return is_word and len(names) == len(below) > 1


def _groups_columns(cells: list[str], below: list[str]) -> bool:
    """Whether a row could hold headings that each span several of the columns below."""
    return len(below) > 2 and all(below) and not all(cells) and not any(map(_is_value, (*cells, *below)))


def _below(position: int, first: list[str], rest: list[list[str]]) -> list[str]:
    cells = (row[position] for row in rest if position < len(row) and row != first)
    return [cell for cell in cells if cell.lower() not in NO_VALUE]


def _heads_numbers(first: list[str], rest: list[list[str]]) -> bool:
    """Whether a word stands above a column of numbers."""
    words = (
        place for place, cell in enumerate(first) if cell.lower() not in NO_VALUE and not _is_value(cell)
    )
    return any((below := _below(place, first, rest)) and all(map(_is_value, below)) for place in words)


def _looks_like_header(first: list[str], rest: list[list[str]]) -> bool:
    """A word above numbers says yes; a number, or a value that comes again below, says no."""
    if _heads_numbers(first, rest) or (first[0] == "" and all(first[1:]) and all(row[0] for row in rest)):
        return True
    return not any(_is_value(cell) or cell in _below(place, first, rest) for place, cell in enumerate(first))
