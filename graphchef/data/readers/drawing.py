"""The node attributes with which Gephi, Cytoscape, yEd and igraph record a drawing."""

from __future__ import annotations

import re
from collections.abc import Iterable

from graphchef.data.tables.table import Table

# Those after the colon count only beside all those before it: alone, `x` or `size` may be a measurement.
_TOGETHER = {
    ("x", "y"): ("z", "size", "width", "height", "shape"),
    ("r", "g", "b"): ("a", "alpha", "size"),
    ("suid",): ("selected", "shared name"),
    ("root_index",): (),
}
_COLOUR = re.compile(r"(#|0x)[0-9a-f]{3,8}|rgba?\(.*\)|", re.IGNORECASE)


def drawing_attributes(table: Table, keep: Iterable[str | None]) -> list[str]:
    """`keep` are those that the user has given a job, such as a target called y."""
    kept = set(map(table.get, keep))
    names = [name for name in table.names if name not in kept]
    present = {name.lower() for name in names}
    drawn = {key for keys, others in _TOGETHER.items() if present >= set(keys) for key in (*keys, *others)}
    return [
        name
        for name in names
        if name.lower() in drawn
        or (any(table.cells(name)) and all(map(_COLOUR.fullmatch, table.cells(name))))
    ]
