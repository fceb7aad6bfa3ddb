"""Finding the dataset that a path means, and the reader for it."""

from __future__ import annotations

from pathlib import Path

from graphchef.data.graphs import Graphs, Task
from graphchef.data.readers import planetoid, tu
from graphchef.data.readers.failures import decoding
from graphchef.data.readers.npz import read_npz
from graphchef.errors import GraphChefError, listing

FORMATS = "a TU dataset (zip or folder), an .npz file or a folder of Planetoid files"
ARCHIVES = (".zip", ".npz")


def read_path(path: Path, *, task: Task | None = None, directed: bool | None = None) -> Graphs:
    file = _only_dataset(path) if path.is_dir() else path
    if planetoid.dataset_name(file.name):
        return planetoid.read_planetoid(file, directed=directed)
    if file.suffix.lower() == ".npz":
        return read_npz(file, task=task, directed=directed)
    if file.suffix.lower() == ".zip" or tu.dataset_name(file.name):
        return tu.read_tu(file, task=task, directed=directed)
    raise GraphChefError(f"{path} is in no format that graphchef reads. Give {FORMATS}.")


def datasets_in(folder: Path) -> list[Path]:
    """A file of each dataset in `folder` or, if it has none, in the places where tools unpack one."""
    with decoding(folder):
        if found := _directly_in(folder):
            return found
        if found := _directly_in(folder / "raw"):
            return found
        inner = [child for child in _visible(folder) if child.is_dir()]
        return [file for child in inner for file in _directly_in(child) or _directly_in(child / "raw")]


def _only_dataset(folder: Path) -> Path:
    found = datasets_in(folder)
    found = [file for file in found if file.stem.lower() == folder.name.lower()] or found
    if not found:
        raise GraphChefError(f"The folder {folder} holds no dataset. Give {FORMATS}.")
    if len(found) > 1:
        names = listing(file.relative_to(folder) for file in found)
        raise GraphChefError(f"The folder {folder} holds several datasets: {names}. Give the path of one.")
    return found[0]


def _visible(folder: Path) -> list[Path]:
    children = folder.iterdir() if folder.is_dir() else ()
    return sorted(child for child in children if not child.name.startswith((".", "__MACOSX")))


def _directly_in(folder: Path) -> list[Path]:
    """Unpacked files win over the archive beside them, since they are the ones that get edited."""
    files = [child for child in _visible(folder) if child.is_file()]
    unpacked: dict[str, Path] = {}
    for file in files:
        if name := tu.dataset_name(file.name) or planetoid.dataset_name(file.name):
            unpacked.setdefault(name, file)
    archives = [file for file in files if file.suffix.lower() in ARCHIVES]
    if unpacked:
        return list(unpacked.values())
    return [next(iter(_directly_in(file.with_suffix(""))), file) for file in archives]
