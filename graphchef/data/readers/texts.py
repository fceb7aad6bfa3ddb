"""What the text formats with a syntax of their own share with tables: encodings and decimal marks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from graphchef.data.options import Options
from graphchef.data.readers.archives import open_limited
from graphchef.data.readers.failures import decoding
from graphchef.data.tables.decoding import decode
from graphchef.data.tables.reading import given_decimal
from graphchef.data.tables.table import Table


def read_text(path: Path, options: Options) -> tuple[str, list[str]]:
    """The text, with \\n for every line ending, and a note if its encoding was a guess."""
    with decoding(path), open_limited(path) as file:
        return decode(path.name, file.read(), options.text_encoding)


def with_reading(table: Table, options: Options, notes: Sequence[str] = ()) -> Table:
    return replace(table, notes=(*notes, *table.notes), given_decimal=given_decimal(options))
