"""`load`: from anything that holds graphs to `Graphs`."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from graphchef.data import catalogue, store
from graphchef.data.adjusting import adjusted
from graphchef.data.build import check_task
from graphchef.data.graphs import Graphs, Task, name_of
from graphchef.data.joining import join
from graphchef.data.options import OF_ANY_GRAPHS, Options, TableSource
from graphchef.data.readers.paths import FORMATS, datasets_in, read_path
from graphchef.data.remembering import BAD_LABELS, UNDIRECTED, features_in
from graphchef.errors import GraphChefError, listing


def load(
    source: Any,
    *,
    task: Task | None = None,
    target: str | None = None,
    threshold: float | None = None,
    positive: str | None = None,
    ignore: str | Iterable[str] = (),
    id_column: str | None = None,
    split_column: str | None = None,
    group: str | None = None,
    smiles: str | None = None,
    edges: TableSource | None = None,
    from_column: str | None = None,
    to_column: str | None = None,
    graph_id: str | None = None,
    graph_labels: TableSource | None = None,
    directed: bool | None = None,
    edge_type: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    text_encoding: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    seed: int | None = None,
    sizes: Mapping[str, float] | None = None,
) -> Graphs:
    """Read a path, a dataset's name, a DataFrame, PyG or networkx objects, or a list of `Graphs`.

    An option is needed only where the data leaves its choice open. One that cannot apply is an error.

    Args:
        task: "graph" or "node", where the data leaves it open, as unlabelled data does.
        target: The column or attribute that holds the class.
        threshold: Divides a numeric target into "at most" and "above".
        positive: The class that matters. Several others become one.
        ignore: Columns that must not become features.
        id_column: The column that names the instances.
        split_column: A column of train, validation and test.
        group: Rows with one value in this column stay on one side of a split.
        smiles: The column of structures.
        edges: An edge table, as a path or a DataFrame. `source` is then the node table.
        from_column: The edge table's column with the node that an edge leaves.
        to_column: Likewise, with the node that it reaches.
        graph_id: The column that says which graph a node or edge is in.
        graph_labels: A table with a row for each graph, which holds the target.
        directed: Whether edges have a direction, in place of what the data suggests.
        edge_type: The edge column whose categories become separate relations.
        separator: The character between cells, or "tab" or "space".
        decimal: "point" or "comma".
        text_encoding: Such as "gbk", for text that is neither Unicode nor Windows-1252.
        header: Whether the first row holds the columns' names.
        sheet: The sheet of a workbook.
        seed: A generated dataset's seed, 0 by default.
        sizes: A generated dataset's sizes, such as `{"motifs": 20}`.

    What was changed or guessed on the way is in the result's `notes`.

    >>> load("ba-shapes", seed=3).classes
    ('base', 'middle', 'bottom', 'top')
    """
    options = Options(
        task=task,
        target=target,
        threshold=threshold,
        positive=None if positive is None else name_of(positive),
        ignore=_names(ignore),
        id_column=id_column,
        split_column=split_column,
        group=group,
        smiles=smiles,
        edges=edges,
        from_column=from_column,
        to_column=to_column,
        graph_id=graph_id,
        graph_labels=graph_labels,
        directed=directed,
        edge_type=edge_type,
        separator=separator,
        decimal=decimal,
        text_encoding=text_encoding,
        header=header,
        sheet=sheet,
    )
    graphs = _load(source, options, seed, sizes)
    if BAD_LABELS in graphs.reading:
        graphs.check_target()
    if options.directed is False and not isinstance(source, Graphs):
        return replace(graphs, reading={**graphs.reading, UNDIRECTED: "yes"})
    return graphs


def _names(given: Any) -> tuple[str, ...]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(given)
    return () if given is None else (given,)


def load_for_labels(source: Any, task: Task | None) -> Graphs:
    """Read data that is about to get other labels, so that its own need not be classes."""
    return _load(source, Options(task=task), None, None)


def load_for(source: Any, options: Options, *, cooked_from: str) -> Graphs:
    """Read new data the way that a recipe's training data was read, which `options.remembered` holds.

    Labels that are no classes are left out, and `Graphs.check_target` raises why.
    """

    def named(graphs: Graphs) -> Graphs:
        return catalogue.coded_like(graphs, cooked_from, features_in(options.remembered))

    if isinstance(source, Graphs):
        options.allow((), f"{source.name}, which is read already")
        return adjusted(named(source), options)
    return named(_load(source, options, None, None, named))


def _load(
    source: Any,
    options: Options,
    seed: int | None,
    sizes: Mapping[str, float] | None,
    named: Callable[[Graphs], Graphs] = lambda graphs: graphs,
) -> Graphs:
    """`named` gives a file's codes their names before the options, which use those names, apply."""
    if options.task is not None:
        check_task(options.task)
    is_path = isinstance(source, str | os.PathLike)
    entry = _entry_meant(source) if is_path else None
    if entry and entry.generator:
        options.allow(OF_ANY_GRAPHS, f"the generated dataset {entry.name}")
        return _ready(_generate(entry.name, entry.generator, seed, sizes or {}), options)
    for option, value in (("seed", seed), ("sizes", sizes)):
        if value is not None:
            raise GraphChefError(
                f"The option {option!r} is for generated datasets, not for "
                f"{os.fspath(source) if is_path else 'graphs in memory'}. Leave it out."
            )
    if is_path:
        path = _folder_of(entry) if entry else _existing(source)
        return read_path(
            path, options, finish=lambda read: adjusted(named(catalogue.with_known_names(read)), options)
        )
    if _is_instance(source, "pandas", "DataFrame"):
        from graphchef.data.readers.tabular import read_tabular

        return read_tabular(source, options)
    return _from_objects(source, options)


def locate(source: str) -> str:
    """`source` as it can be found again from any working folder: a known name, or an absolute path."""
    entry = _entry_meant(source)
    return entry.name if entry else str(_existing(source).resolve())


def _ready(graphs: Graphs, options: Options) -> Graphs:
    """Graphs that need no reading take only the options for edges that they already meet."""
    for option, asked in (("directed", options.directed), ("edge_type", options.edge_type)):
        if asked is not None and asked != (fixed := getattr(graphs, option)):
            raise GraphChefError(
                f"{graphs.name} is already built with {option}={fixed!r}, so {option}={asked!r} cannot "
                "apply. Leave it out, or give it when the files are read."
            )
    return adjusted(graphs, options)


def _entry_meant(source: str | os.PathLike[str]) -> catalogue.Entry | None:
    """A dataset in the working folder hides a known one of its name, but a run folder does not."""
    entry, path = catalogue.find(os.fspath(source)), Path(source)
    if entry is None or (entry.generator and isinstance(source, str)):
        return entry
    local = datasets_in(path) if path.is_dir() else []
    return None if any(path.name.lower() in file.name.lower() for file in local) else entry


def _existing(source: str | os.PathLike[str]) -> Path:
    text = os.fspath(source)
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises on an unknown user)
    if text and os.path.exists(path):  # noqa: PTH110 (Path's own raises on a name that is too long)
        return path
    if path.suffix or len(path.parts) > 1 or "/" in text:
        raise GraphChefError(f"There is no file or folder {text!r}. Check the path.")
    if text and (folder := store.on_disk(text)):
        return folder
    near = catalogue.nearest(text)
    remedy = f"Did you mean {near.name!r}?" if near else "`graphchef datasets` lists the known ones."
    raise GraphChefError(f"There is no file, folder or dataset called {text!r}. {remedy}")


def _folder_of(entry: catalogue.Entry) -> Path:
    if folder := store.on_disk(entry.name):
        return folder
    if entry.host is None:
        raise GraphChefError(
            f"{entry.name} is not on disk and cannot be downloaded. "
            f"Put it in a folder {entry.name} under GRAPHCHEF_DATA, or give its path."
        )
    return store.download(entry.name, entry.host)


def _generate(
    name: str, generator: Callable[..., Graphs], seed: int | None, sizes: Mapping[str, float]
) -> Graphs:
    known = [size for size in inspect.signature(generator).parameters if size != "seed"]
    if unknown := [size for size in sizes if size not in known]:
        raise GraphChefError(f"{name} has no size {listing(unknown)}. Choose from {listing(known)}.")
    return generator(seed=0 if seed is None else seed, **sizes)


def _from_objects(source: Any, options: Options) -> Graphs:
    items = _items(source)
    if all(isinstance(item, Graphs) for item in items):
        options.allow(OF_ANY_GRAPHS, "Graphs")
        return _ready(join(items), options)
    if all(_is_instance(item, "networkx", "Graph") for item in items):
        from graphchef.data.readers.networks import read_networkx

        options.allow((*OF_ANY_GRAPHS, "target"), "networkx graphs")
        return adjusted(read_networkx(items, options), options)
    if all(_is_pyg(item) for item in items):
        from graphchef.pyg.data import from_pyg

        options.allow(OF_ANY_GRAPHS, "PyG objects, whose classes are in y")
        name, task, directed = _pyg_name(source), options.task, options.with_direction_of_recipe().directed
        return adjusted(
            from_pyg(items, name=name, task=task, directed=directed, edge_type=options.edge_type), options
        )
    kinds = listing(dict.fromkeys(type(item).__name__ for item in items))
    raise GraphChefError(
        f"Cannot read graphs from objects of type {kinds}. Give PyG objects or networkx graphs, all of one "
        f"kind, a dataset's name, or the path of {FORMATS}."
    )


def _items(source: Any) -> list[Any]:
    is_one = (
        isinstance(source, Graphs | Mapping) or _is_instance(source, "networkx", "Graph") or _is_pyg(source)
    )
    is_several = isinstance(source, Iterable) or _is_instance(source, "torch.utils.data", "Dataset")
    items = list(source) if is_several and not is_one else [source]
    if not items:
        raise GraphChefError(f"The {type(source).__name__} holds no graphs. Give at least one.")
    return items


def _is_instance(item: object, module: str, name: str) -> bool:
    """Without importing: no object can come from a library that is not loaded."""
    return module in sys.modules and isinstance(item, getattr(sys.modules[module], name))


def _is_pyg(item: object) -> bool:
    return _is_instance(item, "torch_geometric.data.data", "BaseData")


def _pyg_name(source: object) -> str:
    name = getattr(source, "name", None) if _is_instance(source, "torch.utils.data", "Dataset") else None
    return name if isinstance(name, str) else "PyG data"
