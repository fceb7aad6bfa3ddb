"""Finding the rows that another table refers to, although the two files may spell an id differently."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal

import numpy as np
import pandas as pd

from graphchef.arrays import Array
from graphchef.data.names import key_of
from graphchef.data.tables.cells import distinct, plain
from graphchef.data.tables.kinds import is_id_name
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, listing, warn

INDEX = "(index)"  # stands for `Table.index` where a column's name is expected
_SURE_NAMES = ("id", "node", "nodeid", "name", "nodename")
_EXPONENT = re.compile(r"[1-9](\.[0-9]+)?[eE]\+[0-9]{2}")
_MANY_COLUMNS = 20
_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,. '][0-9]{3})+")


def _unformatted(text: str) -> str:
    """Without what saving can add: quotes, curls, doubled spaces, a .0, an exponent, grouped thousands."""
    text = plain(" ".join(unicodedata.normalize("NFKC", text).translate(_STRAIGHT).split()))
    if _EXPONENT.fullmatch(text):
        return plain(f"{Decimal(text).normalize():f}")
    if len(text) > 2 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1]
    return re.sub(r"[^0-9]", "", text) if _GROUPED.fullmatch(text) else text


def loosely(text: str) -> str:
    """Also without what typing or a spreadsheet can change: letter case and leading zeros."""
    text = _unformatted(text).casefold()
    return text.lstrip("0") or "0" if text.isdecimal() else text


def ids_in(table: Table, name: str) -> Array:
    """The column's cells, but 1 for 1.0 if all are whole numbers."""
    cells = table.index if name == INDEX and table.index is not None else table.cells(name)
    if all(map(str.isdecimal, cells)) or not all(
        plain(cell).lstrip("-").isdecimal() for cell in cells if cell
    ):
        return cells
    codes, texts = distinct(cells)
    whole = [plain(text) for text in texts]
    return np.array(whole, dtype=object)[codes] if len(set(whole)) == len(texts) else cells


def look_up(cells: Array, ids: Sequence[str], where: str) -> Array:
    """Each cell's position among the distinct `ids`, or -1. An inexact match must be the only one."""
    codes, texts = distinct(cells)
    position = {each: index for index, each in enumerate(ids)}
    found = np.array([position.get(text, -1) for text in texts], np.int64)
    _match(found, texts, ids, _unformatted, taken=())
    # A file that has 007 means another node by 7.
    padded = {index for index in found.tolist() if index >= 0 and ids[index].isdecimal()}
    if matched := _match(found, texts, ids, loosely, taken=padded):
        warn(
            f"Ids in {where} that match only without letter case or leading zeros: {len(matched):,}, such as "
            f"{texts[matched[0]]!r}, taken for {ids[found[matched[0]]]!r}."
        )
    return found[codes]


def _match(
    found: Array, texts: list[str], ids: Sequence[str], key: Callable[[str], str], taken: Collection[int]
) -> list[int]:
    """Fill in `found` where one id has the text's key, and return those places."""
    if not (open_places := [place for place in np.flatnonzero(found < 0).tolist() if texts[place]]):
        return []
    only: dict[str, int] = {}
    for position, each in enumerate(map(key, ids)):
        only[each] = -1 if each in only or position in taken else position
    found[open_places] = [only.get(key(texts[place]), -1) for place in open_places]
    return [place for place in open_places if found[place] >= 0]


class Candidates:
    """The columns of a table that could hold its ids."""

    def __init__(self, table: Table, names: Collection[str], within: Array | None = None) -> None:
        """`within` is each row's graph, if ids need to differ only inside one."""
        self.table = table
        self.is_unique: dict[str, bool] = {}
        self.values: dict[str, set[str]] = {}
        for name in names:
            cells = ids_in(table, name)
            codes, texts = distinct(cells)
            filled = cells != ""
            keys = (
                codes[filled]
                if within is None
                else within[filled].astype(np.int64) * len(texts) + codes[filled]
            )
            n_distinct = len(pd.unique(keys))
            if 2 * n_distinct > len(table) or len(names) == 1:
                self.is_unique[name] = n_distinct == len(keys)
                self.values[name] = set(texts) - {""}
        self._loose: dict[str, set[str]] = {}

    def share(self, references: Collection[str], name: str) -> float:
        """How many of `references` the column holds, from 0 to 1."""
        missed = [each for each in references if each not in self.values[name]]
        if missed and name not in self._loose:
            self._loose[name] = set(map(loosely, self.values[name]))
        return 1 - sum(loosely(each) not in self._loose[name] for each in missed) / max(len(references), 1)

    def best_share(self, references: Collection[str]) -> float:
        if any(values.issuperset(references) for values in self.values.values()):
            return 1.0
        return max((self.share(references, name) for name in self.values), default=0.0)

    def resemble(self, text: str) -> bool:
        """Whether `text` differs from an id only in its digits, as P17 does from P3."""
        pattern = re.compile("[0-9]+".join(map(re.escape, parts := re.split("[0-9]+", text))))
        return len(parts) > 1 and any(any(map(pattern.fullmatch, ids)) for ids in self.values.values())

    def referred_to(self, references: Collection[str], by: str, flag: str) -> str:
        """The column that holds most of `references`; of several, the one that is named like an id."""
        shares = {name: 1.0 for name, values in self.values.items() if values.issuperset(references)}
        shares = shares or {name: self.share(references, name) for name in self.values}
        if not any(shares.values()):
            raise GraphChefError(
                f"No column of {self.table.name} has a row for each of the ids in {by}, such as "
                f"{listing(references, most=3)}. Check that the files belong together, or give {flag}."
            )
        ranks = {name: (share, _name_rank(name), self.is_unique[name]) for name, share in shares.items()}
        best = [name for name in ranks if ranks[name] == max(ranks.values())]
        first = ids_in(self.table, best[0])
        if references and any(not np.array_equal(first, ids_in(self.table, name)) for name in best[1:]):
            raise GraphChefError(
                f"The ids in {by} fit the columns {listing(best)} of {self.table.name}. "
                f"Choose one with {flag}."
            )
        return best[0]


def _name_rank(name: str) -> int:
    if key_of(name) in _SURE_NAMES:
        return 3
    if is_id_name(name):
        return 2 if key_of(name).endswith("id") else 1
    return -1 if name == INDEX else 0


def _has_fractions(table: Table, name: str) -> bool:
    return any(re.fullmatch(r"-?[0-9]*[.,][0-9]+", plain(cell)) for cell in table.cells(name)[:20])


def candidates_in(
    table: Table, named: str | None, others: Collection[str | None], within: Array | None = None
) -> Candidates:
    """The `named` column alone, or else any but the `others`."""
    names = [name for name in (*table.names, *[INDEX] * (table.index is not None)) if name not in others]
    if len(names) > _MANY_COLUMNS:  # to compare them all with the edges would take longer than reading them
        names = [
            name
            for name in names
            if name in (*names[:2], INDEX) or is_id_name(name) or not _has_fractions(table, name)
        ]
    return Candidates(table, [named] if named else names, within)
