"""Text files with the same count of numbers on each line."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

import numpy as np

from graphchef.arrays import Array
from graphchef.errors import GraphChefError, warn

BLOCK_CHARACTERS = 1 << 22
LARGEST_ID = int(np.iinfo(np.int32).max)
NUMBER = re.compile(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE)


def read_numbers(file: IO[bytes], where: str, *, ids: bool = False, width: int | None = None) -> Array:
    """Lines x `width` (by default, the first line's): int32 if `ids`, else floats.

    Blank lines and comments are skipped. NumPy parses a block of clean lines; any other block is parsed
    line by line, to forgive or to blame.
    """
    parts: list[Array] = []
    separator, first_line = "", 1
    for block in _blocks(file):
        lines = block.split("\n")
        if block.strip():
            separator = separator or _separator(block)
            if separator == "," and not ids:
                _refuse_decimal_commas(block, where)
            part = _parse_clean(lines, separator, ids, width)
            if part is None:
                part = _parse_each(lines, separator, ids, width, where, first_line)
            if len(part):
                parts.append(part.astype(np.int32) if ids else part)
                width = part.shape[1]
            _warn_if_cut(lines, where)
        first_line += len(lines) - 1
    return np.concatenate(parts) if parts else np.zeros((0, width or 1), np.int32 if ids else np.float64)


def _blocks(file: IO[bytes]) -> Iterator[str]:
    is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    file.seek(0)
    with io.TextIOWrapper(file, encoding="utf-16" if is_wide else "utf-8-sig", errors="replace") as text:
        while block := text.read(BLOCK_CHARACTERS):
            block += text.readline()
            yield re.sub(r"(?m)^[ \t]*#( .*)?$", "", block) if "#" in block else block


def _separator(block: str) -> str:
    line = block.lstrip().partition("\n")[0].strip()
    if ";" in line:
        return ";"
    return "," if "," in line and not re.search(r"[0-9]\t+[-+0-9]", line) else " "


def _refuse_decimal_commas(block: str, where: str) -> None:
    """No program writes a number as 05, so 1,05 is one number where the format would read two."""
    if found := re.search(r"(?<![0-9])[0-9]+,0[0-9]+", block):
        raise GraphChefError(
            f"{where} has {found[0]!r}, but commas separate its columns. Write decimals with a point."
        )


def _warn_if_cut(lines: list[str], where: str) -> None:
    """A line cut inside its last number still parses."""
    *whole, last = lines
    if last.strip() and len(whole) > 9 and len(last) < min(len(line) or len(last) + 1 for line in whole):
        warn(f"{where} ends in {last[:40]!r}, its shortest line, with no line break. Check that it is whole.")


def _parse_clean(lines: list[str], separator: str, ids: bool, width: int | None) -> Array | None:
    try:
        kind = np.int64 if ids else np.float64
        rows: Array = np.loadtxt(lines, kind, comments=None, delimiter=separator.strip() or None, ndmin=2)
    except (ValueError, OverflowError):
        return None
    fits = not ids or (rows.min() > -LARGEST_ID and rows.max() <= LARGEST_ID)
    return rows if fits and width in (None, rows.shape[1]) else None


def _parse_each(
    lines: list[str], separator: str, ids: bool, width: int | None, where: str, first_line: int
) -> Array:
    rows = []
    for number, line in enumerate(lines, first_line):
        if not (fields := _fields(line, separator)):
            continue
        if len(fields) != (width or len(fields)) or not all(_is_number(field, ids) for field in fields):
            kind = "id" if ids else "number"
            expected = f"one {kind}" if width == 1 else f"{width or 'a row of'} {kind}s"
            raise GraphChefError(
                f"Line {number:,} of {where} is {line.strip()[:40]!r}, not {expected}. "
                "Correct or remove the line, or get the file again if it is cut short."
            )
        width = len(fields)
        rows.append([float(field) for field in fields])
    return np.array(rows)


def _fields(line: str, separator: str) -> list[str]:
    """Spreadsheets add quotes, empty cells at the end and, beside semicolons, decimal commas."""
    if separator == ";":
        line = line.replace(",", ".")
    if separator == " ":
        line = line.replace('"', " ")
    cells = line.replace("\N{MINUS SIGN}", "-").split(separator.strip() or None)
    fields = [cell.strip().strip('"').strip() for cell in cells]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _is_number(field: str, is_id: bool) -> bool:
    if not NUMBER.fullmatch(field):
        return False
    return not is_id or (float(field).is_integer() and abs(float(field)) < LARGEST_ID)
