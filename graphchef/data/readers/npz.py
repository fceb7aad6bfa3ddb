"""NumPy's .npz archives of plain arrays."""

from __future__ import annotations

from pathlib import Path
from typing import cast
from zipfile import ZipFile

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import Graphs, Task
from graphchef.data.readers.archives import check_zip
from graphchef.data.readers.failures import decoding
from graphchef.data.readers.tensors import KEYS, count_named, read_tensors
from graphchef.errors import GraphChefError, listing

REDUNDANT = ("edge_graph",)


def read_npz(path: Path, *, task: Task | None = None, directed: bool | None = None) -> Graphs:
    arrays, unused = _arrays(path)
    n_nodes = _count_nodes(path.stem, arrays)
    return read_tensors(
        path.stem,
        arrays,
        n_nodes=n_nodes,
        n_graphs=_count_graphs(path.stem, arrays, n_nodes),
        task=task,
        directed=directed,
        unused=unused,
    )


def _arrays(path: Path) -> tuple[dict[str, Array], list[str]]:
    with decoding(path), path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        check_zip(path, cast(ZipFile, archive.zip))
        if "edge_index" not in archive.files:
            raise GraphChefError(
                f"{path} has no array 'edge_index'; it has {listing(archive.files)}. "
                "Save the edges under that name, as two rows."
            )
        try:
            arrays = {key: np.asarray(archive[key]) for key in KEYS if key in archive.files}
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            raise GraphChefError(
                f"{path} holds pickled objects, which could run code. Save plain arrays of numbers or text."
            ) from error
        return arrays, [key for key in archive.files if key not in (*KEYS, *REDUNDANT)]


def _count_nodes(name: str, arrays: dict[str, Array]) -> int:
    for key in ("node_graph", "x"):
        if key in arrays:
            return len(np.atleast_1d(arrays[key]))
    if len(y := np.atleast_1d(arrays.get("y", ()))) > 1:
        return len(y)
    return count_named(name, "edge_index", arrays["edge_index"])


def _count_graphs(name: str, arrays: dict[str, Array], n_nodes: int) -> int:
    if "node_graph" not in arrays:
        return 1
    n_graphs = count_named(name, "node_graph", arrays["node_graph"])
    if n_graphs > max(n_nodes, len(np.atleast_1d(arrays.get("y", ())))):
        raise GraphChefError(
            f"node_graph of {name} names graph {n_graphs - 1:,}, but there are only {n_nodes:,} nodes. "
            "Count the graphs from 0, without gaps."
        )
    return n_graphs
