"""A split as a CSV file, and a saved split for use again."""

from __future__ import annotations

import csv
import io
import json
import os
from pathlib import Path

import numpy as np

from graphchef.arrays import Array
from graphchef.data.checksums import checksums
from graphchef.data.formulas import as_text
from graphchef.data.graphs import TEST, TRAIN, UNLABELLED, UNUSED, VALIDATION, Graphs
from graphchef.data.options import Options
from graphchef.data.readers.archives import open_limited
from graphchef.data.readers.failures import decoding
from graphchef.data.splits import PARTS, Split, warn_if_divided
from graphchef.errors import GraphChefError, warn

CSV_FILE, JSON_FILE = "split.csv", "split.json"
_CODES = (TRAIN, VALIDATION, TEST)
_REMEDY = "Use a split with the data that it was made for."


def split_csv(graphs: Graphs, split: Split) -> str:
    """A line per input row: row, id, split and a molecule's SMILES. A row in no part is "unused".

    Serial ids fit any data of their length, so they come with a checksum of each instance's edges.
    """
    described = _described(graphs)
    parts = np.full(len(described["id"]), "unused", object)
    for part in PARTS:
        parts[_rows_of(graphs)[getattr(split, part)]] = part
    columns = {"row": map(str, range(len(parts))), "id": described.pop("id"), "split": parts, **described}
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows(map(as_text, cells) for cells in zip(*columns.values(), strict=True))
    return text.getvalue()


def read_split(graphs: Graphs, path: str | os.PathLike[str], *, seed: int = 0) -> Split:
    """The split in a CSV file as `split_csv` writes it, in a run folder, or in a run's split.json.

    Instances without a label drop out, so one split serves several targets. If it has no validation part,
    one is drawn with `seed`.
    """
    file = Path(path).expanduser()
    if file.is_dir():
        file = file / CSV_FILE if (file / CSV_FILE).is_file() else file / JSON_FILE
    if not file.is_file():
        raise GraphChefError(f"There is no split at {path}. Give a run folder, or the {CSV_FILE} from one.")
    codes = _from_json(graphs, file) if file.suffix.lower() == ".json" else _from_csv(graphs, file)
    is_labelled = graphs.labels != UNLABELLED
    if unused := int((is_labelled & (codes == UNUSED)).sum()):
        warn(f"Labelled {graphs.task}s that {file} puts in no part, and that are not used: {unused:,}.")
    parts = [np.flatnonzero(is_labelled & (codes == code)) for code in _CODES]
    warn_if_divided(graphs, parts)
    return Split(*parts) if len(parts[1]) else Split.around(graphs, parts[0], parts[2], seed)


def _rows_of(graphs: Graphs) -> Array:
    """Each instance's line among those of `split_csv`. A selection has no rows left out, and counts anew."""
    return graphs.rows if graphs.rows is not None and graphs.left_out else np.arange(len(graphs))


def _described(graphs: Graphs) -> dict[str, Array]:
    """The columns that say which data a split is for, with a cell per input row."""
    columns = {"id": (graphs.ids, [each.id for each in graphs.left_out])}
    if graphs.smiles is not None:
        columns["smiles"] = (graphs.smiles, [each.text for each in graphs.left_out])
    elif _is_serial(graphs.ids):
        columns["checksum"] = (checksums(graphs), [""] * graphs.skipped)
    order = np.argsort([*_rows_of(graphs), *(each.row for each in graphs.left_out)])
    return {
        name: np.array([*map(str, kept.tolist()), *left_out], object)[order]
        for name, (kept, left_out) in columns.items()
    }


def _is_serial(ids: Array) -> bool:
    if ids.dtype.kind in "iu":
        return True
    numbers = set(map(str, ids.tolist()))
    return any(numbers == set(map(str, range(first, first + len(ids)))) for first in (0, 1))


def _from_csv(graphs: Graphs, file: Path) -> Array:
    from graphchef.data.tables.labels import read_labels
    from graphchef.data.tables.reading import read_table

    table, own = read_table(file, Options(header=True)), _described(graphs)
    if table.get("split") is None or table.get("id") is None:
        raise GraphChefError(f"{file} lacks the column 'id' or 'split'. Give the {CSV_FILE} of a run.")
    if len(table) != len(own["id"]):
        raise GraphChefError(
            f"{file} has {len(table):,} rows, but {graphs.name} has {len(own['id']):,}. {_REMEDY}"
        )
    saved = {name: table.cells(found) for name in ("row", *own) if (found := table.get(name))}
    table = table.take(order := _matching_order(saved, own["id"]))
    for name in (name for name in own if name in saved):
        for row, (there, here) in enumerate(zip(saved[name][order], own[name], strict=True)):
            if there not in (here.strip(), as_text(here).strip()):
                raise GraphChefError(
                    f"The {name} on {table.place(row)} is {there[:40]!r}, but row {row:,} of {graphs.name} "
                    f"has {here[:40]!r}. {_REMEDY}"
                )
    others = [name for name in table.names if name != table.get("split")]
    codes = read_labels(table, Options(split_column="split"), reserved=others).given_split
    return np.asarray(codes)[_rows_of(graphs)]


def _matching_order(saved: dict[str, Array], ids: Array) -> Array:
    """The saved line for each input row, since either file may have been sorted in the meantime."""
    for theirs, ours in ((saved["id"], ids), (saved.get("row", ()), map(str, range(len(ids))))):
        position = {key: line for line, key in enumerate(theirs)}
        order = [position.get(key, -1) for key in ours]
        if len(set(order) - {-1}) == len(ids):
            return np.array(order)
    return np.arange(len(ids))


def _from_json(graphs: Graphs, file: Path) -> Array:
    """Bare positions say nothing of their data: the CSV beside them vouches for it, or else the labels."""
    with decoding(file), open_limited(file) as opened:
        saved = json.load(opened)
    if not isinstance(saved, dict) or not all(part in saved for part in PARTS):
        raise GraphChefError(f"{file} holds no split. Give a run folder, or the {CSV_FILE} from one.")
    with decoding(file):
        split = Split(*(saved[part] for part in PARTS))
    used = np.sort(np.concatenate([getattr(split, part) for part in PARTS]))
    if (beside := file.with_name(CSV_FILE)).is_file():
        fits = np.array_equal(used, np.flatnonzero(_from_csv(graphs, beside) != UNUSED))
    else:
        is_labelled = graphs.labels != UNLABELLED
        is_given = is_labelled if graphs.given_split is None else is_labelled & (graphs.given_split != UNUSED)
        fits = any(np.array_equal(used, np.flatnonzero(mask)) for mask in (is_labelled, is_given))
    if not fits:
        raise GraphChefError(f"{file} divides other {graphs.task}s than those of {graphs.name}. {_REMEDY}")
    codes = np.full(len(graphs), UNUSED)
    for part, code in zip(PARTS, _CODES, strict=True):
        codes[getattr(split, part)] = code
    return codes
