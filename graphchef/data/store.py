"""Where named datasets lie on disk: the user's folder of them, and the cache of downloads."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Literal

from graphchef import progress
from graphchef.data.molecules.parsing import chem
from graphchef.data.readers import dig, ogb, planetoid
from graphchef.data.readers.failures import one_line
from graphchef.data.readers.paths import datasets_in, read_path
from graphchef.errors import GraphChefError
from graphchef.files import PARTIAL_SUFFIX

Host = Literal["tu", "planetoid", "moleculenet"]
_MOLECULE_FILES = {"BBBP": "BBBP.csv", "Tox21": "tox21.csv.gz"}


def cache_folder() -> Path:
    if chosen := os.environ.get("GRAPHCHEF_CACHE"):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("graphchef")


def on_disk(name: str) -> Path | None:
    """The dataset's folder under GRAPHCHEF_DATA or else in the cache, in any case and with _ for -."""
    own = os.environ.get("GRAPHCHEF_DATA")
    for root in (*([Path(own).expanduser()] if own else []), cache_folder()):
        for folder in sorted(root.glob("*")):
            if _key(folder.name) == _key(name) and folder.is_dir() and _holds_data(folder):
                return folder
    return None


def _key(name: str) -> str:
    return name.lower().replace("_", "-")


def _holds_data(folder: Path) -> bool:
    return bool(ogb.is_ogb(folder) or dig.is_dig(folder) or datasets_in(folder))


def download(name: str, host: Host) -> Path:
    """Fetch a dataset into the cache. Its folder appears there only once it has been read without fault."""
    folder = cache_folder() / name
    progress.say(f"Downloading {name} to {folder}")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(PARTIAL_SUFFIX, ".", folder.parent) as scratch:
            fetched = Path(scratch, name)
            fetched.mkdir()
            _fetch(name, host, fetched)
            _publish(fetched, folder)
    except OSError as error:
        raise GraphChefError(
            f"Cannot write to {folder}: {error.strerror}. Set GRAPHCHEF_CACHE to another folder."
        ) from error
    return folder


def _fetch(name: str, host: Host, folder: Path) -> None:
    from graphchef.pyg import downloads

    if host == "moleculenet":
        chem()  # or the download would seem damaged for want of RDKit
    address = downloads.dataset_url(host)
    remedy = f"Try again, or put it in a folder {name} under GRAPHCHEF_DATA."
    for file in _files_of(name, host):
        try:
            downloads.download(f"{address}/{file}", folder / file)
        except Exception as error:  # the HTTP clients under PyG have no error type in common
            cause = "no such file" if isinstance(error, FileNotFoundError) else one_line(error)
            raise GraphChefError(f"Cannot download {address}/{file} ({cause}). {remedy}") from error
    try:
        read_path(folder)
    except GraphChefError as error:
        raise GraphChefError(f"{name} arrived from {address} cut short or damaged. {remedy}") from error


def _files_of(name: str, host: Host) -> list[str]:
    if host == "planetoid":
        return [f"ind.{name.lower()}.{part}" for part in planetoid.PARTS]
    return [f"{name}.zip" if host == "tu" else _MOLECULE_FILES[name]]


def _publish(fetched: Path, folder: Path) -> None:
    for file in fetched.iterdir():
        with file.open("r+b") as opened:
            os.fsync(opened.fileno())
    try:
        fetched.replace(folder)
    except OSError:
        if not datasets_in(folder):  # otherwise another process finished the same download first
            raise
