"""`load`: from anything that holds graphs to `Graphs`."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from graphchef.data import catalogue, store
from graphchef.data.build import check_task, with_edge_type
from graphchef.data.graphs import Graphs, Task
from graphchef.data.joining import join
from graphchef.data.readers.paths import FORMATS, datasets_in, read_path
from graphchef.errors import GraphChefError, listing

_OPTIONS = {
    "target": "networkx graphs",
    "seed": "generated datasets",
    "sizes": "generated datasets",
}


def load(
    source: Any,
    *,
    task: Task | None = None,
    target: str | None = None,
    directed: bool | None = None,
    edge_type: str | None = None,
    seed: int | None = None,
    sizes: Mapping[str, float] | None = None,
) -> Graphs:
    """Read a path, a dataset's name, PyG or networkx objects, or a list of `Graphs`.

    Args:
        task: "graph" or "node", where the data leaves it open, as unlabelled data does.
        target: The node or graph attribute of networkx graphs that holds the class.
        directed: Whether edges have a direction, in place of what the data suggests.
        edge_type: The edge column whose categories become separate relations.
        seed: A generated dataset's seed, 0 by default.
        sizes: A generated dataset's sizes, such as `{"motifs": 20}`.

    What was changed or guessed on the way is in the result's `notes`.

    >>> load("ba-shapes", seed=3).classes
    ('base', 'middle', 'bottom', 'top')
    """
    if task is not None:
        check_task(task)
    if not isinstance(source, str | os.PathLike):
        _refuse("graphs in memory", seed=seed, sizes=sizes)
        return _from_objects(source, task, target, directed, edge_type)
    _refuse(os.fspath(source), target=target)
    entry = _entry_meant(source)
    if entry and entry.generator:
        return _unchanged(_generate(entry.name, entry.generator, seed, sizes or {}), directed, edge_type)
    _refuse(os.fspath(source), seed=seed, sizes=sizes)
    path = _folder_of(entry) if entry else _existing(source)
    graphs = catalogue.with_known_names(read_path(path, task=task, directed=directed))
    return with_edge_type(graphs, edge_type)


def load_for(source: Any, *, task: Task, directed: bool, cooked_from: str) -> Graphs:
    """Read new data the way that a recipe's training data was read."""
    if not isinstance(source, Graphs):
        is_file = isinstance(source, str | os.PathLike) and not getattr(
            _entry_meant(source), "generator", None
        )
        source = load(source, task=task, directed=True if directed and is_file else None)
    return catalogue.coded_like(source, cooked_from)


def locate(source: str) -> str:
    """`source` as it can be found again from any working folder: a known name, or an absolute path."""
    entry = _entry_meant(source)
    return entry.name if entry else str(_existing(source).resolve())


def _refuse(source: str, **options: object) -> None:
    for option, value in options.items():
        if value is not None:
            raise GraphChefError(
                f"The option {option!r} is for {_OPTIONS[option]}, not for {source}. Leave it out."
            )


def _unchanged(graphs: Graphs, directed: bool | None, edge_type: str | None) -> Graphs:
    """Graphs that need no reading take only options that they already meet."""
    for option, asked in (("directed", directed), ("edge_type", edge_type)):
        if asked is not None and asked != (fixed := getattr(graphs, option)):
            raise GraphChefError(
                f"{graphs.name} is already built with {option}={fixed!r}, so {option}={asked!r} cannot "
                "apply. Leave it out, or give it when the files are read."
            )
    return graphs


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


def _from_objects(
    source: Any, task: Task | None, target: str | None, directed: bool | None, edge_type: str | None
) -> Graphs:
    items = _items(source)
    if all(isinstance(item, Graphs) for item in items):
        _refuse("Graphs", target=target)
        return _unchanged(join(items), directed, edge_type)
    if all(_is_instance(item, "networkx", "Graph") for item in items):
        from graphchef.data.readers.networks import read_networkx

        return with_edge_type(read_networkx(items, task=task, target=target, directed=directed), edge_type)
    if all(_is_pyg(item) for item in items):
        from graphchef.pyg import from_pyg

        _refuse("PyG objects, whose classes are in y", target=target)
        return from_pyg(items, name=_pyg_name(source), task=task, directed=directed, edge_type=edge_type)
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
