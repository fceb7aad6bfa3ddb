"""What the library raises and warns with when the input, not the code, is at fault."""

from __future__ import annotations

import warnings
from collections.abc import Iterable


class GraphChefError(ValueError):
    """A mistake that the user can put right. The message is one line: the cause, then the remedy."""


class GraphChefWarning(UserWarning):
    """The work goes on, but the user should know."""


def warn(message: str) -> None:
    warnings.warn(message, GraphChefWarning, stacklevel=3)


def require_type(what: str, value: object, expected: type, remedy: str) -> None:
    if not isinstance(value, expected):
        raise GraphChefError(
            f"The {what} must be a {expected.__name__}, not a {type(value).__name__}. {remedy}"
        )


def listing(names: Iterable[object], most: int = 6) -> str:
    """Names quoted for a message, cut short after `most`."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest if quoted else "none"
