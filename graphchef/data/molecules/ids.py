"""What each row of a molecule table is called."""

from __future__ import annotations

import re

import numpy as np

from graphchef.arrays import Array
from graphchef.data.names import key_of
from graphchef.data.options import Options
from graphchef.data.tables.kinds import Profile, is_id_name
from graphchef.data.tables.table import Table

_NAME = re.compile(
    r"(mol|molecule|compound|cmpd|drug|chemical)?(name|title|id|)|(pubchem)?cid|cas(rn|no|number)?"
)
_COUNTER = re.compile(r"#|no\.?|nr\.?|num|number|row|idx|index")


def id_column_of(table: Table, structures: str | None, options: Options) -> str | None:
    """Unless it is given: the most distinct of the columns that could be ids, and a counter only last."""
    if options.id_column is not None:
        return table.find(options.id_column, "--id-column")
    jobs = (options.target or options.remembered.get("target"), options.group, options.split_column)
    taken = {structures, *map(table.get, (*jobs, *options.ignore))}
    if (before := table.get(options.remembered.get("id_column"))) and before not in taken:
        return before
    profiles = (Profile(table, name) for name in table.names if name not in taken)
    possible = [each for each in profiles if _could_be_ids(each, options)]
    return max(possible, key=_merit).name if possible else None


def _could_be_ids(profile: Profile, options: Options) -> bool:
    """By its heading or, without a header, by holding no measurements; and it must mostly differ."""
    if profile.table.has_header:
        fits = is_id_name(profile.name) or _NAME.fullmatch(key_of(profile.name)) is not None
    else:
        is_whole = all(map(str.isdecimal, filter(None, profile.texts)))
        fits = not profile.is_numeric or (is_whole and (options.threshold is None or bool(options.target)))
    return fits and 2 * profile.n_distinct > profile.n_filled


def _merit(profile: Profile) -> tuple[int, bool]:
    return profile.n_distinct, _COUNTER.fullmatch(key_of(profile.name)) is None


def row_ids(table: Table, column: str | None) -> Array:
    """A row without an id is called by its position, from 0."""
    if column is None:
        return np.arange(len(table), dtype=np.int32)
    return np.array([cell or str(row) for row, cell in enumerate(table.cells(column))], dtype=object)
