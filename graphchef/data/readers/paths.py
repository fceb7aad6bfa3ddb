"""Finding the dataset that a path means, and the reader for it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from graphchef.data.graphs import Graphs
from graphchef.data.options import OF_ANY_GRAPHS, OF_EDGES, OF_FILE, OF_LABELS, Options
from graphchef.data.readers import planetoid, tu, tweets
from graphchef.data.readers.failures import decoding
from graphchef.data.readers.npz import read_npz
from graphchef.data.remembering import LOST_DIRECTION
from graphchef.errors import GraphChefError, listing

FORMATS = (
    "a table (.csv, .tsv, .txt, .xlsx), molecules (.smi, .sdf), a .graphml, .gml or .npz file, "
    "or a TU, Planetoid, OGB or DIG dataset"
)
ARCHIVES = (".zip", ".npz")
TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".psv", ".xlsx", ".xlsm", ".xls")
EDGE_LISTS = (".edges", ".edgelist", ".el", ".ncol")
_OF_RECORDS = (*OF_LABELS, "decimal", "text_encoding")


def read_path(
    path: Path, options: Options | None = None, *, finish: Callable[[Graphs], Graphs] = lambda graphs: graphs
) -> Graphs:
    """`finish` is for the formats without named columns, whose readers leave most options to the caller."""
    options = options or Options()
    if (graphs := _read_collection(path, options)) is not None:
        return finish(graphs)
    file = _only_dataset(path) if path.is_dir() else path
    suffix = Path(file.name.lower().removesuffix(".gz")).suffix
    is_tu = suffix == ".zip" or tu.dataset_name(file.name)
    if is_tu or suffix == ".npz" or planetoid.dataset_name(file.name):
        return finish(_read_arrays(file, options))
    if suffix in (".smi", ".smiles", ".ism") or (suffix == ".txt" and _is_smi(file, options)):
        from graphchef.data.readers.molecules import read_smi

        options.allow((*OF_FILE, *OF_LABELS, "smiles", "edge_type"), f"the molecules in {file.name}")
        return read_smi(file, options)
    if suffix in (".sdf", ".sd", ".mol"):
        from graphchef.data.readers.sdf import read_sdf

        options.allow((*_OF_RECORDS, "edge_type"), f"the molecules in {file.name}")
        return read_sdf(file, options)
    if suffix in (".graphml", ".gml"):
        from graphchef.data.readers.gml import read_gml
        from graphchef.data.readers.graphml import read_graphml

        options.allow((*_OF_RECORDS, *OF_EDGES), f"the graph file {file.name}")
        return (read_gml if suffix == ".gml" else read_graphml)(file, options.with_direction_of_recipe())
    if suffix in (*TABLES, *EDGE_LISTS, "") or options.edges is not None or options.separator:
        from graphchef.data.readers.tabular import read_tabular

        return read_tabular(file, options, is_edge_list=suffix in EDGE_LISTS)
    raise GraphChefError(f"{path} is in no format that graphchef reads. Give {FORMATS}.")


def _is_smi(file: Path, options: Options) -> bool:
    if (
        options.edges is not None
        or options.from_column
        or options.separator
        or "format" in options.remembered
    ):
        return False
    from graphchef.data.readers.molecules import is_smi

    return is_smi(file)


def _read_collection(path: Path, options: Options) -> Graphs | None:
    from graphchef.data.readers import dig, ogb

    for is_laid_out, read in ((ogb.is_ogb, ogb.read_ogb), (dig.is_dig, dig.read_dig)):
        if is_laid_out(path):
            options.allow(OF_ANY_GRAPHS, f"the dataset {path.name}")
            graphs = read(path, replace(options.with_remembered_direction(), positive=None, ignore=()))
            is_lost = options.directed is None and not graphs.directed
            return replace(graphs, reading={**graphs.reading, LOST_DIRECTION: "yes"}) if is_lost else graphs
    return None


def _read_arrays(file: Path, options: Options) -> Graphs:
    options.allow(OF_ANY_GRAPHS, f"the dataset {file.name}")
    directed = options.with_remembered_direction().directed
    if planetoid.dataset_name(file.name):
        return planetoid.read_planetoid(file, directed=directed)
    if file.suffix.lower() == ".npz":
        return read_npz(file, task=options.task, directed=options.with_direction_of_recipe().directed)
    if tweets.has_tweets(file):
        return tweets.read_tweets(file, directed=directed)
    return tu.read_tu(file, task=options.task, directed=directed)


def datasets_in(folder: Path) -> list[Path]:
    """A file of each dataset in `folder` or, if it has none, in the places where tools unpack one."""
    with decoding(folder):
        if found := _directly_in(folder):
            return found
        if found := _directly_in(folder / "raw"):
            return found
        inner = [child for child in _visible(folder) if child.is_dir()]
        found = [file for child in inner for file in _directly_in(child) or _directly_in(child / "raw")]
        return found or [file for file in _visible(folder) if _is_named_after(folder, file)]


def _is_named_after(folder: Path, file: Path) -> bool:
    """As BBBP/BBBP.csv is, which can then be given by the folder's name."""
    name = Path(file.name.lower().removesuffix(".gz"))
    return name.stem == folder.name.lower() and name.suffix in (*TABLES, ".smi", ".sdf", ".graphml", ".gml")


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
