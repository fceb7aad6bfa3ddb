"""`read_table`: the one reader of CSV, TSV, whitespace-separated and .xlsx files, gzipped or not."""

from __future__ import annotations

import os
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from graphchef import progress
from graphchef.arrays import Array
from graphchef.data.names import key_of
from graphchef.data.options import Options, TableSource
from graphchef.data.readers.failures import decoding
from graphchef.data.remembering import features_in
from graphchef.data.tables import limits
from graphchef.data.tables.cells import text_of
from graphchef.data.tables.decoding import decode
from graphchef.data.tables.layout import IsHeader, find_layout, reach
from graphchef.data.tables.numbers import is_number
from graphchef.data.tables.splitting import (
    COMMENT,
    FENCE,
    SPACES,
    Row,
    find_separator,
    named_separator,
    split_rows,
    without_dictionaries,
)
from graphchef.data.tables.table import Table
from graphchef.data.tables.tidying import tidy
from graphchef.data.tables.workbooks import file_and_sheet, sheet_rows
from graphchef.errors import GraphChefError

HEADER_HINT = "; --header says otherwise"
_SAMPLE, _BATCH = 200, 250  # rows
_DECIMALS = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}
_GZIP, _ZIP, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_table(
    path: TableSource, options: Options, *, is_header: IsHeader | None = None, may_be_empty: bool = False
) -> Table:
    """The table in a file or a DataFrame. The format is told from the content, not from the name.

    `is_header` is asked about the first row's cells unless `options.header` is set, and may answer None.
    A path such as `book.xlsx#Links` names a sheet.
    """
    is_file = isinstance(path, str | os.PathLike)
    table = _from_file(path, options, is_header) if isinstance(path, str | os.PathLike) else _from_frame(path)
    if not len(table) and not may_be_empty:
        remedy = "Add some, or give --no-header if that row is data." if is_file else "Add some."
        raise GraphChefError(f"{table.name} has no rows below its header. {remedy}")
    return replace(table, given_decimal=given_decimal(options))


def _from_file(given: str | os.PathLike[str], options: Options, is_header: IsHeader | None) -> Table:
    path, sheet = file_and_sheet(given)
    name, content = path.name, _content(path)
    separator, n_lines = None, None
    if content.startswith(_ZIP):
        rows, notes = sheet_rows(name, content, sheet or options.sheet)
    else:
        text, notes = decode(name, content, options.text_encoding)
        text, more = without_dictionaries(name, text)
        separator, notes = _separator(text, options), notes + more
        rows, n_lines = split_rows(name, text, separator), text.count("\n") + 1
    del content
    table = _gather(name, rows, n_lines, separator, options.header, _knowing_names(options, is_header))
    return replace(table, notes=(*notes, *table.notes))


def _knowing_names(options: Options, is_header: IsHeader | None) -> IsHeader:
    """A row that holds a column's known name is the header, even with a heading such as 2020 beside it."""
    given = (options.target, options.smiles, options.id_column, options.group, options.split_column)
    # A recipe's target is not among them, since "active" may be a class in a new file without a header.
    known = (options.remembered.get("id_column"), *features_in(options.remembered))
    names = {key_of(name) for name in (*given, *known) if name and not is_number(name)}

    def answer(cells: Sequence[str]) -> bool | None:
        said = is_header(cells) if is_header else None
        return True if said is None and names.intersection(map(key_of, cells)) else said

    return answer


def _separator(text: str, options: Options) -> str:
    given = options.separator and named_separator(options.separator)
    # Of several files, one that did not need the option may have another separator.
    is_alone = options.edges is None and options.graph_labels is None
    return given if given and (is_alone or given in text) else find_separator(text)


def given_decimal(options: Options) -> str | None:
    if options.decimal is not None and options.decimal.lower() not in _DECIMALS:
        raise GraphChefError(f"{options.decimal!r} is no decimal mark. Give --decimal point or comma.")
    return options.decimal and _DECIMALS[options.decimal.lower()]


def _content(path: Path) -> bytes:
    with decoding(path):
        limits.check_bytes(path.name, path.stat().st_size)
        content = path.read_bytes()
        if content.startswith(_GZIP):
            content = _gunzipped(path)
    if content.startswith(_OLD_EXCEL):
        raise GraphChefError(
            f"{path.name} is an old .xls workbook, or has a password. Save it as plain .xlsx or as CSV."
        )
    return content


def _gunzipped(path: Path) -> bytes:
    from graphchef.data.readers.archives import open_limited

    pieces, size = [], 0
    with open_limited(path) as file:
        while piece := file.read(1 << 24):
            limits.check_bytes(path.name, size := size + len(piece))
            pieces.append(piece)
    return b"".join(pieces)


def _from_frame(frame: pd.DataFrame) -> Table:
    if not isinstance(frame, pd.DataFrame):
        raise GraphChefError(f"A {type(frame).__name__} is no table. Give a path or a pandas DataFrame.")
    name = "the DataFrame"
    limits.check_shape(name, *frame.shape)
    is_named = not isinstance(frame.columns, pd.RangeIndex)
    header = [text_of(each) if is_named else f"column {n}" for n, each in enumerate(frame.columns, start=1)]
    columns = [frame.iloc[:, position] for position in range(len(header))]
    values: list[Iterable[object]] = [c.to_numpy() if c.dtype.kind == "f" else c.tolist() for c in columns]
    for level in reversed(range(frame.index.nlevels)):
        if (title := text_of(frame.index.names[level])) not in header:
            header.insert(0, title)
            values.insert(0, frame.index.get_level_values(level).tolist())
    cells = [np.array([text_of(value) for value in each], dtype=object) for each in values]
    table = tidy(name, header, cells, np.arange(1, len(frame) + 1), is_file=False)
    return replace(table, has_header=is_named, unit="row")


def _gather(
    name: str,
    rows: Iterator[Row],
    n_lines: int | None,
    separator: str | None,
    header: bool | None,
    is_header: IsHeader | None,
) -> Table:
    lone_gaps: list[int] = []
    filled = _filled(rows, lone_gaps)
    first = list(islice(filled, _SAMPLE))
    if first and first[0][1][0].startswith(FENCE):
        filled = (row for row in chain(first, filled) if not row[1][0].startswith(FENCE))
        first = list(islice(filled, _SAMPLE))
    if not first:
        raise GraphChefError(f"{name} is empty. Give a table with at least one row.")
    layout = find_layout(first, header, is_header)
    body, names = first[layout.above :], layout.header
    if names is not None and _lacks_name_of_index(names, body):
        names = ["", *names]
    width = (
        len(names) if names else max((len(cells) for _, cells in body if not _is_remark(cells)), default=1)
    )
    limits.check_shape(name, n_lines or 0, width)
    cells, lines, short = _columns(name, chain(body, filled), width, n_lines, separator)
    table = tidy(name, names, cells, lines, is_file=True)
    if separator and width == 1 and len(table):
        table = _with_gaps(table, lone_gaps, after=first[layout.above - 1][0] if layout.above else 0)
    notes = []
    if skipped := layout.above - (names is not None):
        notes.append(f"Lines above the table in {name}, passed over: {skipped:,}.")
    if names is None and header is None:
        notes.append(f"{name} has no header, so its first row is data{HEADER_HINT}.")
    if separator and (short := np.intersect1d(short, table.lines).tolist()):
        notes.append(
            f"Rows of {name} that end early, and count as empty from there: {len(short):,} "
            f"(the first is line {short[0]:,})."
        )
    return replace(
        table, separator=separator, unit="line" if separator else "row", notes=(*notes, *table.notes)
    )


def _filled(rows: Iterator[Row], lone_gaps: list[int]) -> Iterator[Row]:
    """The rows that are not blank, stripped. Those of just one empty cell add their line to `lone_gaps`."""
    for line, cells in rows:
        if any(kept := [*map(str.strip, cells)]):
            yield line, kept
        elif cells == [""]:
            lone_gaps.append(line)


def _with_gaps(table: Table, lines: list[int], after: int) -> Table:
    """In a table of one column, pandas writes an empty cell as "" to tell it from a blank line."""
    gaps = np.array([line for line in lines if line > after], np.int64)
    places = np.searchsorted(table.lines, gaps)
    columns = {name: np.insert(cells, places, "") for name, cells in table.columns.items()}
    return replace(table, columns=columns, lines=np.insert(table.lines, places, gaps))


def _lacks_name_of_index(header: list[str], body: list[Row]) -> bool:
    """R writes a row's name before its cells, and no heading above it."""
    is_wider = all(len(cells) == len(header) + 1 for _, cells in body) and any(cells[-1] for _, cells in body)
    return is_wider and [cells[0] for _, cells in body] == [str(n + 1) for n in range(len(body))]


def _is_remark(cells: list[str]) -> bool:
    return cells[0].startswith(COMMENT) and re.match(r"[#%/]+( |$)", cells[0]) is not None


def _columns(
    name: str, rows: Iterator[Row], width: int, n_lines: int | None, separator: str | None
) -> tuple[list[Array], Array, list[int]]:
    """Each column's cells, each row's line, and the lines of the rows that were too short."""
    # Arrays, since the garbage collector would walk through long lists again and again.
    blocks, lines, short = [np.empty((0, width), object)], array("q", [0]), []
    with progress.bar(f"Reading {name}", n_lines) as advance:
        while batch := list(islice(rows, _BATCH)):
            before, kept = lines[-1], []
            for line, cells in batch:
                if len(cells) != width or cells[0][:1] == "#":
                    if _is_remark(cells) and (
                        separator == SPACES or len(cells) != width or reach(cells) == 1
                    ):
                        continue
                    short += [line] * (len(cells) < width)
                    cells = _fitted(f"Line {line:,} of {name}", cells, width, separator)
                kept.append(cells)
                lines.append(line)
            limits.check_shape(name, len(lines) - 1, width)
            blocks.append(np.array(kept, dtype=object).reshape(-1, width))
            advance(lines[-1] - before)
    columns = [np.concatenate([block[:, position] for block in blocks]) for position in range(width)]
    return columns, np.array(lines[1:], dtype=np.int64), short


def _fitted(place: str, cells: list[str], width: int, separator: str | None) -> list[str]:
    if separator == SPACES and len(cells) != width:
        raise GraphChefError(
            f"{place} has {len(cells):,} cells, not {width:,}, and spaces cannot show which is which. "
            "Quote any cell that is empty or has a space, or name another --separator."
        )
    if reach(cells) > width:
        remedy = f"Quote any cell that holds {separator!r}, or name another --separator."
        raise GraphChefError(
            f"{place} has {reach(cells):,} cells, but the table has {width:,} columns. "
            f"{remedy if separator else 'Give every column a heading.'}"
        )
    return [*cells[:width], *[""] * (width - len(cells))]
