"""Opening files and archives, within a limit on what they unpack to."""

from __future__ import annotations

import gzip
import zipfile
from pathlib import Path
from typing import IO, cast

from graphchef.data.readers.failures import decoding
from graphchef.errors import GraphChefError

GZIP_MARK = b"\x1f\x8b"
MOST_BYTES = 4 << 30
# A gzip file does not state its size, so it is unpacked to be measured. Only filler packs this tightly, and
# stopping at it spares unpacking all the way to MOST_BYTES.
TIGHTEST_PACKING, ALWAYS_UNPACKED = 500, 256 << 20
BLOCK = 1 << 20


def open_limited(path: Path) -> IO[bytes]:
    """The file's bytes, seekable, and unpacked if they are gzip, whatever the file is called.

    A file that is too large, or whose packing is damaged, is refused before any of it is handed over.
    """
    with decoding(path):
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise GraphChefError(f"{path} is a pipe or a device. Save the data in a file, and give that.")
        check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            is_packed = file.read(len(GZIP_MARK)) == GZIP_MARK
        if not is_packed:
            return path.open("rb")
        _measure_gzip(path)
        return cast(IO[bytes], gzip.open(path))


def check_zip(where: object, archive: zipfile.ZipFile) -> None:
    """By the sizes that the archive states: `zipfile` hands over no more than those."""
    check_size(where, sum(member.file_size for member in archive.infolist()))


def check_size(where: object, n_bytes: int) -> None:
    if n_bytes > MOST_BYTES:
        raise GraphChefError(
            f"{where} holds more than {MOST_BYTES / 2**30:g} GiB when unpacked, the most that graphchef "
            "reads. Give a part of the data."
        )


def plain_name(path: Path) -> str:
    """The file's name without its format's ending and without .gz."""
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem


def _measure_gzip(path: Path) -> None:
    n_bytes = 0
    with path.open("rb") as packed, gzip.GzipFile(fileobj=packed) as file:
        while block := file.read(BLOCK):
            n_bytes += len(block)
            check_size(path, n_bytes)
            if n_bytes > max(ALWAYS_UNPACKED, TIGHTEST_PACKING * packed.tell()):
                raise GraphChefError(
                    f"{path} unpacks to over {TIGHTEST_PACKING} times its size, which data hardly ever does. "
                    "If you trust it, unpack it and give the result."
                )
