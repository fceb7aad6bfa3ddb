"""Matching the names of columns and classes the way that people retype them."""

from __future__ import annotations

import re
from collections.abc import Collection


def key_of(name: str) -> str:
    """Equal for names that differ only in letter case, spaces and underscores."""
    return re.sub(r"[\s_]+", "", name.casefold())


def matching(name: str, among: Collection[str]) -> str | None:
    """`name` itself, or else the only one of `among` that is spelled like it."""
    if name in among:
        return name
    key = key_of(name)
    alike = [each for each in among if key_of(each) == key]
    return alike[0] if len(alike) == 1 else None
