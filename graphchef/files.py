"""Writing a file so that it is either whole or untouched, whenever the process dies."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from graphchef.errors import GraphChefError

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: str | os.PathLike[str], content: str | bytes | Iterable[str]) -> None:
    """Write beside `path`, flush to disk, then rename over it. Text is UTF-8, and may come in pieces."""
    pieces = [content] if isinstance(content, str | bytes) else content
    payload = (piece.encode() if isinstance(piece, str) else piece for piece in pieces)
    given = Path(path)
    try:
        if given.is_char_device() or given.is_fifo():  # renaming would replace /dev/stdout itself
            with given.open("wb") as file:
                file.writelines(payload)
        else:
            _replace(given.resolve(), payload)
    except OSError as error:
        raise GraphChefError(f"Cannot write {given}: {error.strerror}. Choose another path.") from error


def _replace(target: Path, payload: Iterable[bytes]) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{secrets.token_hex(6)}{PARTIAL_SUFFIX}")
    try:
        with partial.open("xb") as file:
            file.writelines(payload)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
