"""One line for a file that cannot be read, whichever library trips over it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from graphchef.errors import GraphChefError


@contextmanager
def decoding(where: object) -> Iterator[None]:
    """Enclose only the decoding of a file: zipfile, NumPy and pickle raise almost any error on bad bytes."""
    try:
        yield
    except GraphChefError:
        raise
    except (PermissionError, FileNotFoundError, IsADirectoryError) as error:
        raise GraphChefError(
            f"Cannot read {where}: {error.strerror}. Check the path and its access."
        ) from error
    except MemoryError as error:
        raise GraphChefError(f"{where} does not fit in memory, or is damaged. Check its size.") from error
    except Exception as error:
        raise damaged(where, one_line(error)) from error


def damaged(where: object, cause: str) -> GraphChefError:
    return GraphChefError(f"{where} is cut short or damaged ({cause}). Download or save it again.")


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split())[:120].rstrip(".") or type(error).__name__
