"""The lines of a .smi file as a table: a SMILES, then a name that may hold spaces."""

from __future__ import annotations

import re

import numpy as np

from graphchef.data.molecules.recognising import are_smiles, is_smiles, is_structure_name
from graphchef.data.names import key_of
from graphchef.data.tables.table import Table
from graphchef.data.tables.tidying import tidy
from graphchef.errors import GraphChefError

Line = tuple[int, str]  # its number, from 1, and its text
_SAMPLE = 50  # lines
_STRUCTURE = re.compile(r"(\S+(?: +\|[^|]*\|(?!\S))?)\s*(.*)")  # a CXSMILES has a space inside


def filled_lines(text: str) -> list[Line]:
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip(" \t,;")]


def is_delimited(lines: list[Line]) -> bool:
    """Whether this is a CSV file in all but name. No SMILES has a comma, a semicolon or a quote."""
    starts = [line.split(maxsplit=1)[0] for _, line in lines[:_SAMPLE] if line.split()]
    return 2 * sum(re.search(r'[,;"|]', start) is not None for start in starts) > len(starts)


def has_spaced_names(lines: list[Line]) -> bool:
    """Whether the lines are a SMILES and then any number of words, which no separator makes a table of."""
    rows = [line.split() for _, line in lines[:_SAMPLE] if line.split() and "\t" not in line]
    lengths = {len(words) for words in rows if is_smiles(words[0])}
    return len(lengths) > 1 and are_smiles([words[0] for words in rows])


def smi_table(name: str, lines: list[Line], has_header: bool | None) -> Table:
    top = _header_position(lines, has_header)
    header = None if top is None else _heading(lines[top][1])
    body = [each for each in lines[0 if top is None else top + 1 :] if not each[1].lstrip().startswith("#")]
    if not body:
        raise GraphChefError(f"{name} holds no molecules. Write a SMILES on each line.")
    rows = [_cells(f"Line {number:,} of {name}", line, header) for number, line in body]
    width = len(header) if header else max(map(len, rows))
    cells = np.array([row + [""] * (width - len(row)) for row in rows], dtype=object)
    return tidy(name, header, list(cells.T), np.array([number for number, _ in body]), is_file=True)


def _heading(line: str) -> list[str]:
    bare = line.lstrip("# ").rstrip()
    return [cell.strip() for cell in bare.split("\t")] if "\t" in bare else bare.split()


def _header_position(lines: list[Line], has_header: bool | None) -> int | None:
    """The last line above the molecules that names their column. A bad SMILES is never taken for it."""
    found = None
    for position, (_, line) in enumerate(lines[:_SAMPLE] if has_header is not False else ()):
        words, is_comment = line.lstrip("# ").split(), line.lstrip().startswith("#")
        if (
            not is_comment
            and words
            and (is_smiles(words[0]) or (found is not None and any(map(is_smiles, words))))
        ):
            break
        if any(map(is_structure_name, words[:1] if is_comment else words)):
            found = position
    return 0 if has_header and found is None and lines else found


def _cells(place: str, line: str, header: list[str] | None) -> list[str]:
    if "\t" in line.strip():
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
    elif header is None or (len(header) <= 2 and is_structure_name(header[0])):
        match = _STRUCTURE.fullmatch(line.strip())
        cells = list(filter(None, match.groups())) if match else []
    else:
        cells = _words(place, line.split(), header)
    if header and len(cells) > len(header):
        raise GraphChefError(
            f"{place} has {len(cells):,} cells, but the header has {len(header):,}. Give each a heading."
        )
    return cells


def _words(place: str, words: list[str], header: list[str]) -> list[str]:
    """Words to spare belong to the name, if there is one column of names."""
    spare = len(words) - len(header)
    names = [position for position, title in enumerate(header) if key_of(title).endswith(("name", "title"))]
    if spare > 0 and len(names) == 1:
        start, end = names[0], names[0] + spare + 1
        return [*words[:start], " ".join(words[start:end]), *words[end:]]
    if spare and len(words) > 1:
        raise GraphChefError(
            f"{place} has {len(words):,} cells, not {len(header):,}, and spaces cannot show which is which. "
            "Separate the cells with tabs, or write NA for an empty one."
        )
    return words
