"""What each row of a molecule table is called."""

from __future__ import annotations

import re
from collections.abc import Collection

import numpy as np

from graphchef.arrays import Array
from graphchef.data.names import key_of
from graphchef.data.options import Options
from graphchef.data.tables.kinds import Profile, is_id_name
from graphchef.data.tables.table import Table

_NAME = re.compile(r"(mol|molecule|compound|cmpd|drug|chemical)?(name|title|id|)|cid|cas(rn|no|number)?")
_COUNTER = re.compile(r"#|no\.?|nr\.?|num|number|row|idx|index")


def named_id_column(table: Table, structures: str | None, options: Options) -> str | None:
    """The column that the user or its heading says is the id: the most distinct, but a counter only last."""
    if options.id_column is not None:
        return table.find(options.id_column, "--id-column")
    jobs = (options.target or options.remembered.get("target"), options.group, options.split_column)
    taken = {structures, *map(table.get, (*jobs, *options.ignore))}
    if (before := table.get(options.remembered.get("id_column"))) and before not in taken:
        return before
    named = [name for name in table.names if name not in taken and (is_id_name(name) or _is_name(name))]
    varied = [each for name in named if 2 * (each := Profile(table, name)).n_distinct > len(table)]
    best = max(
        varied, key=lambda each: (each.n_distinct, not _COUNTER.fullmatch(key_of(each.name))), default=None
    )
    return best.name if best else None


def _is_name(heading: str) -> bool:
    return _NAME.fullmatch(key_of(heading)) is not None


def unnamed_id_column(table: Table, taken: Collection[str | None]) -> str | None:
    """Without a header, the first column that mostly differs from row to row and holds no fractions."""
    for name in () if table.has_header else table.names:
        profile = Profile(table, name)
        is_measured = profile.is_numeric and not all(map(str.isdecimal, filter(None, profile.texts)))
        if name not in taken and 2 * profile.n_distinct > profile.n_filled and not is_measured:
            return name
    return None


def row_ids(table: Table, column: str | None) -> Array:
    """A row without an id is called by its position, from 0."""
    if column is None:
        return np.arange(len(table), dtype=np.int32)
    return np.array([cell or str(row) for row, cell in enumerate(table.cells(column))], dtype=object)
