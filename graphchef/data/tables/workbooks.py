"""The rows of one sheet of an .xlsx workbook. A formula gives its saved value, and is never run."""

from __future__ import annotations

import io
import os
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from graphchef.data.names import matching
from graphchef.data.readers.failures import decoding
from graphchef.data.tables import limits
from graphchef.data.tables.cells import text_of
from graphchef.data.tables.splitting import Row
from graphchef.errors import GraphChefError, listing

MOST_ROWS = 2**20  # as in Excel


def file_and_sheet(given: str | os.PathLike[str]) -> tuple[Path, str | None]:
    text = os.path.expanduser(given)  # noqa: PTH111 (Path's own raises on an unknown user)
    match = re.fullmatch(r"(.*\.xls[xm])#(.+)", text, re.IGNORECASE)
    return (Path(match[1]), match[2]) if match else (Path(text), None)


def sheet_rows(name: str, content: bytes, sheet: str | None) -> tuple[Iterator[Row], list[str]]:
    """The rows, as they are unpacked, and a note if there was a choice of sheets."""
    import openpyxl

    with decoding(name):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check_bytes(name, sum(member.file_size for member in archive.infolist()))
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
        sheets = {each.title: each for each in book.worksheets}
        chosen = _named(name, sheet, list(sheets)) if sheet is not None else _only_table(name, sheets)
    is_choice = sheet is None and len(sheets) > 1
    return _rows(name, sheets[chosen]), [f"Read the sheet {chosen!r} of {name}."] if is_choice else []


def _named(name: str, sheet: str, titles: list[str]) -> str:
    if (found := matching(sheet, titles)) is None:
        raise GraphChefError(f"{name} has no sheet {sheet!r}. Give --sheet one of {listing(titles)}.")
    return found


def _only_table(name: str, sheets: dict[str, Any]) -> str:
    """A sheet of notes, with a cell to a row, gives way to one with a table."""
    widths = {
        title: max((sum(map(bool, cells)) for _, cells in islice(_rows(name, sheet), 100)), default=0)
        for title, sheet in sheets.items()
        if sheet.sheet_state == "visible"
    }
    found = [title for title in widths if widths[title] > 1] or [title for title in widths if widths[title]]
    if len(found) > 1:
        raise GraphChefError(
            f"{name} has tables on the sheets {listing(found)}. Choose one with --sheet, "
            f"or as '{name}#{found[-1]}' after --edges or --graph-labels."
        )
    return found[0] if found else next(iter(sheets))


def _rows(name: str, sheet: Any) -> Iterator[Row]:
    with decoding(name):
        sheet.reset_dimensions()  # some programs declare a size that is wrong
        for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            if line > MOST_ROWS:
                raise GraphChefError(f"{name} has more than {MOST_ROWS:,} rows. Save it as CSV.")
            yield line, [text_of(value) for value in values]
