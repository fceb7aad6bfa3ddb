"""An edge table: whether it has a header, which columns hold the two ends, and what the others become."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import Column
from graphchef.data.names import key_of
from graphchef.data.options import Options, TableSource
from graphchef.data.readers.node_ids import Candidates
from graphchef.data.tables.cells import categories_of, distinct
from graphchef.data.tables.classes import holds_measurements
from graphchef.data.tables.kinds import Profile
from graphchef.data.tables.numbers import is_number
from graphchef.data.tables.reading import HEADER_HINT, read_table
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, listing, warn

MOST_EDGE_TYPES = 100
_PAIRS = (
    *(("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("src", "tgt")),
    *(("source", "destination"), ("origin", "destination"), ("sender", "receiver"), ("sender", "recipient")),
    *(("start", "end"), ("head", "tail"), ("u", "v"), ("parent", "child"), ("1", "2"), ("a", "b")),
)
_NO_END = re.compile(r"weight|count|value|type|label|time|timestamp|year|(edge|link)?id|graph(id)?|index|key")
_SAMPLE = 2_000  # rows


@dataclass(frozen=True, eq=False)
class EdgeTable:
    table: Table
    source: str
    target: str
    notes: tuple[str, ...]

    @property
    def ends(self) -> Array:
        """Rows x 2 cells."""
        return np.column_stack([self.table.cells(self.source), self.table.cells(self.target)])


def read_edge_table(source: TableSource, options: Options, nodes: Candidates | None) -> Table:
    """The first row is data if it names a node, of the node table or of a later row."""

    def is_header(cells: Sequence[str]) -> bool | None:
        given = {key_of(name) for name in (options.from_column, options.to_column) if name}
        if named_ends(cells, surely=True) or (given and given <= set(map(key_of, cells))):
            return True
        if len(cells) > 2 and cells[0] == "" and all(cells[1:]):  # above an index
            return True
        if nodes is None:
            return None
        if any(is_number(cell) or nodes.best_share([cell]) for cell in cells if cell):
            return False
        return bool(named_ends(cells)) or sum(map(nodes.resemble, cells)) < 2

    is_file = isinstance(source, str | os.PathLike)
    if nodes is not None:
        table = read_table(source, options.for_second_table(), is_header=is_header, may_be_empty=True)
        # --header speaks of the node table, so it is no remedy here.
        table = replace(table, notes=tuple(note.replace(HEADER_HINT, "") for note in table.notes))
        return table if is_file else replace(table, name="the DataFrame of edges")
    table = read_table(source, options, is_header=is_header, may_be_empty=True)
    if not len(table):  # with no row to compare it with, only its content can show that a row is data
        return read_table(
            source, options, is_header=lambda cells: is_header(cells) or _heads_molecules(cells)
        )
    if is_file and table.has_header and options.header is None and not is_header(table.names):
        ends = [table.cells(name) for name in table.names[:2]]
        if any((cells == name).any() for cells in ends for name in table.names[:2]):
            return read_table(source, options, is_header=lambda _: False)
    return table


def _heads_molecules(cells: Sequence[str]) -> bool | None:
    from graphchef.data.readers.molecules import is_header

    return is_header(cells)


def named_ends(names: Sequence[str], *, surely: bool = False) -> tuple[str, str] | None:
    """The columns called like source and target. `surely` leaves out the names that could be ids."""
    stems = {re.sub(r"node|vertex|name|id|\W", "", key_of(name)): name for name in reversed(names)}
    pairs = (pair for pair in _PAIRS if not surely or len(pair[0]) > 1)
    return next(((stems[one], stems[other]) for one, other in pairs if one in stems and other in stems), None)


def looks_like_edges(table: Table) -> bool:
    """By the names of its columns or, without any, by the first two having values in common."""
    if table.has_header and named_ends(table.names):
        return True
    if len(table.names) < 2 or len(table.names) > (2 if table.has_header else 4):
        return False
    one, other = (set(table.cells(name)) for name in table.names[:2])
    return 10 * len(one & other) >= min(len(one), len(other)) and len(other) > 2


def find_ends(table: Table, options: Options, nodes: Candidates | None, graph: str | None) -> EdgeTable:
    source = options.from_column and table.find(options.from_column, "--from-column")
    target = options.to_column and table.find(options.to_column, "--to-column")
    if source and source == target:
        raise GraphChefError(f"--from-column and --to-column both name {source!r}. Give two columns.")
    if source and target:
        return EdgeTable(table, source, target, ())
    _refuse_matrix(table)
    if not len(table) and not options.remembered:
        warn(f"{table.name} has no edges below its first row, {listing(table.names)}.")
    free = [name for name in table.names if name not in (graph, table.get(options.edge_type))]
    one, other = (table.get(options.remembered.get(key)) for key in ("from_column", "to_column"))
    named = (one, other) if one and other and table.has_header else _named_and_fitting(table, free, nodes)
    pair = (
        named
        if named and (source or target) in (None, *named)
        else _by_content(table, free, nodes, source or target)
    )
    if source == pair[1] or target == pair[0]:
        pair = pair[1], pair[0]
    is_plain = pair == named or not table.has_header
    note = f"Edges go from {pair[0]!r} to {pair[1]!r}; --from-column and --to-column name others."
    return EdgeTable(table, *pair, () if is_plain else (note,))


def _refuse_matrix(table: Table) -> None:
    """An adjacency matrix is square but for any column of names, with one value down its diagonal."""
    n = len(table)
    if n < 3 or len(table.names) - n not in (0, 1) or named_ends(table.names, surely=True):
        return
    square = [table.cells(name) for name in table.names[-n:]]
    is_numeric = all(is_number(cell) for cells in square for cell in set(cells) if cell)
    is_plain = n > 4 or set(np.concatenate(square)) <= {"0", "1", ""}
    if is_numeric and is_plain and len({cells[row] for row, cells in enumerate(square)}) == 1:
        raise GraphChefError(
            f"{table.name} looks like an adjacency matrix. Give a row for each edge or, if it has one "
            "already, name --from-column and --to-column."
        )


def _named_and_fitting(table: Table, free: list[str], nodes: Candidates | None) -> tuple[str, str] | None:
    """Columns called start and end may hold dates."""
    pair = named_ends(free) if table.has_header else None
    if pair and nodes and len(free) > 2 and not all(_share(table, name, nodes) for name in pair):
        return None
    return pair


def _share(table: Table, name: str, nodes: Candidates) -> float:
    return nodes.best_share([text for text in distinct(table.cells(name)[:_SAMPLE])[1] if text])


def _by_content(
    table: Table, free: list[str], nodes: Candidates | None, given: str | None
) -> tuple[str, str]:
    if len(free) < 2:
        raise GraphChefError(
            f"{table.name} has only the column {listing(free)}, but an edge has two ends. "
            "Give a row for each edge, or name the --separator."
        )
    fitting = free if len(free) == 2 else [name for name in free if not _NO_END.fullmatch(key_of(name))]
    if nodes and len(fitting) > 2:
        fitting = [name for name in fitting if _share(table, name, nodes) > 0.5]
    if not table.has_header and any((table.cells(name) == "").any() for name in fitting[2:]) and nodes:
        raise GraphChefError(
            f"The rows of {table.name} list different numbers of nodes. Give a row for each edge or, if it "
            "has one already, name --from-column 'column 1' and --to-column 'column 2'."
        )
    if given is None and not table.has_header:
        _refuse_other_ends(table, fitting)
    if given is None and not (table.has_header and len(table)):
        fitting = fitting[:2] if len(fitting) > 1 else free[:2]
    if len(fitting) != 2 or given not in (None, *fitting):
        raise GraphChefError(
            f"The two ends of an edge could be any of {listing(fitting if len(fitting) > 2 else free)} in "
            f"{table.name}. Name them with --from-column and --to-column."
        )
    return fitting[0], fitting[1]


def _refuse_other_ends(table: Table, fitting: list[str]) -> None:
    """Without a header the first two columns are the ends, unless the layout suggests otherwise."""
    if len(table) == 2 and len(fitting) > 4:
        raise GraphChefError(
            f"{table.name} seems to hold a row of sources and a row of targets. Give a row for each edge or, "
            "if it has one already, name --from-column 'column 1' and --to-column 'column 2'."
        )
    if len(table) < 4 or len(fitting) < 3:
        return
    first, second, third = (table.cells(name)[:_SAMPLE].tolist() for name in fitting[:3])
    counts_rows = any(first == [str(start + row) for row in range(len(first))] for start in (0, 1))
    if counts_rows and len(set(third)) > 2 and set(second) & set(third):
        raise GraphChefError(
            f"{fitting[0]!r} of {table.name} counts the rows, so it may be an index and no end of an edge. "
            f"Name the ends, such as --from-column {fitting[1]!r} --to-column {fitting[2]!r}."
        )


@dataclass(frozen=True)
class EdgeColumns:
    typed: tuple[Column, ...]  # the edge type, if there is one
    written: tuple[Column, ...]  # every column that could be it
    notes: tuple[str, ...]

    def take(self, rows: Array) -> EdgeColumns:
        typed, written = (tuple(each.take(rows) for each in part) for part in (self.typed, self.written))
        return replace(self, typed=typed, written=written)


def edge_columns(table: Table, others: list[str], options: Options) -> EdgeColumns:
    """From the columns besides the ends and the graph's id."""
    profiles = {name: Profile(table, name) for name in others}
    is_few = [len(profile.texts) <= 2 * MOST_EDGE_TYPES for profile in profiles.values()]
    written = tuple(profile.written for profile in compress(profiles.values(), is_few))
    typed, notes = list[Column](), list[str]()
    if options.edge_type is not None:
        name = table.find(options.edge_type, "--edge-type")
        profile = profiles.pop(name, None)
        if profile is None or profile.n_distinct > MOST_EDGE_TYPES or holds_measurements(profile):
            raise GraphChefError(
                f"The column {name!r} of {table.name} holds ids, measurements or more than "
                f"{MOST_EDGE_TYPES} kinds. Give --edge-type a column with a few categories."
            )
        column, notes = categories_of(profile.written)
        typed.append(column)
    remembered = table.get(needed := options.remembered.get("edge_type"))
    if needed and remembered is None and len(table) and not typed:
        raise GraphChefError(
            f"The recipe tells edges apart by the column {needed!r}, but {table.name} has "
            f"{listing(table.names)}. Add it, under that heading."
        )
    if unused := [name for name in profiles if name != remembered]:
        hint = "" if typed or options.remembered else " --edge-type makes relations of one's categories."
        notes.append(f"Edge columns not used, so every edge weighs the same: {listing(unused)}.{hint}")
    return EdgeColumns(tuple(typed), written, tuple(notes))
