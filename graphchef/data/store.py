"""Where named datasets lie on disk: the user's folder of them, and the cache of downloads."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Literal

from graphchef import progress
from graphchef.data.readers import planetoid
from graphchef.data.readers.failures import one_line
from graphchef.data.readers.paths import datasets_in, read_path
from graphchef.errors import GraphChefError
from graphchef.files import PARTIAL_SUFFIX

Host = Literal["tu", "planetoid"]


def cache_folder() -> Path:
    if chosen := os.environ.get("GRAPHCHEF_CACHE"):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("graphchef")


def on_disk(name: str) -> Path | None:
    """The dataset's folder under GRAPHCHEF_DATA, in any letter case, or else in the cache."""
    own = os.environ.get("GRAPHCHEF_DATA")
    for root in (*([Path(own).expanduser()] if own else []), cache_folder()):
        for folder in sorted(root.glob("*")):
            if folder.name.lower() == name.lower() and folder.is_dir() and datasets_in(folder):
                return folder
    return None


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
    from graphchef import pyg

    files = [f"{name}.zip"] if host == "tu" else [f"ind.{name.lower()}.{part}" for part in planetoid.PARTS]
    address = pyg.dataset_url(host)
    remedy = f"Try again, or put it in a folder {name} under GRAPHCHEF_DATA."
    for file in files:
        try:
            pyg.download(f"{address}/{file}", folder / file)
        except Exception as error:  # the HTTP clients under PyG have no error type in common
            cause = "no such file" if isinstance(error, FileNotFoundError) else one_line(error)
            raise GraphChefError(f"Cannot download {address}/{file} ({cause}). {remedy}") from error
    try:
        read_path(folder)
    except GraphChefError as error:
        raise GraphChefError(f"{name} arrived from {address} cut short or damaged. {remedy}") from error


def _publish(fetched: Path, folder: Path) -> None:
    for file in fetched.iterdir():
        with file.open("r+b") as opened:
            os.fsync(opened.fileno())
    try:
        fetched.replace(folder)
    except OSError:
        if not datasets_in(folder):  # otherwise another process finished the same download first
            raise
